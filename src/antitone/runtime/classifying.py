"""Give a classifier its texts. One longer than the encoder's window is read in windows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from antitone.runtime.batches import TOKEN_BUDGET
from antitone.runtime.network import Network
from antitone.runtime.tokenizers import SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.runtime.windows import Windows
from antitone.text.candidates import Candidates


class Classifying(Network):
    """Its graph `read` takes ids and a mask, and gives logits and the features that they came from."""

    kind = "classifier"

    def __init__(self, tokenizer: WordTokenizer | SubwordTokenizer, window: int | None, classes: int) -> None:
        self.tokenizer, self.window, self.classes = tokenizer, window, classes

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> Self:
        window = description["encoder"]["arguments"].get("window")
        return cls(restore_tokenizer(description["tokenizer"]), window, description["classes"])

    def reading_budget(self) -> int:
        """An LSTM, which has no window, is quick only with many rows."""
        return super().reading_budget() if self.window else TOKEN_BUDGET

    def logits(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        if not len(tokens):
            return np.empty((0, self.classes), np.float32)
        return self._windows(tokens).mean(self, lambda *batch: self.run("read", *batch)[0])

    def logits_and_features(self, tokens: Sequence[np.ndarray]) -> list[np.ndarray]:
        both = self._windows(tokens).mean(self, lambda *batch: np.hstack(self.run("read", *batch)))
        return np.hsplit(both, [self.classes])

    def _windows(self, tokens: Sequence[np.ndarray]) -> Windows:
        return Windows(tokens, self.tokenizer, self.window, self.reading_budget())
