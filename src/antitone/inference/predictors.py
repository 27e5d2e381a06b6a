"""Three of the four ways to predict: one classifier, selected words, or word by word.

A predictor is plain data over networks, which may be torch's or exported. `two_sided` has the fourth way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from antitone.inference.polarity import polarity
from antitone.runtime.classifying import Classifying
from antitone.runtime.embedding import Embedding
from antitone.runtime.scoring import Encoded, Scoring
from antitone.runtime.selecting import Selecting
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
    readings: Sequence[np.ndarray] | None = None  # word-wise: as `Scoring.read` gives them


@dataclass
class SinglePredictor:
    kind: ClassVar[str] = "single"
    classifier: Classifying
    calibration: Calibration

    def decide(self, texts: Sequence[str]) -> Decisions:
        return Decisions(self.log_probs(self.classifier.tokenizer.encode(texts)))

    def log_probs(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return self.calibration.log_probs(self.classifier.logits(tokens))


@dataclass
class SelectivePredictor:
    """`reader` sees only the words that `selector` keeps."""

    kind: ClassVar[str] = "selective"
    embeddings: Embedding
    selector: Selecting
    reader: SinglePredictor

    def decide(self, texts: Sequence[str]) -> Decisions:
        embedded = self.embeddings.embed(texts)
        passages, places = embedded.passages, self.selector.select(embedded)
        read = self.reader.decide([passages.render(*kept) for kept in enumerate(places)])
        return Decisions(read.log_probs, passages=passages, kept=places)


@dataclass
class WordwisePredictor:
    """`reader` encodes each word for `scorer`, whose word probabilities give the label."""

    kind: ClassVar[str] = "wordwise"
    reader: SinglePredictor
    scorer: Scoring
    calibration: Calibration

    def decide(self, texts: Sequence[str]) -> Decisions:
        encoded = self.encode(texts)
        logits, readings = self.scorer.read(encoded)
        return Decisions(self.calibration.log_probs(logits), passages=encoded.passages, readings=readings)

    def encode(self, texts: Sequence[str]) -> Encoded:
        passages, classifier = Passages(texts), self.reader.classifier
        logits, features = classifier.logits_and_features(classifier.tokenizer.encode(passages.forms))
        own = polarity(self.reader.calibration.log_probs(logits))
        steers = polarity(self.reader.decide(texts).log_probs) if self.scorer.steering else np.empty(0)
        codes = features, own, passages.worded, steers
        return Encoded(passages, tuple(np.ascontiguousarray(each, np.float32) for each in codes))
