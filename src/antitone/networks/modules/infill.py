"""A masked language model, asked how well each of a fixed list of words fills a gap."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor

from antitone.errors import InputError
from antitone.networks.batches import by_length
from antitone.networks.modules.engine import pad
from antitone.networks.modules.pretrained import fetch, ignores_padding

_CONTEXT = 40  # tokens on each side of the gap


class MaskedModel:
    def __init__(self, name: str, device: torch.device) -> None:
        self.model, self.tokenizer = fetch(name, "AutoModelForMaskedLM", "masked language model")
        if self.tokenizer.mask_token_id is None or self.tokenizer.cls_token_id is None:
            raise InputError(f"{name!r} has no mask token. Choose a language model like BERT or RoBERTa.")
        rows = [self.tokenizer("It is" + " so" * count + " good").input_ids for count in (0, 8)]
        self.pads = ignores_padding(
            lambda ids, mask: self.at(ids, mask, list(product(range(len(ids)), range(len(rows[0]))))),
            rows,
            self.tokenizer.pad_token_id or 0,
        )
        self.model.to(device).eval()

    def at(self, ids: Tensor, mask: Tensor, gaps: Sequence[tuple[int, int]]) -> Tensor:
        """The logits at each (row, place). At every place, the vocabulary would double the work."""
        rows, places = torch.tensor(gaps, dtype=torch.int64, device=ids.device).reshape(-1, 2).T

        def keep_gaps(_module: Any, _inputs: Any, output: Any) -> Any:
            output.last_hidden_state = output.last_hidden_state[rows, places][:, None]
            return output

        with self.model.base_model.register_forward_hook(keep_gaps):
            return self.model(input_ids=ids, attention_mask=mask.long()).logits[:, 0]

    def encode(self, texts: list[str]) -> list[list[int]]:
        if not texts:
            return []
        return self.tokenizer(
            texts, add_special_tokens=False, split_special_tokens=True, verbose=False
        ).input_ids


class Infill:
    """`words` are those of the given ones that the model knows whole."""

    def __init__(self, name: str, words: Sequence[str], device: str) -> None:
        self._masked, self._device = MaskedModel(name, torch.device(device)), torch.device(device)
        self._encode, self._tokenizer = self._masked.encode, self._masked.tokenizer
        spaced = self._encode([f" {word}" for word in words])
        capital = self._encode([word.capitalize() for word in words])  # as it opens a sentence
        known = [
            (word, one[0], other[0] if len(other) == 1 else one[0])
            for word, one, other in zip(words, spaced, capital, strict=True)
            if len(one) == 1 and one[0] != self._tokenizer.unk_token_id
        ]
        self.words = [word for word, *_ in known]
        self._ids = torch.tensor([ids for _, *ids in known], dtype=torch.int64, device=device).reshape(-1, 2)

    @torch.no_grad()
    def log_probs(self, gaps: Sequence[tuple[str, str]]) -> np.ndarray:
        """[gaps, words], for gaps given as the text before each and the text after it."""
        result, tokenizer = np.empty((len(gaps), len(self.words)), np.float32), self._tokenizer
        befores = [ids[-_CONTEXT:] for ids in self._encode([before.rstrip() for before, _ in gaps])]
        rows = [
            np.array(
                [
                    tokenizer.cls_token_id,
                    *before,
                    tokenizer.mask_token_id,
                    *after[:_CONTEXT],
                    tokenizer.sep_token_id,
                ]
            )
            for before, after in zip(
                befores, self._encode([after.rstrip() for _, after in gaps]), strict=True
            )
        ]
        for batch in by_length([len(row) for row in rows], 2048, self._masked.pads):
            ids, mask = pad([rows[index] for index in batch], self._device, tokenizer.pad_token_id or 0)
            logits = self._masked.at(ids, mask, [(row, 1 + len(befores[at])) for row, at in enumerate(batch)])
            result[batch] = logits.float().log_softmax(1)[:, self._ids].amax(2).cpu().numpy()
        return result
