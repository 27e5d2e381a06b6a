"""A sentence encoder whose states are averaged with a weight for each word, so that some words say more."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from antitone import setting
from antitone.errors import InputError
from antitone.model.ready import READY
from antitone.networks.batches import by_length
from antitone.networks.hub import Pinned
from antitone.networks.modules.bert import open_bert
from antitone.networks.modules.engine import pad
from antitone.networks.modules.hardware import choose_device, computing_in, memory_refusal
from antitone.networks.modules.pretrained import load_pretrained
from antitone.networks.modules.transformer import TransformerEncoder

_PINNED = {
    model.name: model
    for model in (
        Pinned(
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
        READY[setting.MULTILINGUAL].encoder,
    )
}
ENGLISH, MULTILINGUAL = _PINNED
_LONGEST = 96  # tokens of an opinion
_BATCH_TOKENS = 2048


class SubjectEncoder:
    def __init__(self, name: str, device: str) -> None:
        self._tokenizer, encoder = open_bert(_PINNED[name]) if name in _PINNED else load_pretrained(name, 0.0)
        if not isinstance(encoder, TransformerEncoder) or self._tokenizer.python:
            raise InputError(f"Themes need a sentence encoder shaped like BERT, such as {ENGLISH}.")
        self._device = choose_device(device)
        self._encoder = encoder.to(self._device).eval()

    def means(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width]: the usual sentence vectors."""
        return self.pooled(texts, [np.zeros(len(text) + 1, np.float32) for text in texts])[0]

    @torch.no_grad()
    def pooled(self, texts: Sequence[str], weights: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The plain and the weighted mean of each text's states, both of length 1.

        A text's `weights` are a running total, with a value before each character and one after the last.
        """
        tokenizer, rows, shares = self._tokenizer, [], []
        before, after = len(tokenizer.prefix), len(tokenizer.suffix)
        longest = min(_LONGEST, (self._encoder.window or _LONGEST) - before - after)
        for encoding, total in zip(
            tokenizer.backend.encode_batch(list(texts), add_special_tokens=False), weights, strict=True
        ):
            spans = np.array(encoding.offsets[:longest], np.int64).reshape(-1, 2)
            rows.append(np.array([*tokenizer.prefix, *encoding.ids[:longest], *tokenizer.suffix]))
            shares.append(total[spans[:, 1]] - total[spans[:, 0]])
        found = np.zeros((2, len(rows), self._encoder.width), np.float32)
        for batch in by_length([len(row) for row in rows], _BATCH_TOKENS):
            ids, mask = pad([rows[index] for index in batch], self._device, tokenizer.padding)
            mixes = np.zeros((len(batch), 2, ids.shape[1]), np.float32)  # [batch, plain or weighted, tokens]
            mixes[:, 0] = mask.cpu().numpy()
            for place, index in enumerate(batch):
                mixes[place, 1, before : before + len(shares[index])] = shares[index]
            sums = torch.from_numpy(mixes).to(self._device) @ self._states(ids, mask)
            found[:, batch] = sums.transpose(0, 1).cpu().numpy()
        return unit(found[0]), unit(found[1])

    def _states(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        with memory_refusal(), computing_in("auto", self._device):
            return self._encoder.token_states(ids, mask).float()


_opened, _OPENING = lru_cache(maxsize=1)(SubjectEncoder), threading.Lock()


def open_encoder(name: str, device: str) -> SubjectEncoder:
    with _OPENING:  # a server's or a worker's threads share one
        return _opened(name, device)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
