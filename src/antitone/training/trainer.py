"""A phase that trains a classifier on labelled texts. A recipe may change what a step learns from."""

from collections.abc import Sequence

import numpy as np

from antitone.data.examples import Examples
from antitone.networks.classifier import Classifier
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import dev_figures
from antitone.training.run import Run
from antitone.training.supervised import Loss, SupervisedStep


class ClassifierTrainer:
    def __init__(
        self,
        name: str,
        classifier: Classifier,
        texts: Sequence[str],
        loss: Loss,
        dev: Examples,
        epochs: int,
        run: Run,
        bundles: Sequence[Sequence[int]] | None = None,
    ) -> None:
        """The rows of each of `bundles` share a batch."""
        self.classifier, self.run, self._dev = classifier, run, dev
        self.tokens, self._dev_tokens = map(classifier.tokenizer.encode, (texts, dev.texts))
        self._bundles = bundles or [[row] for row in range(len(texts))]
        size = max(1, round(run.config.batch_size * len(self._bundles) / len(texts)))
        lengths = np.array([len(self.tokens[rows[0]]) for rows in self._bundles])
        batches = Batches(lengths, size, run.config.min_batches)
        self.supervised = SupervisedStep(classifier, loss, batches, epochs, run)
        self.phase = loop.Phase(
            name, epochs, batches, [self.supervised.optimiser], self._step, self._validate
        )

    def train(self) -> None:
        loop.train(self.phase, self.run)

    def learn(self, rows: np.ndarray) -> loop.Figures:
        return {"loss": self.supervised.learn(rows, [self.tokens[row] for row in rows])}

    def _step(self, picked: np.ndarray) -> loop.Figures:
        return self.learn(np.concatenate([self._bundles[index] for index in picked]))

    def _validate(self) -> loop.Figures:
        with self.run.precision():
            logits = self.classifier.logits(self._dev_tokens)
        return dev_figures(logits, self._dev.labels, self._dev.weights, self._dev.offsets)
