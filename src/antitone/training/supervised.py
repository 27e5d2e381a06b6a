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
        weights = np.bincount(labels)[labels] ** -config.class_balance
        self._labels = torch.as_tensor(labels.copy(), device=run.device)
        self._weights = torch.as_tensor(weights / weights.mean(), dtype=torch.float32, device=run.device)

    def learn(self, rows: np.ndarray, tokens: Sequence[np.ndarray]) -> float:
        """One update from the `tokens` of training rows `rows`, in as many pieces as memory needs."""
        self.classifier.train()
        losses = []
        for piece in by_length([len(row) for row in tokens], self.classifier.token_budget):
            with self.run.precision():
                logits = self.classifier([tokens[index] for index in piece])
            each = functional.cross_entropy(logits, self._labels[rows[piece]], reduction="none")
            loss = (each * self._weights[rows[piece]]).sum() / len(rows)
            loss.backward()
            losses.append(loss.detach())
        self.learner.step()
        return float(sum(losses))
