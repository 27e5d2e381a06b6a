"""Follow a keep/delete policy through each text."""

from typing import Any, Self

import numpy as np

from antitone.runtime.embedding import Embedded
from antitone.runtime.network import Network
from antitone.runtime.word_grid import word_grids
from antitone.text.candidates import Candidates


class Selecting(Network):
    """Its graph `keep` gives each word's logits of being kept, after a deleted word and after a kept one."""

    kind = "selector"

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> Self:
        return cls()

    def margins(self, embedded: Embedded) -> np.ndarray:
        """[words, 2], text after text: how far each logit is above the threshold."""
        parts: dict[int, np.ndarray] = {}
        for grid in word_grids(embedded.passages):
            parts |= grid.by_row(self.run("keep", embedded.words, embedded.gists, *grid.layout)[0])
        return np.concatenate([parts[row] for row in range(len(parts))])

    def select(self, embedded: Embedded) -> list[np.ndarray]:
        """The places of the words that each text keeps."""
        margins, lengths = self.margins(embedded), embedded.passages.lengths
        return kept_places(follow(margins > 0, lengths), margins, lengths)


def openings(lengths: np.ndarray) -> np.ndarray:
    """Where each text that has words begins, in a flat run of them."""
    return (lengths.cumsum() - lengths)[lengths > 0]


def follow(choices: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each word's action, from what it would be [words, 2] after a deleted word and after a kept one.

    Where the two agree, or a text opens, the past is forgotten. From there on each word either repeats the
    last action or reverses it, so counting reversals takes the place of a loop over the words.
    """
    after_deleted, after_kept = choices.T
    forgets = after_deleted == after_kept
    forgets[openings(lengths)] = True
    anchor = np.maximum.accumulate(np.where(forgets, np.arange(len(choices)), 0))
    reversals = (after_deleted & ~after_kept).cumsum()
    return after_deleted[anchor] ^ ((reversals - reversals[anchor]) % 2 == 1)


def kept_places(actions: np.ndarray, logits: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """The places that each text keeps. One that would lose every word keeps its likeliest."""
    places = []
    for end, length in zip(lengths.cumsum().tolist(), lengths.tolist(), strict=True):
        kept = actions[end - length : end].nonzero()[0]
        places.append(
            kept if len(kept) or not length else logits[end - length : end, 0].argmax(0, keepdims=True)
        )
    return places
