"""How dual sentiment analysis (Xia et al. 2015) reverses a text, and blends its two readings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from antitone.methods.rcda.reversals import without_negations
from antitone.networks.classifier import SinglePredictor
from antitone.networks.predictor import Calibration, Decisions, Predictor
from antitone.text.candidates import Candidates
from antitone.text.edits import apply_edits, merge_edits, replace_span
from antitone.text.words import split_words


def reverse_by_rule(text: str, candidates: Candidates) -> str:
    """Take away each negator and leave its scope; elsewhere, give each word its closest antonym."""
    words = split_words(text)
    edits, spared = without_negations(text, words)
    for place, word in enumerate(words):
        if place not in spared and (antonyms := candidates.related(word.key).antonyms):
            edits.append(replace_span(text, words, range(place, place + 1), antonyms[0]))
    return apply_edits(text, merge_edits(edits))


def blend(
    original: np.ndarray, direct: np.ndarray, mirrored: np.ndarray, weight: float, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """DSA's rule: the log-probabilities, and where the dual model's blend was surer by over the margin."""
    mixed = np.logaddexp(direct + np.log(1 - weight), mirrored + np.log(weight))
    surer = np.exp(mixed.max(1)) - np.exp(original.max(1)) > margin
    return np.where(surer[:, None], mixed, original), surer


@dataclass
class BlendPredictor(Predictor):
    """DSA's: `dual` reads the text and its reversal by rule, and may override `original`."""

    kind: ClassVar[str] = "blend"
    has_sides: ClassVar[bool] = True
    original: SinglePredictor
    dual: SinglePredictor
    candidates: Candidates
    weight: float
    margin: float
    calibration: Calibration

    def both_sides(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The dual model's log-probabilities of the texts, its mirrored ones of their rewrites, and those."""
        rewrites = [reverse_by_rule(text, self.candidates) for text in texts]
        direct, mirrored = self.dual.decide(texts).log_probs, self.dual.decide(rewrites).log_probs[:, ::-1]
        same = np.array([old == new for old, new in zip(texts, rewrites, strict=True)], bool)
        return direct, np.where(same[:, None], direct, mirrored), rewrites

    def decide(self, texts: Sequence[str]) -> Decisions:
        log_probs = self.original.decide(texts).log_probs
        unsure = np.flatnonzero(np.exp(log_probs.max(1)) + self.margin < 1).tolist()
        direct, mirrored, rewrites = self.both_sides([texts[row] for row in unsure])
        log_probs[unsure], surer = blend(log_probs[unsure], direct, mirrored, self.weight, self.margin)
        read = {unsure[place]: partial(str, rewrites[place]) for place in np.flatnonzero(surer).tolist()}
        return Decisions(self.calibration.log_probs(log_probs), read)
