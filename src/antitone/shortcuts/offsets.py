"""What a cue says about each class, as logits: the log of how much commoner it makes the class."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, log_expit, logit

from antitone.data.examples import Examples

_STRENGTHS = (1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)  # texts' worth of belief that a group is like the rest


def group_offsets(examples: Examples, others: Sequence[str] = ()) -> np.ndarray:
    """[rows and then `others`, classes], from each row's value of the confounder.

    The shares are smoothed as far as best predicts each row from the rest, so small groups say little.
    """
    names, groups = np.unique([*(examples.confounder or ()), *others], return_inverse=True)
    own, labels = groups[: len(examples)], examples.labels
    counts = np.zeros((len(names), len(examples.scale.names)))
    np.add.at(
        counts, (own, labels), 1 if examples.weights is None else examples.weights / examples.weights.mean()
    )
    prior, sizes = (counts.sum(0) + 0.5) / (counts.sum(0) + 0.5).sum(), counts.sum(1)

    def likelihood(strength: float) -> float:
        like, rest = (counts[own, labels] - 1).clip(0), (sizes[own] - 1).clip(0)
        return np.log((like + strength * prior[labels]) / (rest + strength)).sum()

    strength = max(reversed(_STRENGTHS), key=likelihood)
    return np.log((counts / prior + strength) / (sizes[:, None] + strength))[groups]


def centred(odds: np.ndarray, praised: float) -> np.ndarray:
    """Log-odds of praise, shifted so that 0 stands for the share `praised` of all the texts."""
    from scipy.optimize import brentq

    return odds + brentq(lambda shift: expit(logit(praised) + odds + shift).mean() - praised, -50, 50)


def side_offsets(odds: np.ndarray, praised: float, sides: np.ndarray) -> np.ndarray:
    """[texts, classes], from `centred` log-odds. They say nothing of the middle class, or of degree."""
    usual = logit(praised)
    return log_expit(sides * (usual + odds[:, None])) - log_expit(sides * usual)
