"""A Hugging Face translation model."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from antitone.networks.batches import TOKEN_BUDGET, by_length
from antitone.networks.modules.engine import pad
from antitone.networks.modules.pretrained import fetch

_LONGEST = 256  # tokens; a sentence has far fewer
_BUDGET = 2 * TOKEN_BUDGET  # each step reads every weight for one token of each sentence
_IDLE = 0.2  # the share of finished sentences at which leaving them out pays for copying the cache


class Translator:
    def __init__(self, name: str, source: str, target: str, device: torch.device) -> None:
        # Fused attention is slower than the plain kind for one query at a time.
        self._model, self._tokenizer = fetch(
            name, "AutoModelForSeq2SeqLM", "translator", attn_implementation="eager"
        )
        self._model.to(device).eval()
        # Marian knows one direction. T5 knows several tasks, and is told which.
        self._prompt = f"translate {source} to {target}: " if "t5" in self._model.config.model_type else ""

    @torch.no_grad()
    def translate(self, sentences: Sequence[str]) -> Iterator[dict[str, str]]:
        """A batch at a time. A translation that runs on without end is empty."""
        tokenizer, prompted = self._tokenizer, [self._prompt + sentence for sentence in sentences]
        rows = tokenizer(prompted, truncation=True, max_length=_LONGEST).input_ids
        for batch in by_length(list(map(len, rows)), _BUDGET):
            ids, mask = pad([rows[index] for index in batch], self._model.device, tokenizer.pad_token_id)
            written = self._model.generate(
                ids,
                attention_mask=mask.long(),
                max_length=ids.shape[1] * 3 // 2 + 8,
                num_beams=1,
                do_sample=False,
                use_cache=True,
                forced_eos_token_id=None,
                custom_generate=_greedy,
            )
            texts = tokenizer.batch_decode(written, skip_special_tokens=True)
            yield {sentences[at]: text.strip() for at, text in zip(batch, texts, strict=True)}


def _greedy(
    model: Any,
    input_ids: Tensor,
    logits_processor: Callable[[Tensor, Tensor], Tensor],
    stopping_criteria: object,
    generation_config: Any,
    **inputs: Any,
) -> list[list[int]]:
    """Transformers' own loop steps every sentence until the last one ends, and most batches have one that
    never does. This one leaves out those that have ended.
    """
    ids, fresh = input_ids, input_ids
    ends = torch.tensor(generation_config.eos_token_id, device=ids.device)
    rows = torch.arange(len(ids), device=ids.device)
    going = torch.ones_like(rows, dtype=torch.bool)
    written: list[list[int]] = [[] for _ in ids]
    while going.any() and ids.shape[1] < generation_config.max_length:
        if going.float().mean() < 1 - _IDLE:
            kept = going.nonzero()[:, 0]
            ids, fresh, rows, going = ids[kept], fresh[kept], rows[kept], going[kept]
            inputs["attention_mask"] = inputs["attention_mask"][kept]
            inputs["encoder_outputs"]["last_hidden_state"] = inputs["encoder_outputs"][0][kept]
            inputs["cache"].batch_select_indices(kept)
        logits = model(decoder_input_ids=fresh, **inputs).logits[:, -1]
        fresh = logits_processor(ids, logits.float()).max(1, keepdim=True).indices
        ids = torch.cat([ids, fresh], 1)
        ended = going & torch.isin(fresh[:, 0], ends)
        for row, tokens in zip(rows[ended].tolist(), ids[ended].tolist(), strict=True):
            written[row] = tokens
        going &= ~ended
    return written
