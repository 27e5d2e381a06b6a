"""Follow a keep/delete policy through each text, and classify the words that it keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from antitone.methods.selector.embeddings import Embedded, Embeddings
from antitone.networks.classifier import SinglePredictor
from antitone.networks.network import Network
from antitone.networks.predictor import Decisions, Predictor
from antitone.networks.word_grid import WordGrid, word_grids

if TYPE_CHECKING:
    from antitone.methods.selector.forward_module import ForwardSelectorModule  # noqa: F401
    from antitone.methods.selector.module import SelectorModule  # noqa: F401


class Selector(Network["SelectorModule | ForwardSelectorModule"]):
    """Its graph `keep` gives each word's logits of being kept, after a deleted word and after a kept one."""

    kind = "selector"

    def margins(self, embedded: Embedded) -> np.ndarray:
        """[words, 2], text after text: how far each logit is above the threshold."""
        parts: dict[int, np.ndarray] = {}
        for grid in word_grids(embedded.passages):
            parts |= grid.by_row(self._margins(embedded, grid))
        return np.concatenate([parts[row] for row in range(len(parts))])

    def _margins(self, embedded: Embedded, grid: WordGrid) -> np.ndarray:
        return self.engine.run("keep", embedded.words, embedded.text_vectors, *grid.layout)[0]

    def select(self, embedded: Embedded) -> list[np.ndarray]:
        """The places of the words that each text keeps."""
        margins, lengths = self.margins(embedded), embedded.passages.lengths
        return kept_places(follow(margins > 0, lengths), margins, lengths)


class ForwardSelector(Selector):
    """The paper's. Each action enters the state, so its graph `keep` takes a word of each text at a time."""

    kind = "forward selector"

    def walk(self, words: np.ndarray, grid: WordGrid, bars: np.ndarray | float = 0.0) -> np.ndarray:
        """Each word's margin over its bar [words], along the path that keeps the words above theirs."""
        forms, ids, cells = grid.forms, grid.ids, grid.cells
        margins = np.full(ids.shape, -np.inf, np.float32)  # the empty form that opens a row is never kept
        margins.flat[cells] = -bars
        state = cell = np.zeros((len(ids), self.engine.shape["size"]), np.float32)
        kept = np.zeros(len(ids), np.float32)
        for place, column in enumerate(ids.T):
            found, state, cell = self.engine.run("keep", words[forms[column]], kept, state, cell)
            margins[:, place] += found
            kept = (margins[:, place] > 0).astype(np.float32)
        return margins.ravel()[cells]

    def _margins(self, embedded: Embedded, grid: WordGrid) -> np.ndarray:
        return self.walk(embedded.words, grid)[:, None].repeat(2, 1)


@dataclass
class SelectivePredictor(Predictor):
    """`reader` sees only the words that `selector` keeps."""

    kind: ClassVar[str] = "selective"
    embeddings: Embeddings
    selector: Selector
    reader: SinglePredictor

    def decide(self, texts: Sequence[str]) -> Decisions:
        embedded = self.embeddings.embed(texts)
        passages, places = embedded.passages, self.selector.select(embedded)
        read = self.reader.decide([passages.render(*kept) for kept in enumerate(places)])
        return Decisions(read.log_probs, passages=passages, kept=places)

    def without_selection(self) -> Predictor:
        return self.reader


def text_starts(lengths: np.ndarray) -> np.ndarray:
    """Where each text that has words begins, in a flat run of them."""
    return (lengths.cumsum() - lengths)[lengths > 0]


def follow(choices: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each word's action, from what it would be [words, 2] after a deleted word and after a kept one.

    Where the two agree, or a text opens, the past is forgotten. From there on each word either repeats the
    last action or reverses it, so counting reversals takes the place of a loop over the words.
    """
    after_deleted, after_kept = choices.T
    forgets = after_deleted == after_kept
    forgets[text_starts(lengths)] = True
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
