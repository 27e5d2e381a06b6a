"""Predict from a text and from its opposite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from antitone.inference.predictors import Calibration, Decisions, SinglePredictor
from antitone.runtime.rewrite_reader import RewriteReader
from antitone.runtime.rewriting import Rewriting
from antitone.text.antonym_rules import reverse_by_rule
from antitone.text.candidates import Candidates
from antitone.text.moves import mirror


def defers(original: np.ndarray, other: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 9: where the original side gives way, from both sides' log-probabilities on the same scale."""
    return np.exp(original.max(1)) <= np.minimum(tau, np.exp(other.max(1)))


Spelling = Callable[[int], str]


@dataclass
class _TwoSides:
    """Eq. 9. A `tau` of None lets the other side decide alone: the paper's "-ant" ablation."""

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
class MirrorPredictor(_TwoSides):
    """One classifier, which has learnt from rewrites, reads both the text and its rewrite by rule."""

    kind: ClassVar[str] = "mirror"

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        rewrites = list(map(mirror, texts))
        log_probs = self.original.decide(rewrites).log_probs[:, ::-1].copy()
        log_probs[[old == new for old, new in zip(texts, rewrites, strict=True)]] = -np.log(
            log_probs.shape[1]
        )
        return log_probs, rewrites.__getitem__


@dataclass
class DualPredictor(_TwoSides):
    """RCDA's: a second classifier reads what the generator wrote."""

    kind: ClassVar[str] = "dual"
    antonymous: SinglePredictor
    generator: Rewriting

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        choices = self.generator.choices(texts)
        rewrites = self.generator.rewrite(choices)
        tokens = RewriteReader(self.antonymous.classifier, choices).tokens(np.arange(len(texts)), rewrites)
        return self.antonymous.log_probs(tokens)[:, ::-1], lambda row: choices.render(row, rewrites[row])


def blend(
    original: np.ndarray, direct: np.ndarray, mirrored: np.ndarray, weight: float, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """DSA's rule: the log-probabilities, and where the dual model's blend was surer by over the margin."""
    mixed = np.logaddexp(direct + np.log(1 - weight), mirrored + np.log(weight))
    surer = np.exp(mixed.max(1)) - np.exp(original.max(1)) > margin
    return np.where(surer[:, None], mixed, original), surer


@dataclass
class BlendPredictor:
    """DSA's: `dual` reads the text and its reversal by rule, and may override `original`."""

    kind: ClassVar[str] = "blend"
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
