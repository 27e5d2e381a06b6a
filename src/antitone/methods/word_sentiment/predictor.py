"""Predict a text's label from the sentiment of each of its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from antitone.model.polarity import polarity
from antitone.networks.classifier import SinglePredictor
from antitone.networks.network import Network
from antitone.networks.predictor import Calibration, Decisions, Predictor
from antitone.networks.word_grid import word_grids
from antitone.text.passages import Passages

if TYPE_CHECKING:
    from antitone.methods.word_sentiment.module import WordScorerModule  # noqa: F401


@dataclass
class Encoded:
    """What the encoder makes of some texts. It reads each word by itself, so no word sees its sentence."""

    passages: Passages
    codes: tuple[np.ndarray, ...]  # the fields of `module.Codes`


class WordScorer(Network["WordScorerModule"]):
    """Its graph `score` gives each text's class logits, and each word's two logits and mean weight."""

    kind = "word scorer"

    def read(self, encoded: Encoded) -> tuple[np.ndarray, list[np.ndarray]]:
        logits = np.empty((len(encoded.passages.texts), self.engine.shape["classes"]), np.float32)
        words: dict[int, np.ndarray] = {}
        for grid in word_grids(encoded.passages):
            logits[grid.rows], table = self.engine.run("score", *encoded.codes, *grid.layout)
            words |= grid.by_row(table)
        return logits, [words[row] for row in range(len(words))]


@dataclass
class WordwisePredictor(Predictor):
    """`reader` encodes each word for `scorer`, whose word probabilities give the label."""

    kind: ClassVar[str] = "wordwise"
    reader: SinglePredictor
    scorer: WordScorer
    calibration: Calibration

    def decide(self, texts: Sequence[str]) -> Decisions:
        encoded = self.encode(texts)
        logits, readings = self.scorer.read(encoded)
        return Decisions(self.calibration.log_probs(logits), passages=encoded.passages, readings=readings)

    def encode(self, texts: Sequence[str]) -> Encoded:
        passages, classifier = Passages(texts), self.reader.classifier
        logits, features = classifier.logits_and_features(classifier.tokenizer.encode(passages.forms))
        own = polarity(self.reader.calibration.log_probs(logits))
        steered = self.scorer.engine.shape["steering"]
        steers = polarity(self.reader.decide(texts).log_probs) if steered else np.empty(0)
        codes = features, own, passages.worded, steers
        return Encoded(passages, tuple(np.ascontiguousarray(each, np.float32) for each in codes))
