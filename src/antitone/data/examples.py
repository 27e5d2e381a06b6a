"""Labelled texts, as every method takes them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from antitone.data.labels import LabelScale

if TYPE_CHECKING:
    import numpy as np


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
