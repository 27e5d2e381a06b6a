"""From texts to tokens, logits and calibrated probabilities. `modules/classifier.py` has the arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from antitone.networks.network import TextNetwork
from antitone.networks.predictor import Calibration, Decisions, Predictor
from antitone.networks.windows import Windows

if TYPE_CHECKING:
    from antitone.networks.modules.classifier import ClassifierModule  # noqa: F401


class Classifier(TextNetwork["ClassifierModule"]):
    """Its graph `read` takes ids and a mask, and gives logits and the features that they came from."""

    kind = "classifier"

    @property
    def classes(self) -> int:
        return self.engine.shape["classes"]

    def logits(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        if not len(tokens):
            return np.empty((0, self.classes), np.float32)
        return self.windows(tokens).mean(self.engine, lambda *batch: self.engine.run("read", *batch)[0])

    def logits_and_features(self, tokens: Sequence[np.ndarray]) -> list[np.ndarray]:
        both = self.windows(tokens).mean(
            self.engine, lambda *batch: np.hstack(self.engine.run("read", *batch))
        )
        return np.hsplit(both, [self.classes])

    def windows(self, tokens: Sequence[np.ndarray], training: bool = False) -> Windows:
        budget = self.module.training_tokens if training else self.engine.batch_tokens(self.window)
        return Windows(tokens, self.tokenizer, self.window, budget)


@dataclass
class SinglePredictor(Predictor):
    kind: ClassVar[str] = "single"
    classifier: Classifier
    calibration: Calibration

    def decide(self, texts: Sequence[str]) -> Decisions:
        return Decisions(self.log_probs(self.classifier.tokenizer.encode(texts)))

    def log_probs(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return self.calibration.log_probs(self.classifier.logits(tokens))
