"""Accuracy in each group of a confounder."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antitone.data.examples import Examples, members

_FEWEST = 10  # texts of a group that can be called the worst


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    accuracy: float
    label: str  # its commonest
    exceptions: int  # its texts with another label
    accuracy_exceptions: float | None


def share(outcomes: np.ndarray) -> float | None:
    return float(outcomes.mean()) if len(outcomes) else None


def group_scores(examples: Examples, predicted: np.ndarray) -> list[Group]:
    """Largest first."""
    values, groups = examples.confounder or [], []
    for rows in sorted(members(values), key=len, reverse=True):
        labels = examples.labels[rows]
        right, usual = predicted[rows] == labels, int(np.bincount(labels).argmax())
        others, name = right[labels != usual], values[rows[0]] or "(blank)"
        groups.append(
            Group(
                name, len(rows), float(right.mean()), examples.scale.names[usual], len(others), share(others)
            )
        )
    return groups


def worst(groups: Sequence[Group]) -> Group:
    return min(groups, key=lambda each: (each.count < _FEWEST, each.accuracy))
