"""One signed number for a prediction, on a scale of any length."""

import numpy as np


def polarity(log_probs: np.ndarray) -> np.ndarray:
    """The logit of the expected place on the scale, from 0 to 1: with two classes, the log-odds."""
    places = np.linspace(0, 1, log_probs.shape[1])
    high, low = log_probs[:, 1:] + np.log(places[1:]), log_probs[:, :-1] + np.log1p(-places[:-1])
    return np.logaddexp.reduce(high, axis=1) - np.logaddexp.reduce(low, axis=1)
