"""A model's verdicts during a search, which asks about many texts more than once."""

from collections.abc import Callable, Sequence

import numpy as np

from antitone.model.model import Model
from antitone.model.polarity import polarity


class CachedModel:
    """The model reads each text once, and only after `prepare`."""

    def __init__(self, model: Model, prepare: Callable[[str], str] = str) -> None:
        self.model, self._prepare = model, prepare
        self._known: dict[str, np.ndarray] = {}

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, self.model.log_probs(list(map(self._prepare, new))), strict=True))
        return np.array([self._known[text] for text in texts]).reshape(-1, len(self.model.scale.names))

    def polarities(self, texts: Sequence[str]) -> np.ndarray:
        return polarity(self.log_probs(texts), self.model.scale.places)

    def on_side(self, texts: Sequence[str], sides: Sequence[int] | np.ndarray) -> np.ndarray:
        """The probability that each text is on its given side of the scale."""
        return (np.exp(self.log_probs(texts)) * (self.model.scale.sides == np.c_[sides])).sum(1)
