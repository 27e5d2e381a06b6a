"""Train on a fresh variant of each text at every step."""

from collections.abc import Callable

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.networks.classifier import Classifier
from antitone.text.choices import Choices
from antitone.training.loop import Figures
from antitone.training.losses import BalancedLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer

Vary = Callable[[int, np.random.Generator], np.ndarray]  # from a row to the forms of a variant


class Resampling(ClassifierTrainer):
    def __init__(
        self, classifier: Classifier, choices: Choices, vary: Vary, train: Examples, dev: Examples, run: Run
    ) -> None:
        loss = BalancedLoss(train.labels, run, train.weights)
        super().__init__("classifier", classifier, train.texts, loss, dev, run.config.epochs, run)
        self._vary, self._tokenizer = vary, RewriteTokenizer(classifier, choices)

    def learn(self, rows: np.ndarray) -> Figures:
        random = np.random.default_rng(int(torch.randint(2**62, ())))  # the epoch's stream, so it resumes
        variants = [self._vary(row, random) for row in rows.tolist()]
        return {"loss": self.supervised.learn(rows, self._tokenizer.tokens(rows, variants))}
