"""Teach a classifier from labelled tokens."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from antitone.nn.batches import by_length
from antitone.nn.classifier import Classifier
from antitone.training.batching import Batches
from antitone.training.learner import Learner
from antitone.training.run import Run


class Supervisor:
    """The classifier, its learner and the label of each training row, for `epochs` of `batches`."""

    def __init__(
        self, classifier: Classifier, labels: np.ndarray, batches: Batches, epochs: int, run: Run
    ) -> None:
        config = run.config
        self.classifier, self.run = classifier, run
        self.learner = Learner(
            classifier,
            # Wider encoders need smaller steps: 7e-5 at a width of 384, 2.5e-5 at 768 and 1.6e-5 at 1,024.
            config.learning_rate or 2.5e-5 * (768 / max(classifier.encoder.width, 128)) ** 1.5,
            config.weight_decay,
            decay_steps=epochs * len(batches) if config.schedule == "linear" else None,
            averaging_steps=config.averaging * len(batches),
        )
        # A rare class weighs more, and must win by a wider margin (logit adjustment, Menon et al. 2021).
        # Weights alone do little once the training set is fitted. Calibration then restores the true odds.
        shares = torch.as_tensor(np.bincount(labels) / len(labels), dtype=torch.float32, device=run.device)
        self._margins = config.class_balance * shares.log()
        self._weights = shares ** (-config.class_balance / 2)
        self._weights /= self._weights @ shares
        self._labels = torch.as_tensor(labels.copy(), device=run.device)

    def learn(self, rows: np.ndarray, tokens: Sequence[np.ndarray]) -> float:
        """One update from the `tokens` of training rows `rows`, in as many pieces as memory needs."""
        self.classifier.train()
        losses = []
        for piece in by_length([len(row) for row in tokens], self.classifier.token_budget):
            with self.run.precision():
                logits = self.classifier([tokens[index] for index in piece])
            labels = self._labels[rows[piece]]
            loss = functional.cross_entropy(logits + self._margins, labels, self._weights, reduction="sum")
            loss = loss / len(rows)
            loss.backward()
            losses.append(loss.detach())
        self.learner.step()
        return float(sum(losses))
