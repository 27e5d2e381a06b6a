"""A Hugging Face translation model."""

from collections.abc import Iterator, Sequence

import torch

from antitone.nn.pretrained import fetch
from antitone.nn.runnable import pad
from antitone.runtime.batches import by_length

_LONGEST = 256  # tokens; a sentence has far fewer


class Translator:
    def __init__(self, name: str, source: str, target: str, device: torch.device) -> None:
        self._model, self._tokenizer = fetch(name, "AutoModelForSeq2SeqLM", "translator")
        self._model.to(device).eval()
        # Marian knows one direction. T5 knows several tasks, and is told which.
        self._prompt = f"translate {source} to {target}: " if "t5" in self._model.config.model_type else ""

    @torch.no_grad()
    def translate(self, sentences: Sequence[str]) -> Iterator[dict[str, str]]:
        """A batch at a time. A translation that runs on without end is empty."""
        tokenizer, prompted = self._tokenizer, [self._prompt + sentence for sentence in sentences]
        rows = tokenizer(prompted, truncation=True, max_length=_LONGEST).input_ids
        for batch in by_length(list(map(len, rows))):
            ids, mask = pad([rows[index] for index in batch], self._model.device, tokenizer.pad_token_id)
            written = self._model.generate(
                ids,
                attention_mask=mask.long(),
                max_length=ids.shape[1] * 3 // 2 + 8,
                num_beams=1,
                do_sample=False,
                forced_eos_token_id=None,
            )
            ended = (written[:, 1:] == tokenizer.eos_token_id).any(1).tolist()
            texts = tokenizer.batch_decode(written, skip_special_tokens=True)
            yield {
                sentences[at]: text.strip() * done for at, text, done in zip(batch, texts, ended, strict=True)
            }
