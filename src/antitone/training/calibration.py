"""Fit a temperature, and a bias for each class, on the dev set."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from antitone.data.examples import Examples
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.predictor import Calibration
from antitone.training.run import Run

_FIRMLY = 25.0


def relative(weights: np.ndarray | None, rows: int) -> np.ndarray:
    """Rows' weights with a mean of 1, so that their unit changes nothing."""
    return np.ones(rows) if weights is None else weights / weights.mean()


def calibrate(
    logits: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None = None,
    with_bias: bool = True,
    offsets: np.ndarray | None = None,
    usual: np.ndarray | None = None,
) -> tuple[Calibration, float]:
    """The likeliest calibration, and the loss for each text that is left.

    The log of the scale and each bias have a standard normal prior, which counts in the loss. It keeps a
    dev set that is tiny, or has no mistakes, from making the model certain or from erasing a rare class.
    The `offsets` count as in training, or dev would favour the model that leans most on a confound.
    They leave few texts to tell the biases from, so those can be held firmly to the `usual` ones.
    """
    logits, truth = logits.astype(np.float64), np.eye(logits.shape[1])[labels]
    weight = relative(weights, len(labels))[:, None]  # or the biases would undo the training rows' weights
    start = np.r_[0, np.zeros(logits.shape[1]) if usual is None else usual]
    firmness = np.r_[1, np.full(logits.shape[1], 1 if usual is None else _FIRMLY)]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = np.exp(point[0]) * logits
        log_probs = log_softmax(scaled + point[1:] + (0 if offsets is None else offsets), axis=1)
        error = weight * (np.exp(log_probs) - truth)
        pull = firmness * (point - start)
        gradient = np.array([(error * scaled).sum(), *error.sum(0) * with_bias]) + pull
        total = pull @ (point - start) / 2 - (weight * log_probs * truth).sum()
        return total / len(labels), gradient / len(labels)

    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-10, 10)] * len(start))
    return Calibration(float(np.exp(fitted.x[0])), fitted.x[1:].tolist()), float(fitted.fun)


def calibrated(
    classifier: Classifier, dev: Examples, run: Run, usual: np.ndarray | None = None
) -> SinglePredictor:
    with run.precision():
        logits = classifier.logits(classifier.tokenizer.encode(dev.texts))
    return SinglePredictor(
        classifier, calibrate(logits, dev.labels, dev.weights, True, dev.offsets, usual)[0]
    )


def dev_figures(
    logits: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, offsets: np.ndarray | None = None
) -> dict[str, float]:
    """Calibrated loss picks the checkpoint: steadier than accuracy, and blind to overconfidence."""
    calibration, loss = calibrate(logits, labels, weights, offsets=offsets)
    return {"dev_loss": loss, "dev_accuracy": (calibration.log_probs(logits).argmax(1) == labels).mean()}
