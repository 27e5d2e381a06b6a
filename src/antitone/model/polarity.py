"""One signed number for a prediction, on a scale of any length."""

import numpy as np


def polarity(log_probs: np.ndarray, places: np.ndarray | None = None) -> np.ndarray:
    """The logit of the expected place on the scale, from 0 to 1: with two classes, the log-odds.

    `places` is a `LabelScale`'s. Without it, the classes are evenly spaced.
    """
    places = np.linspace(0, 1, log_probs.shape[1]) if places is None else places
    with np.errstate(divide="ignore"):
        high, low = log_probs + np.log(places), log_probs + np.log1p(-places)
    return np.logaddexp.reduce(high, axis=1) - np.logaddexp.reduce(low, axis=1)
