"""Give a Word Sentiment Network its words."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from antitone.runtime.network import Network
from antitone.runtime.word_grid import word_grids
from antitone.text.candidates import Candidates
from antitone.text.passages import Passages


@dataclass
class Encoded:
    """What the encoder makes of some texts. It reads each word by itself, so no word sees its sentence."""

    passages: Passages
    codes: tuple[np.ndarray, ...]  # the fields of `nn.word_scorer.Codes`


class Scoring(Network):
    """Its graph `score` gives each text's class logits, and each word's two logits and mean weight."""

    kind = "word scorer"

    def __init__(self, width: int, size: int, classes: int, steering: bool) -> None:
        self.description = {"width": width, "size": size, "classes": classes, "steering": steering}
        self.classes, self.steering = classes, steering

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> Self:
        return cls(**description)

    def read(self, encoded: Encoded) -> tuple[np.ndarray, list[np.ndarray]]:
        logits = np.empty((len(encoded.passages.texts), self.classes), np.float32)
        words: dict[int, np.ndarray] = {}
        for grid in word_grids(encoded.passages):
            logits[grid.rows], table = self.run("score", *encoded.codes, *grid.layout)
            words |= grid.by_row(table)
        return logits, [words[row] for row in range(len(words))]
