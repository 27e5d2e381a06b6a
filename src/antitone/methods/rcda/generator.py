"""Turn a generator's choices into rewrites."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from antitone.methods.rcda.reversals import Reversals
from antitone.networks.batches import POLICY_BUDGET, by_length, padded
from antitone.networks.network import Engine, Network
from antitone.networks.tokenizers import WordTokenizer
from antitone.text.candidates import Candidates
from antitone.text.choices import NO_OPTION, Choices

if TYPE_CHECKING:
    from antitone.methods.rcda.module import GeneratorModule  # noqa: F401


@dataclass
class Slots:
    """The words of a batch of texts that have options."""

    words: np.ndarray  # [texts, longest] forms
    owner: np.ndarray  # [slots] the text that each is in
    place: np.ndarray  # [slots] and where
    options: np.ndarray  # [slots, K] forms

    @classmethod
    def of(cls, choices: Choices, rows: np.ndarray) -> "Slots":
        words = padded([choices.words[row] for row in rows])[0]
        free = choices.options[words, 0] != NO_OPTION
        if isinstance(choices, Reversals):
            free &= padded([choices.spared[row] for row in rows])[0] == 0
        owner, place = np.nonzero(free)
        return cls(words, owner, place, choices.options[words[owner, place]])

    def layout(self, ids: np.ndarray) -> tuple[np.ndarray, ...]:
        """What the policy takes. `ids` is `tokenizer.form_ids(choices.forms)`."""
        return ids[self.words], self.owner, self.place, ids[self.options], self.options != NO_OPTION

    def fill(self, picks: np.ndarray) -> np.ndarray:
        """The rewrites [texts, M, longest] that `picks` [slots, M] make."""
        rewrites = np.repeat(self.words[:, None], picks.shape[1], axis=1)
        rewrites[self.owner, :, self.place] = np.take_along_axis(self.options, picks, axis=1)
        return rewrites


def offer(texts: Sequence[str], candidates: Candidates, limit: int, reverses: bool) -> Choices:
    """Each word's K candidates. One that `reverses` drops negations, and offers only the closest antonyms."""
    if reverses:
        return Reversals(texts, lambda key: candidates.related(key).antonyms[:limit])
    return Choices(texts, lambda key: candidates.replacements(key, limit))


class Generator(Network["GeneratorModule"]):
    """Its graph `choose` takes `Slots.layout`, and gives the log-probabilities of each slot's options.

    With no `size` there is no policy, and candidates are equally likely: the paper's "Random" ablation.
    """

    kind = "generator"

    def __init__(self, engine: Engine, candidates: Candidates) -> None:
        self.engine, self.candidates, self.tokenizer = (
            engine,
            candidates,
            WordTokenizer(engine.shape["words"]),
        )
        self.limit, self.size = engine.shape["limit"], engine.shape["size"]

    @classmethod
    def restore(cls, engine: Engine, description: dict[str, Any], candidates: Candidates) -> Self:
        return cls(engine, candidates)

    def choices(self, texts: Sequence[str]) -> Choices:
        return offer(texts, self.candidates, self.limit, self.engine.shape.get("reverses", False))

    def rewrite(self, choices: Choices) -> list[np.ndarray]:
        """The forms of each text's likeliest rewrite."""
        ids = self.tokenizer.form_ids(choices.forms)
        rewrites = list(choices.words)
        for rows in by_length(choices.lengths, POLICY_BUDGET):
            slots = Slots.of(choices, rows)
            if self.size is None or not len(slots.owner):
                picks = _draw_by_text(slots, [choices.texts[row] for row in rows])
            else:
                picks = self.engine.run("choose", *slots.layout(ids))[0].argmax(1)
            for row, forms in zip(rows, slots.fill(picks[:, None])[:, 0], strict=True):
                rewrites[row] = forms[: choices.lengths[row]]
        return rewrites


def _draw_by_text(slots: Slots, texts: list[str]) -> np.ndarray:
    """A random option for each slot, seeded by its own text so that batch mates play no part."""
    sizes = np.bincount(slots.owner, minlength=len(texts))
    seeds = (zlib.crc32(text.encode()) for text in texts)
    draws = [np.random.default_rng(seed).random(size) for seed, size in zip(seeds, sizes, strict=True)]
    return (np.concatenate(draws) * (slots.options != NO_OPTION).sum(1)).astype(np.int64)
