"""Learn from a few dozen labels: refit only the head of a model that already knows sentiment.

The head is drawn towards the one that it started as. Cross-validation chooses how hard, and scores the result
on every row. The classes count equally, since a few picked rows say little about how common each is.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from antitone.data.examples import Examples, members
from antitone.methods import plain
from antitone.networks.classifier import SinglePredictor
from antitone.networks.predictor import Calibration
from antitone.training.calibration import relative
from antitone.training.run import Run

_PENALTIES = (30.0, 8.0, 2.0, 0.5, 0.1, 0.02)  # on the squared change, strongest first
_SCALE_PENALTY = 4.0  # on the squared log of the factor on the old logits
_FOLDS = 5
_CLEARLY = 2.0  # standard errors


@dataclass(frozen=True)
class _Rows:
    logits: np.ndarray  # [rows, classes], of the starting head
    features: np.ndarray  # [rows, width], with a mean squared length of 2
    labels: np.ndarray
    weights: np.ndarray
    folds: np.ndarray
    offsets: np.ndarray  # [rows, classes], which count in fitting only

    def take(self, kept: np.ndarray) -> "_Rows":
        return _Rows(*(each[kept] for each in vars(self).values()))

    @property
    def log_shares(self) -> np.ndarray:
        """Added to the logits in fitting and left out after, so that the head takes the classes as equal."""
        return np.log(1 + np.bincount(self.labels, self.weights, self.logits.shape[1]))


@dataclass(frozen=True)
class _Head:
    scale: float
    change: np.ndarray  # [width, classes]

    def log_probs(self, rows: _Rows, offsets: np.ndarray | float = 0.0) -> np.ndarray:
        return log_softmax(self.scale * rows.logits + rows.features @ self.change + offsets, axis=1)


def fit(train: Examples, run: Run) -> tuple[SinglePredictor, np.ndarray]:
    """With each row's probabilities from a head that was chosen and fitted without that row."""
    classifier = plain.create([], train, run)
    with run.precision():
        logits, features = classifier.logits_and_features(classifier.tokenizer.encode(train.texts))
    centre = features.mean(0, dtype=np.float64)
    spread = np.linalg.norm(features - centre) / len(train) ** 0.5 or 1.0
    # The rows span no more directions than there are rows, and the last feature is the bias's.
    basis = np.linalg.svd(features - centre, full_matrices=False)[2].T / spread
    reduced = np.column_stack([(features - centre) @ basis, np.ones(len(train))])
    offsets = np.zeros_like(logits) if train.offsets is None else train.offsets
    rows = _Rows(
        logits, reduced, train.labels, relative(train.weights, len(train)), _folds(train, run), offsets
    )

    held_out = log_softmax(logits.astype(np.float64), axis=1)
    for fold in np.unique(rows.folds) if np.ptp(rows.folds) else ():
        held = rows.folds == fold
        held_out[held] = _best_head(rows.take(~held)).log_probs(rows.take(held))

    best, head = _best_head(rows), classifier.module.head
    change = basis @ best.change[:-1]
    head.weight.data = best.scale * head.weight.data + head.weight.new_tensor(change.T)
    head.bias.data = best.scale * head.bias.data + head.bias.new_tensor(best.change[-1] - centre @ change)
    return SinglePredictor(classifier, Calibration()), np.exp(held_out)


def _folds(train: Examples, run: Run) -> np.ndarray:
    """Dealt class by class. A text's copies and rewrites share its fold."""
    families, folds = members(train.families()), np.zeros(len(train), int)
    with run.seeded("folds") as random:
        order = sorted(random.permutation(len(families)), key=lambda index: train.labels[families[index][0]])
    for turn, index in enumerate(order):
        folds[families[index]] = turn % _FOLDS
    return folds


def _best_head(rows: _Rows) -> _Head:
    """Under the strongest penalty whose held-out loss is not clearly above the best one's."""
    losses = np.zeros((len(_PENALTIES), len(rows.labels)))
    for fold in np.unique(rows.folds) if np.ptp(rows.folds) else ():
        held = rows.folds == fold
        known, unseen = rows.take(~held), rows.take(held)
        for place, penalty in enumerate(_PENALTIES):
            log_probs = _fitted(known, penalty).log_probs(unseen, unseen.offsets + known.log_shares)
            losses[place, held] = -log_probs[range(len(log_probs)), unseen.labels]
    losses *= rows.weights
    worse = losses - losses[losses.mean(1).argmin()]
    close = worse.mean(1) <= _CLEARLY * worse.std(1) / len(rows.labels) ** 0.5
    return _fitted(rows, _PENALTIES[close.argmax()])


def _fitted(rows: _Rows, penalty: float) -> _Head:
    shape = rows.features.shape[1], rows.logits.shape[1]
    weights, truth = rows.weights[:, None], np.eye(shape[1])[rows.labels]
    offsets = rows.offsets + rows.log_shares

    def head(point: np.ndarray) -> _Head:
        return _Head(float(np.exp(point[0])), point[1:].reshape(shape))

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        log_probs = head(point).log_probs(rows, offsets)
        pull = np.r_[_SCALE_PENALTY * point[0], penalty * point[1:]]
        error = weights * (np.exp(log_probs) - truth)
        gradient = np.r_[np.exp(point[0]) * (error * rows.logits).sum(), (rows.features.T @ error).ravel()]
        return point @ pull / 2 - (weights * truth * log_probs).sum(), gradient + pull

    return head(minimize(loss, np.zeros(1 + shape[0] * shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x)
