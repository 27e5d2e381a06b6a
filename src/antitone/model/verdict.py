"""Say what a new model's dev scores are worth."""

from typing import NamedTuple

from antitone.data.labels import quoted
from antitone.model.metrics import Scores


class Verdict(NamedTuple):
    summary: str
    warnings: list[str]  # what the user must know before trusting the model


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
