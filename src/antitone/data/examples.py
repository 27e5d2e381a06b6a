"""Labelled texts, as every method takes them."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from antitone.data.labels import LabelScale, quoted
from antitone.errors import InputError

_MOST_VERSIONS = 32  # a larger group is something else, such as all the reviews of one product


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: np.ndarray  # int64 positions in scale.names
    scale: LabelScale
    groups: list[str] | None = None  # rows with the same non-empty value are versions of one text
    weights: np.ndarray | None = None  # how much each row counts; None: all alike
    skipped: Mapping[str, int] = field(default_factory=dict)  # how many rows reading left out, by reason
    left_out: Sequence[int] = ()  # the positions of neutral rows given in Python that had no class
    confounder: list[str] | None = None  # each row's value of a column that must not decide the label
    offsets: np.ndarray | None = None  # [rows, classes]: logits that training adds, and prediction leaves out

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, indices: Iterable[int] | np.ndarray) -> Examples:
        rows = [int(index) for index in indices]
        groups = None if self.groups is None else [self.groups[row] for row in rows]
        weights = None if self.weights is None else self.weights[rows]
        return Examples(
            [self.texts[row] for row in rows],
            self.labels[rows],
            self.scale,
            groups,
            weights,
            confounder=self.confounder and [self.confounder[row] for row in rows],
            offsets=None if self.offsets is None else self.offsets[rows],
        )

    def weighted(self, sample_weight: Any) -> Examples:
        """With a weight for each row, and without the rows whose weight is 0."""
        try:
            weights = np.asarray(sample_weight, np.float64)
        except (TypeError, ValueError):
            weights = np.empty(0)
        given = len(self) + len(self.left_out)
        if weights.shape != (given,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise InputError(f"sample_weight must be {given:,} numbers of at least 0, one for each text.")
        weights = np.delete(weights, list(self.left_out))
        totals = np.bincount(self.labels, weights, len(self.scale.names))
        if not totals.all():
            name = quoted([self.scale.names[totals.argmin()]])
            raise InputError(
                f"Every row with the label {name} has a sample_weight of 0. Weigh or remove them."
            )
        return replace(self, weights=weights).take(np.flatnonzero(weights))

    def weights_with(self, copies: Iterable[int]) -> np.ndarray | None:
        """Of all the rows, and then of a rewrite of each of the rows `copies`."""
        return None if self.weights is None else self.weights[[*range(len(self)), *copies]]

    def digest(self) -> str:
        """Changes with anything that training could notice."""
        digest = hashlib.sha256(json.dumps([self.scale.names, self.labels.tolist(), self.groups]).encode())
        for text in self.texts:
            digest.update(json.dumps(text).encode())
        if self.weights is not None:
            digest.update(self.weights.tobytes())
        if self.confounder:
            digest.update(json.dumps(self.confounder).encode())
        return digest.hexdigest()

    def families(self) -> list[int]:
        """For each row, a row that stands for all those that a chain of equal texts or pairs joins to it."""
        parent = list(range(len(self)))

        def root(row: int) -> int:
            while parent[row] != row:
                parent[row] = parent[parent[row]]
                row = parent[row]
            return row

        texts = ("".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in self.texts)
        for keys in (texts, (group or None for group in self.groups or ())):
            first: dict[str, int] = {}
            for row, key in enumerate(keys):
                if key is not None:
                    parent[root(row)] = root(first.setdefault(key, row))
        return list(map(root, range(len(self))))

    def sources(self) -> list[int]:
        """As `families`, but a group too large to be versions of one text joins nothing."""
        sizes = Counter(self.groups or ())
        groups = [group if sizes[group] <= _MOST_VERSIONS else "" for group in self.groups or ()]
        return replace(self, groups=groups).families()

    def pairs(self) -> list[list[int]]:
        """The rows of each group that holds versions with different labels."""
        groups = members(group or row for row, group in enumerate(self.groups or ()))
        return [
            rows
            for rows in groups
            if len(rows) <= _MOST_VERSIONS and len(set(self.labels[rows].tolist())) > 1
        ]


def members(keys: Iterable[Hashable]) -> list[list[int]]:
    """The positions of each distinct key."""
    found = defaultdict(list)
    for position, key in enumerate(keys):
        found[key].append(position)
    return list(found.values())
