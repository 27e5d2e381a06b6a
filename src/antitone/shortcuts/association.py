"""Measure how strongly words go with labels."""

import numpy as np
from scipy import sparse

from antitone.data.examples import Examples


class Association:
    """A score test of a term's presence against each class, and against each side of the scale.

    Versions of one text are no independent evidence, so the variance is summed over their families.
    """

    def __init__(self, examples: Examples) -> None:
        sides, size = examples.scale.sides, len(examples)
        self._classes = np.eye(len(sides))[examples.labels]
        contrasts = self._classes
        if len(sides) > 3:
            contrasts = np.column_stack([contrasts, *(sides[examples.labels] == side for side in (-1, 1))])
        self._residuals = (contrasts - contrasts.mean(0)) / np.maximum(contrasts.std(0), 1e-9)
        families = examples.families()
        self._families = sparse.csr_array((np.ones(size), (np.arange(size), families)))

    def measure(self, terms: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From each occurrence's term and row: each term's z score, and its gap in standard deviations
        between the rows with it and those without.
        """
        shape = (int(terms.max(initial=0)) + 1, len(self._residuals))
        present = sparse.csr_array((np.ones(len(rows), bool), (terms, rows)), shape).astype(np.float64)
        counts, sums = np.maximum(present.sum(1), 1)[:, None], present @ self._residuals
        absent = np.maximum(1 - counts / shape[1], 1 / shape[1])
        clustered = [(present * column @ self._families).power(2).sum(1) for column in self._residuals.T]
        scores = sums / np.sqrt(np.maximum(np.column_stack(clustered), counts) * absent)
        best = np.arange(len(sums)), scores.argmax(1)
        return scores[best], (sums / counts / absent)[best]

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each class has."""
        return self._classes[np.unique(rows)].sum(0).astype(np.int64)

    def label(self, rows: np.ndarray) -> int:
        """The class that these rows overrepresent most surely."""
        return int(self._residuals[np.unique(rows), : self._classes.shape[1]].sum(0).argmax())
