"""Teach a classifier from labelled tokens."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from antitone.config import Config
from antitone.networks.batches import by_length
from antitone.networks.classifier import Classifier
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

Loss = Callable[[Tensor, np.ndarray], Tensor]  # of some training rows' logits, summed


def optimiser_for(
    classifier: Classifier, batches: Batches, epochs: int, config: Config, pace: float = 1.0
) -> Optimiser:
    return Optimiser(
        classifier.module,
        # Wider encoders need smaller steps: 7e-5 at a width of 384, 2.5e-5 at 768 and 1.6e-5 at 1,024.
        pace * (config.learning_rate or 2.5e-5 * (768 / max(classifier.module.encoder.width, 128)) ** 1.5),
        config.weight_decay,
        decay_steps=epochs * len(batches) if config.schedule == "linear" else None,
        averaging_steps=config.averaging * len(batches),
    )


class SupervisedStep:
    """The classifier, its optimiser and the loss over the training rows, for `epochs` of `batches`."""

    def __init__(
        self, classifier: Classifier, loss: Loss, batches: Batches, epochs: int, run: Run, pace: float = 1.0
    ) -> None:
        """`pace` scales the learning rate."""
        self.classifier, self.run = classifier, run
        self.optimiser = optimiser_for(classifier, batches, epochs, run.config, pace)
        self._loss = loss

    def learn(self, rows: np.ndarray, tokens: Sequence[np.ndarray]) -> float:
        """One update from the `tokens` of training rows `rows`, in as many pieces as memory needs."""
        module, losses = self.classifier.module.train(), []
        for piece in by_length([len(row) for row in tokens], module.training_tokens):
            with self.run.precision():
                logits = module(self.classifier.windows([tokens[index] for index in piece], training=True))
            loss = self._loss(logits, rows[piece]) / len(rows)
            loss.backward()
            losses.append(loss.detach())
        self.optimiser.step()
        return float(sum(losses))
