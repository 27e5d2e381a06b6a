"""Sum up an audit for someone who must act on it: which model to use, what is wrong, and what mends it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from shlex import quote

import numpy as np
from scipy.special import bdtr

from antitone.audit.checks import Check
from antitone.audit.effects import Shortcut
from antitone.audit.slices import WeakSpot
from antitone.model.metrics import Scores
from antitone.model.model import Model

_LEANS = 0.05  # the least pull that is worth telling
_POOR_RECALL, _POOR_CHECK, _FEWEST = 0.6, 0.75, 20
_TRAIN = "antitone train train.csv -o mended"
_CHECKS = {"negation": "a negation is added or removed", "opposites": "its words of sentiment are reversed"}


@dataclass(frozen=True)
class Weakness:
    """What follows the model's name, what to do, and the command that does it."""

    fault: str
    remedy: str
    command: str


def ranking(names: Sequence[str], right: Sequence[np.ndarray], against: np.ndarray) -> str:
    """`right` marks the texts that each model gets right, and `against` those that go against a confound."""
    size = len(against)
    if len(names) == 1:
        return f"{names[0]} gets {right[0].mean():.1%} of {size:,} text{'s' * (size != 1)} right."
    best, real = _better(*right)
    figures = f"{right[best].mean():.1%} right against {right[1 - best].mean():.1%}"
    # A model may lean with these texts' confounds or against them, so each is judged by its worse part.
    parts = {
        way: rows for way, rows in (("go against a", against), ("go against no", ~against)) if rows.any()
    }
    frail, way = min(product((0, 1), parts), key=lambda pair: right[pair[0]][parts[pair[1]]].mean())
    hardy, clear = _better(*(each[parts[way]] for each in right))
    clear = clear and hardy != frail and len(parts) > 1
    if real:
        said = f"{names[best]} is more accurate here, with {figures}, and the gap is real."
    else:
        said = f"Overall, {names[best]} has {figures}: on {size:,} texts that gap may be chance."
    if not clear:
        return f"Use {names[best]}. {said}" if real else said
    ours, theirs = (right[each][parts[way]].mean() for each in (hardy, frail))
    exceptions = (
        f"On the {parts[way].sum():,} texts that {way} confound, {names[hardy]} is clearly better, with "
        f"{ours:.0%} against {theirs:.0%}."
    )
    unless = ", unless your texts will always have these confounds" if real and hardy != best else ""
    return f"Use {names[hardy]}{unless}. {said} {exceptions}"


def _better(first: np.ndarray, second: np.ndarray) -> tuple[int, bool]:
    """Which is right more often, and whether a sign test rules out chance."""
    wins = int((first & ~second).sum()), int((second & ~first).sum())
    return int(wins[1] > wins[0]), bool(2 * bdtr(min(wins), sum(wins), 0.5) < 0.05)


def weakness(
    model: Model,
    scores: Scores,
    spot: WeakSpot | None,
    shortcuts: Sequence[Shortcut],
    checks: dict[str, Check],
    column: str | None,
) -> Weakness | None:
    """The one that costs the most texts, or else a failed check. `column` names the confounder."""
    found: list[tuple[float, Weakness]] = []
    if spot:
        found.append((spot.count * (spot.accuracy_elsewhere - spot.accuracy), _of_spot(spot, model, column)))
    # Where a whole topic or group fails, its words are symptoms.
    for each in [each for each in shortcuts if each.pull >= _LEANS and not (spot and spot.kind != "term")][
        :1
    ]:
        fault = f'leans on "{each.term}", which moves a text by {each.pull:.0%} towards {each.pushes}'
        found.append(
            (each.effect * scores.n, Weakness(fault, "Train it to ignore that", _ignoring(each.term)))
        )
    for label, own in scores.per_class.items():
        if own.support >= _FEWEST and own.recall < min(_POOR_RECALL, scores.accuracy):
            fault = f"finds only {own.recall:.0%} of the {own.support:,} texts labelled {label}"
            found.append(
                (
                    own.support * (scores.accuracy - own.recall),
                    Weakness(fault, "Train on more such texts", _TRAIN),
                )
            )
    for name, change in _CHECKS.items():
        if (check := checks[name]).vetted and check.cases >= _FEWEST and (check.passed or 0) < _POOR_CHECK:
            fault = f"keeps its label on {1 - (check.passed or 0):.0%} of the sentences in which {change}"
            found.append((0, Weakness(fault, "Train from the ready model, which reads such changes", _TRAIN)))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _of_spot(spot: WeakSpot, model: Model, column: str | None) -> Weakness:
    where = {"topic": "about", "term": "with", "group": "of the group"}[spot.kind]
    fault = (
        f'gets {spot.accuracy:.0%} of the {spot.count:,} {spot.side} texts {where} "{spot.name}" right, '
        f"against {spot.accuracy_elsewhere:.0%} of the other {spot.side} ones"
    )
    if spot.kind == "term":
        return Weakness(fault, "Train it to ignore that", _ignoring(spot.name))
    if spot.kind == "group":
        return Weakness(
            fault, "Train with the groups set aside", f"{_TRAIN} --confounder {quote(column or 'COLUMN')}"
        )
    if model.settings["method"] == "robust":
        return Weakness(fault, f"Label more {spot.side} texts on that topic, and train again", _TRAIN)
    return Weakness(
        fault, "Train with the default method, which learns the topic and sets aside its skew", _TRAIN
    )


def _ignoring(term: str) -> str:
    return f"{_TRAIN} --shortcut {quote(term)}"


def told(name: str, found: Weakness | None) -> str:
    if not found:
        return f"These texts show no clear weakness in {name}."
    return f"At its worst, {name} {found.fault}. {found.remedy}: `{found.command}`."
