"""Lay out a batch of texts for the small LSTMs that read one vector for each whole word."""

from collections.abc import Iterator

import numpy as np

from antitone.networks.batches import POLICY_BUDGET, by_length, padded
from antitone.text.passages import Passages


class WordGrid:
    """The words stand in a padded grid for the LSTM, and in one flat run, text after text, for all else.

    Each row of the grid opens with the empty form, so that an empty text has a state to read.
    """

    def __init__(self, passages: Passages, rows: np.ndarray) -> None:
        self.rows, self.lengths = rows, passages.lengths[rows]
        grid, mask = padded([np.concatenate([[0], passages.words[row]]) for row in rows])
        forms, ids = np.unique(grid, return_inverse=True)  # each distinct form is prepared once
        owner, place = np.nonzero(mask[:, 1:])
        self.forms, self.ids, self.cells = forms, ids.reshape(grid.shape), owner * grid.shape[1] + place + 1
        self.layout = rows, forms, self.ids, mask, owner, self.cells  # the fields of `Words`

    def by_row(self, values: np.ndarray) -> dict[int, np.ndarray]:
        """From [words, ...] to an array for each text, under its row."""
        return dict(zip(self.rows.tolist(), np.split(values, self.lengths.cumsum()[:-1]), strict=True))


def word_grids(passages: Passages, rows: np.ndarray | None = None) -> Iterator[WordGrid]:
    """The texts at `rows`, or all, in batches of like length that fit in memory."""
    rows = np.arange(len(passages.texts)) if rows is None else rows
    for piece in by_length(passages.lengths[rows] + 1, POLICY_BUDGET):
        yield WordGrid(passages, rows[piece])
