"""What every predictor is, and what it returns. Each method that has its own keeps it in its package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from antitone.text.passages import Passages


@dataclass(frozen=True)
class Calibration:
    scale: float = 1.0  # one over the temperature
    bias: Sequence[float] = (0.0,)

    def log_probs(self, logits: np.ndarray) -> np.ndarray:
        scaled = self.scale * logits.astype(np.float64) + self.bias
        return scaled - np.logaddexp.reduce(scaled, axis=1, keepdims=True)


@dataclass
class Decisions:
    log_probs: np.ndarray  # [texts, classes], most negative class first
    # From a dual predictor: for each text that the antonymous side decided, how to spell out what it read.
    rewrites: Mapping[int, Callable[[], str]] | None = None
    # From a predictor that goes by whole words: those words, and for each text what it made of them.
    passages: Passages | None = None
    kept: Sequence[np.ndarray] | None = None  # selective: the places that the classifier read
    readings: Sequence[np.ndarray] | None = None  # word-wise: as `WordScorer.read` gives them


@dataclass
class Predictor:
    """Plain data over networks of either engine. A saved model knows its parts by their fields' names."""

    kind: ClassVar[str]  # its name in a saved model
    has_sides: ClassVar[bool] = False  # whether it says which of two sides decided

    def decide(self, texts: Sequence[str]) -> Decisions:
        raise NotImplementedError

    def without_selection(self) -> "Predictor":
        """The part that reads every word that it is given."""
        return self
