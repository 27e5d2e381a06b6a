"""A classification loss under which a rare class is learnt."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.training.calibration import relative
from antitone.training.run import Run


class BalancedLoss:
    """A rare class weighs more, and must win by a wider margin (logit adjustment, Menon et al. 2021).

    Weights alone do little once the training set is fitted. Calibration then restores the true odds.
    """

    def __init__(
        self,
        labels: np.ndarray,
        run: Run,
        weights: np.ndarray | None = None,
        offsets: np.ndarray | None = None,
    ) -> None:
        """`weights` are the user's, one for each row. `offsets` say what the logits need not learn."""
        balance, given = run.config.class_balance, relative(weights, len(labels))
        shares = torch.as_tensor(
            np.bincount(labels, given) / len(labels), dtype=torch.float32, device=run.device
        )
        self.margins = balance * shares.log()
        self._offsets = None if offsets is None else shares.new_tensor(offsets)
        self._labels = torch.as_tensor(labels.copy(), device=run.device)
        of_class = shares ** (-balance / 2)
        self.weights = (of_class / (of_class @ shares))[self._labels] * shares.new_tensor(given)  # [rows]

    def __call__(self, logits: Tensor, rows: np.ndarray) -> Tensor:
        """Summed over the training rows `rows`."""
        logits = logits if self._offsets is None else logits + self._offsets[rows]
        losses = functional.cross_entropy(logits + self.margins, self._labels[rows], reduction="none")
        return (losses * self.weights[rows]).sum()


class PairLoss(BalancedLoss):
    """Rows past the labelled ones are rewrites, known only to be on one of `rewrite_sides`.

    A rewrite's strength is unknown, so it teaches which side wins, and nothing of the middle or of degree.
    """

    def __init__(
        self,
        labels: np.ndarray,
        rewrite_sides: np.ndarray,
        sides: np.ndarray,
        run: Run,
        weights: np.ndarray | None = None,
        offsets: np.ndarray | None = None,
    ) -> None:
        """`weights` are for the labelled rows, and then for the rewrites."""
        given = relative(weights, len(labels) + len(rewrite_sides))
        super().__init__(labels, run, given[: len(labels)], offsets)
        self._made_weights = self.weights.new_tensor(given / given[: len(labels)].mean())
        self._middle = torch.as_tensor(sides == 0, device=run.device)
        self._wrong = torch.as_tensor(sides != rewrite_sides[:, None], device=run.device)

    def __call__(self, logits: Tensor, rows: np.ndarray) -> Tensor:
        labelled, made = (
            np.flatnonzero(each) for each in (rows < len(self._labels), rows >= len(self._labels))
        )
        rivals = (logits[made] + self.margins).masked_fill(self._middle, -torch.inf)
        right = rivals.masked_fill(self._wrong[rows[made] - len(self._labels)], -torch.inf)
        return (
            super().__call__(logits[labelled], rows[labelled])
            + ((rivals.logsumexp(1) - right.logsumexp(1)) * self._made_weights[rows[made]]).sum()
        )
