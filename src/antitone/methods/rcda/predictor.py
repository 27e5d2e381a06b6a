"""RCDA's dual prediction (Eq. 9), from a text and from its opposite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from antitone.methods.rcda.generator import Generator
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.networks.classifier import SinglePredictor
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
        return self.antonymous.log_probs(tokens)[:, ::-1], lambda row: choices.render(row, rewrites[row])
