"""Move between the grid and the flat run of a `networks.word_grid.WordGrid`, and pool over each text."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.networks.word_grid import WordGrid, word_grids
from antitone.text.passages import Passages

SAMPLE = WordGrid(Passages(["a b c d", "e", "a f"]), np.arange(3))  # of 3 texts and 7 forms, to trace on


@dataclass
class Words:
    texts: Tensor  # [texts] rows of the passages
    forms: Tensor  # [forms] the distinct ones
    ids: Tensor  # [texts, 1 + longest] places in `forms`
    mask: Tensor
    owner: Tensor  # [words] the text that each is in
    cells: Tensor  # [words] and where, in the flattened grid

    def grid(self, vectors: Tensor) -> Tensor:
        """From [forms, size] to [texts, 1 + longest, size]."""
        return functional.embedding(self.ids, vectors)

    def flat(self, grid: Tensor) -> Tensor:
        """From [texts, 1 + longest, ...] to [words, ...]."""
        return grid.flatten(0, 1).index_select(0, self.cells)

    def spread(self, values: Tensor) -> Tensor:
        """From a value for each of the passages' forms to [words]."""
        return values[self.forms[self.flat(self.ids)]]

    def total(self, values: Tensor) -> Tensor:
        """From [words, ...] to each text's sum."""
        return self._each(values).scatter_add(0, self._owners(values), values)

    def mean(self, values: Tensor) -> Tensor:
        """From [words] to each text's mean, which is 0 for an empty one."""
        return self.total(values) / (self.mask.sum(1) - 1).clamp(1)

    def softmax(self, values: Tensor) -> Tensor:
        """Of [words, columns], over each text's words."""
        peaks = (self._each(values) - torch.inf).scatter_reduce(
            0, self._owners(values), values.detach(), "amax"
        )
        powers = (values - peaks[self.owner]).exp()
        return powers / self.total(powers).index_select(0, self.owner)

    def _each(self, values: Tensor) -> Tensor:
        return values.new_zeros(self.mask.shape[0], *values.shape[1:])

    def _owners(self, values: Tensor) -> Tensor:
        return self.owner[(slice(None), *[None] * (values.dim() - 1))].expand_as(values)


class WordBatch(Words):
    """For training, which also wants the rows and their lengths as arrays."""

    def __init__(self, grid: WordGrid, device: torch.device) -> None:
        super().__init__(*(torch.as_tensor(each, device=device) for each in grid.layout))
        self.source, self.rows, self.lengths = grid, grid.rows, grid.lengths

    def __len__(self) -> int:
        return len(self.rows)


def word_batches(
    passages: Passages, device: torch.device, rows: np.ndarray | None = None
) -> Iterator[WordBatch]:
    return (WordBatch(grid, device) for grid in word_grids(passages, rows))
