"""RCDA's antonymous sentence generator (section 3.1)."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from antitone.nn.batches import POLICY_BUDGET, by_length, pad
from antitone.nn.lstm import word_embedding
from antitone.nn.policy import Policy
from antitone.nn.tokenizers import WordTokenizer
from antitone.text.candidates import Candidates
from antitone.text.choices import NO_OPTION, Choices


@dataclass
class Slots:
    """The words of a batch of texts that have options."""

    words: np.ndarray  # [texts, longest] forms
    owner: np.ndarray  # [slots] the text that each is in
    place: np.ndarray  # [slots] and where
    options: np.ndarray  # [slots, K] forms

    @classmethod
    def of(cls, choices: Choices, rows: np.ndarray) -> "Slots":
        words = pad([choices.words[row] for row in rows], torch.device("cpu"))[0].numpy()
        owner, place = np.nonzero(choices.options[words, 0] != NO_OPTION)
        return cls(words, owner, place, choices.options[words[owner, place]])

    def fill(self, picks: np.ndarray) -> np.ndarray:
        """The rewrites [texts, M, longest] that `picks` [slots, M] make."""
        rewrites = np.repeat(self.words[:, None], picks.shape[1], axis=1)
        rewrites[self.owner, :, self.place] = np.take_along_axis(self.options, picks, axis=1)
        return rewrites


class Generator(nn.Module):
    """With no `size` there is no policy, and candidates are equally likely: the paper's "Random" ablation."""

    def __init__(self, candidates: Candidates, words: list[str], limit: int, size: int | None) -> None:
        super().__init__()
        self.candidates, self.limit, self.size = candidates, limit, size
        self.tokenizer = WordTokenizer(words)
        count = len(self.tokenizer)
        self.policy = (
            Policy(word_embedding(count, size), size, size, count, both_ways=False) if size else None
        )

    def describe(self) -> dict[str, Any]:
        return {
            "words": self.tokenizer.words,
            "limit": self.limit,
            "size": self.size,
        }

    def choices(self, texts: Sequence[str]) -> Choices:
        return Choices(texts, lambda key: self.candidates.replacements(key, self.limit))

    def inputs(self, slots: Slots, ids: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """The policy's states, options and valid options. `ids` is `tokenizer.form_ids(choices.forms)`."""
        assert self.policy is not None
        device = self.policy.output_weight.weight.device
        words, owner, place, options, valid = (
            torch.from_numpy(array).to(device)
            for array in (
                ids[slots.words],
                slots.owner,
                slots.place,
                ids[slots.options],
                slots.options != NO_OPTION,
            )
        )
        return self.policy.states(self.policy.embedding(words))[owner, place], options, valid

    def log_probs(self, slots: Slots, ids: np.ndarray) -> Tensor:
        """The log of Eq. 2, [slots, K]."""
        if self.policy is None:
            return torch.from_numpy(slots.options != NO_OPTION).float().log().log_softmax(1)
        return self.policy.log_probs(*self.inputs(slots, ids))

    @torch.no_grad()
    def rewrite(self, choices: Choices) -> list[np.ndarray]:
        """The forms of each text's likeliest rewrite."""
        ids = self.tokenizer.form_ids(choices.forms)
        rewrites = list(choices.words)
        for rows in by_length(choices.lengths, POLICY_BUDGET):
            slots = Slots.of(choices, rows)
            if self.policy is None:
                picks = _draw_by_text(slots, [choices.texts[row] for row in rows])
            else:
                picks = self.log_probs(slots, ids).argmax(1).cpu().numpy()
            for row, forms in zip(rows, slots.fill(picks[:, None])[:, 0], strict=True):
                rewrites[row] = forms[: choices.lengths[row]]
        return rewrites


def _draw_by_text(slots: Slots, texts: list[str]) -> np.ndarray:
    """A random option for each slot, seeded by its own text so that batch mates play no part."""
    sizes = np.bincount(slots.owner, minlength=len(texts))
    seeds = (zlib.crc32(text.encode()) for text in texts)
    draws = [np.random.default_rng(seed).random(size) for seed, size in zip(seeds, sizes, strict=True)]
    return (np.concatenate(draws) * (slots.options != NO_OPTION).sum(1)).astype(np.int64)
