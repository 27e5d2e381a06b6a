"""RCDA's dual prediction (Eq. 9), from a text and from its opposite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from antitone.methods.rcda.generator import Generator
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.predictor import Calibration, Decisions, Predictor

_TIE = 1e-4  # of a side's doubt: well above what float32 rounding moves it by


def defers(original: np.ndarray, other: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 9: where the original side gives way, from both sides' log-probabilities on the same scale.

    Unlike in the paper, a tie stays with the original side, so that rounding never picks the label.
    """
    doubt, other_doubt = -np.expm1(original.max(1)), -np.expm1(other.max(1))
    return (np.exp(original.max(1)) <= tau) & (other_doubt < doubt * (1 - _TIE))


Spelling = Callable[[int], str]


@dataclass
class TwoSides(Predictor):
    """Eq. 9. A `tau` of None lets the other side decide alone: the paper's "-ant" ablation."""

    has_sides: ClassVar[bool] = True
    original: SinglePredictor
    tau: float | None
    calibration: Calibration

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        """Mirrored log-probabilities of the texts' rewrites, and how to spell out the nth of those."""
        raise NotImplementedError

    def decide(self, texts: Sequence[str]) -> Decisions:
        log_probs = self.original.decide(texts).log_probs
        # Above tau the original side decides whatever the other says, so those texts need no rewrite.
        unsure = np.flatnonzero(np.exp(log_probs.max(1)) <= (1 if self.tau is None else self.tau))
        mirrored, spell = self.other_side([texts[row] for row in unsure.tolist()])
        places = np.arange(len(unsure))
        taken = places if self.tau is None else places[defers(log_probs[unsure], mirrored, self.tau)]
        log_probs[unsure[taken]] = mirrored[taken]
        read = {int(unsure[place]): partial(spell, place) for place in taken.tolist()}
        return Decisions(self.calibration.log_probs(log_probs), read)


@dataclass
class DualPredictor(TwoSides):
    """RCDA's: a second classifier reads what the generator wrote."""

    kind: ClassVar[str] = "dual"
    antonymous: SinglePredictor
    generator: Generator

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        choices = self.generator.choices(texts)
        rewrites = self.generator.rewrite(choices)
        tokens = RewriteTokenizer(self.antonymous.classifier, choices).tokens(np.arange(len(texts)), rewrites)
        log_probs = self.antonymous.calibration.log_probs(self._logits(texts, tokens))
        return log_probs[:, ::-1], lambda row: choices.render(row, rewrites[row])

    def _logits(self, texts: Sequence[str], rewrites: Sequence[np.ndarray]) -> np.ndarray:
        return self.antonymous.classifier.logits(rewrites)


def paired_logits(
    classifier: Classifier, texts: Sequence[np.ndarray], rewrites: Sequence[np.ndarray]
) -> np.ndarray:
    """Of the reversed label: the mean of a rewrite's and its text's mirrored. What they share cancels out."""
    logits = classifier.logits(texts)[:, ::-1].copy()
    changed = [row for row, tokens in enumerate(rewrites) if not np.array_equal(texts[row], tokens)]
    logits[changed] = (logits[changed] + classifier.logits([rewrites[row] for row in changed])) / 2
    return logits


def blend(first: np.ndarray, second: np.ndarray, weight: float) -> np.ndarray:
    return (1 - weight) * first + weight * second


@dataclass
class BlendingPredictor(DualPredictor):
    """The second classifier reads the text as well as the rewrite, and has a `weight` in every answer."""

    kind: ClassVar[str] = "dual blend"
    weight: float

    def decide(self, texts: Sequence[str]) -> Decisions:
        """The antonymous side counts as deciding where it changes the label."""
        if self.tau is None:
            return super().decide(texts)
        first, (second, spell) = self.original.decide(texts).log_probs, self.other_side(texts)
        log_probs = self.calibration.log_probs(blend(first, second, self.weight))
        turned = np.flatnonzero(log_probs.argmax(1) != first.argmax(1)).tolist()
        return Decisions(log_probs, {row: partial(spell, row) for row in turned})

    def _logits(self, texts: Sequence[str], rewrites: Sequence[np.ndarray]) -> np.ndarray:
        classifier = self.antonymous.classifier
        return paired_logits(classifier, classifier.tokenizer.encode(texts), rewrites)
