"""`vat`: virtual adversarial training (Miyato, Dai and Goodfellow 2017).

Departures from the paper: the radius is measured in the embeddings' own spread, in place of normalising them;
the power iteration probes at that radius, which bfloat16 does not round away; there is no unlabelled data and
no language-model pretraining; and a text longer than the encoder's window is perturbed window by window.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.networks.classifier import SinglePredictor
from antitone.networks.modules.classifier import ClassifierModule
from antitone.training.calibration import calibrated
from antitone.training.loop import Figures
from antitone.training.losses import BalancedLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    classifier, loss = (
        plain.create(list(run.words), train, run),
        BalancedLoss(train.labels, run, train.weights),
    )
    _Adversarial("classifier", classifier, train.texts, loss, dev, run.config.epochs, run).train()
    return calibrated(classifier, dev, run)


class _Adversarial(ClassifierTrainer):
    def learn(self, rows: np.ndarray) -> Figures:
        classifier, total = self.classifier.module.train(), 0.0
        tokens = [self.tokens[row] for row in rows]
        for batch in self.classifier.windows(tokens, training=True):
            ids, mask = classifier.tensors(batch)
            perturber = Perturber(classifier, ids, mask, self.run)
            loss = perturber.divergence(
                perturber.worst(torch.randn(perturber.shape, device=ids.device))
            ) / len(rows)
            loss.backward()
            total += loss.item()
        return super().learn(rows) | {"adversarial_kl": total}


class Perturber:
    """How far a batch's predictions move when its embeddings do. Every reading has the same dropout."""

    def __init__(self, classifier: ClassifierModule, ids: Tensor, mask: Tensor, run: Run) -> None:
        self._classifier, self._ids, self._mask, self._run = classifier, ids, mask, run
        self._stream = f"dropout {int(torch.randint(2**62, ()))}"
        with torch.no_grad():
            vectors = classifier.encoder.word_table()(ids)
            self.shape, self.radius = vectors.shape, run.config.vat_epsilon * vectors[mask].std(correction=0)
            self._clean = self._log_probs(torch.zeros_like(vectors))

    def scaled(self, direction: Tensor) -> Tensor:
        """To the radius, over each whole sequence and none of its padding."""
        direction = direction * self._mask[..., None]
        peaks = direction.abs().amax((1, 2), keepdim=True).clamp_min(1e-30)
        direction = direction / peaks  # or it underflows
        return self.radius * functional.normalize(direction.flatten(1)).view_as(direction)

    def worst(self, start: Tensor) -> Tensor:
        """One power iteration towards the perturbation that most raises the KL."""
        start = self.scaled(start).requires_grad_()
        return self.scaled(torch.autograd.grad(self.divergence(start), start)[0])

    def divergence(self, perturbation: Tensor) -> Tensor:
        return functional.kl_div(self._log_probs(perturbation), self._clean, reduction="sum", log_target=True)

    def _log_probs(self, perturbation: Tensor) -> Tensor:
        encoder = self._classifier.encoder

        def perturbed(_module: object, _inputs: object, vectors: Tensor) -> Tensor:
            return vectors + perturbation

        with (
            encoder.word_table().register_forward_hook(perturbed),
            self._run.seeded(self._stream),
            self._run.precision(),
        ):
            return self._classifier.read_out(encoder(self._ids, self._mask)).log_softmax(1)
