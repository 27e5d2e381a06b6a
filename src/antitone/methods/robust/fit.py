"""`robust`: a `plain` classifier, trained on data whose confounds were set aside.

docs/guides/robust.md describes each step.
"""

import numpy as np
import torch

from antitone.data.examples import members
from antitone.methods import plain
from antitone.methods.robust.pairs import learn_rewrites
from antitone.methods.robust.setting_aside import SetAside
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.setting import BASE, MULTILINGUAL
from antitone.training.calibration import calibrated
from antitone.training.losses import BalancedLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer

_STRONG = 1.5  # the confounds' mean log-odds, from which the drawback is whole
_ENOUGH = 500  # exceptions to a named confounder, which halve it


def fit(aside: SetAside, run: Run) -> SinglePredictor:
    train, dev, config = aside.train, aside.dev, run.config
    owners = np.arange(len(train))
    for rows in train.pairs():  # the user's own, which share a batch
        owners[rows] = rows[0]
    classifier = plain.create(list(run.words), train, run)
    loss = BalancedLoss(train.labels, run, train.weights, train.offsets)
    ClassifierTrainer(
        "classifier", classifier, train.texts, loss, dev, config.epochs, run, members(owners.tolist())
    ).train()
    if config.pair_epochs:
        learn_rewrites(calibrated(classifier, dev, run), train, dev, owners, run)
    if train.offsets is not None and run.open_start and config.encoder in (BASE, MULTILINGUAL):
        _draw_back(classifier, run.open_start().classifier, config.drawback * _need(aside, train.offsets))
    return calibrated(classifier, dev, run, None if dev.offsets is None else loss.margins.cpu().numpy())


def _need(aside: SetAside, offsets: np.ndarray) -> float:
    """From 0 to 1. Topics are found roughly. A named confounder is exact, but may have few exceptions."""
    exceptions = (offsets[range(len(offsets)), aside.train.labels] < 0).sum()
    doubt = 1.0 if aside.found.topics else _ENOUGH / (_ENOUGH + exceptions)
    return float(doubt * min(1.0, np.ptp(offsets, axis=1).mean() / _STRONG))


@torch.no_grad()
def _draw_back(classifier: Classifier, start: Classifier, share: float) -> None:
    """Some of the confound is still learnt, and the start has none of it (after Wortsman et al. 2022)."""
    for weight, first in zip(
        classifier.module.encoder.parameters(), start.module.encoder.parameters(), strict=True
    ):
        if weight.shape == first.shape:
            weight.lerp_(first, share)
