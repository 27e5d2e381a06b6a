"""Labelled texts, as every method takes them."""

from __future__ import annotations

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from antitone.data.labels import LabelScale

if TYPE_CHECKING:
    import numpy as np

_MOST_VERSIONS = 32  # a larger group is something else, such as all the reviews of one product


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    labels: np.ndarray  # int64 positions in scale.names
    scale: LabelScale
    groups: list[str] | None = None  # rows with the same non-empty value are versions of one text

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, indices: Iterable[int] | np.ndarray) -> Examples:
        rows = [int(index) for index in indices]
        groups = None if self.groups is None else [self.groups[row] for row in rows]
        return Examples([self.texts[row] for row in rows], self.labels[rows], self.scale, groups)

    def digest(self) -> str:
        """Changes with anything that training could notice."""
        digest = hashlib.sha256(json.dumps([self.scale.names, self.labels.tolist(), self.groups]).encode())
        for text in self.texts:
            digest.update(json.dumps(text).encode())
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
