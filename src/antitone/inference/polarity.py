"""One signed number for a prediction, on a scale of any length."""

import numpy as np
from scipy.special import logsumexp


def polarity(log_probs: np.ndarray) -> np.ndarray:
    """The logit of the expected place on the scale, from 0 to 1: with two classes, the log-odds."""
    places = np.linspace(0, 1, log_probs.shape[1])
    return logsumexp(log_probs, axis=1, b=places) - logsumexp(log_probs, axis=1, b=1 - places)
