"""A classification loss under which a rare class is learnt."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.training.run import Run


class BalancedLoss:
    """A rare class weighs more, and must win by a wider margin (logit adjustment, Menon et al. 2021).

    Weights alone do little once the training set is fitted. Calibration then restores the true odds.
    """

    def __init__(self, labels: np.ndarray, run: Run) -> None:
        balance = run.config.class_balance
        shares = torch.as_tensor(np.bincount(labels) / len(labels), dtype=torch.float32, device=run.device)
        self._margins = balance * shares.log()
        self.weights = shares ** (-balance / 2)
        self.weights /= self.weights @ shares
        self._labels = torch.as_tensor(labels.copy(), device=run.device)

    def __call__(self, logits: Tensor, rows: np.ndarray) -> Tensor:
        """Summed over the training rows `rows`."""
        return functional.cross_entropy(
            logits + self._margins, self._labels[rows], self.weights, reduction="sum"
        )
