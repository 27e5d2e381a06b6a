"""A batch of texts for the small LSTMs that read one vector for each whole word."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.nn.batches import POLICY_BUDGET, by_length, pad
from antitone.text.passages import Passages


class WordBatch:
    """The words stand in a padded grid for the LSTM, and in one flat run, text after text, for all else.

    Each row of the grid opens with the empty form, so that an empty text has a state to read.
    """

    def __init__(self, passages: Passages, rows: np.ndarray, device: torch.device) -> None:
        self.rows, self.lengths = rows, passages.lengths[rows]
        forms, self.mask = pad([np.concatenate([[0], passages.words[row]]) for row in rows], device)
        self.forms, self._ids = forms.unique(return_inverse=True)  # each distinct form is prepared once
        self.owner, place = self.mask[:, 1:].nonzero(as_tuple=True)
        self._cells = self.owner * forms.shape[1] + place + 1
        self._sizes = torch.as_tensor(self.lengths.clip(1), device=device)

    def __len__(self) -> int:
        return len(self.rows)

    def grid(self, vectors: Tensor) -> Tensor:
        """From [forms, size] to [texts, 1 + longest, size]."""
        return functional.embedding(self._ids, vectors)

    def flat(self, grid: Tensor) -> Tensor:
        """From [texts, 1 + longest, ...] to [words, ...]."""
        return grid.flatten(0, 1).index_select(0, self._cells)

    def spread(self, values: Tensor) -> Tensor:
        """From a value for each of the passages' forms to [words]."""
        return values[self.forms[self.flat(self._ids)]]

    def total(self, values: Tensor) -> Tensor:
        """From [words, ...] to each text's sum."""
        return values.new_zeros(len(self), *values.shape[1:]).index_add(0, self.owner, values)

    def mean(self, values: Tensor) -> Tensor:
        """From [words] to each text's mean, which is 0 for an empty one."""
        return self.total(values) / self._sizes

    def softmax(self, values: Tensor) -> Tensor:
        """Of [words, columns], over each text's words."""
        owners = self.owner[:, None].expand_as(values)
        peaks = values.new_zeros(len(self), values.shape[1])
        peaks = peaks.scatter_reduce(0, owners, values.detach(), "amax", include_self=False)
        powers = (values - peaks[self.owner]).exp()
        return powers / self.total(powers).index_select(0, self.owner)

    def by_row(self, values: Tensor) -> dict[int, np.ndarray]:
        """From [words, ...] to an array for each text, under its row."""
        parts = np.split(values.cpu().numpy(), self.lengths.cumsum()[:-1])
        return dict(zip(self.rows.tolist(), parts, strict=True))


def word_batches(
    passages: Passages, device: torch.device, rows: np.ndarray | None = None
) -> Iterator[WordBatch]:
    """The texts at `rows`, or all, in batches of like length that fit in memory."""
    rows = np.arange(len(passages.texts)) if rows is None else rows
    for piece in by_length(passages.lengths[rows] + 1, POLICY_BUDGET):
        yield WordBatch(passages, rows[piece], device)
