"""Say what a new model's dev scores are worth."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import bdtr

from antitone.data.examples import Examples
from antitone.data.labels import LabelScale, quoted
from antitone.model.metrics import Scores


class Verdict(NamedTuple):
    summary: str
    warnings: list[str]  # what the user must know before trusting the model


@dataclass(frozen=True)
class Comparison:
    """How often a new model, and the one that it carried on from, put a dev text on its label's side."""

    start: str  # that model's name
    texts: int
    both: int  # of the texts are right by both models
    mended: int  # by the new one alone
    spoiled: int  # by the old one alone

    @classmethod
    def of(cls, start: str, scale: LabelScale, old: np.ndarray, new: np.ndarray, dev: Examples) -> Self:
        """`old` has the starting model's probabilities, on its `scale`. It chooses among dev's sides."""
        sides, truth = np.unique(dev.scale.sides), dev.scale.sides[dev.labels]
        before, after = (
            sides[(probabilities @ (own.sides[:, None] == sides)).argmax(1)] == truth
            for probabilities, own in ((old, scale), (new, dev.scale))
        )
        counts = (before & after, after & ~before, before & ~after)
        return cls(start, len(dev), *(int(each.sum()) for each in counts))

    def __str__(self) -> str:
        new, old = ((self.both + own) / self.texts for own in (self.mended, self.spoiled))
        real = 2 * bdtr(min(self.mended, self.spoiled), self.mended + self.spoiled, 0.5) < 0.05  # a sign test
        outcome = "The new model is better." if new > old else f"{self.start} is better: use that."
        return (
            f"On those texts it gets the side right {new:.1%} of the time, and {self.start} {old:.1%}. "
            + (outcome if real else "So few texts cannot tell the two apart.")
        )


def verdict(scores: Scores) -> Verdict:
    low, high = scores.accuracy_interval
    summary = (
        f"On {scores.n:,} dev text{'s' * (scores.n != 1)}: accuracy {scores.accuracy:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}), macro F1 {scores.macro_f1:.3f}."
    )
    columns = zip(*scores.confusion, strict=True)
    given = [name for name, column in zip(scores.labels, columns, strict=True) if any(column)]
    tested = [name for name, row in zip(scores.labels, scores.confusion, strict=True) if any(row)]
    warnings = []
    if missed := [name for name in tested if name not in given]:
        warnings.append(
            f"The model gives every dev text the label {quoted(given)}, and never {quoted(missed)}. "
            "Do not use it: check the text and label columns, or add more texts."
            if len(given) == 1
            else f"The model never predicts {quoted(missed)} on dev. Add more such texts, or merge classes."
        )
    if untested := [name for name in scores.labels if name not in tested]:
        warnings.append(
            f"No dev text has the label {quoted(untested)}, so the model was never tested on it. "
            "Add more such texts."
        )
    return Verdict(summary, warnings)
