"""Test whether a cue still predicts praise or blame once the witness has had its say."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit

from antitone.shortcuts.witness import Witness

_FEWEST, _SHARE, _MOST = 500, 1 / 3, 6_000  # of the texts, which the witness reads
_FURTHER = 1.5  # times that sample, with the texts of rare cues
_FLOOR = 0.15  # added to each text's surprise, so that no sampled text stands for very many
_PENALTY = 0.1  # on the square of a cue's coefficient
_CREDIBLE = 0.45  # the least correlation of the witness with the labels


def logistic(features: np.ndarray, praised: np.ndarray, weights: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The coefficients of a ridge regression whose log-odds have a `fixed` part."""
    from scipy.optimize import minimize

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        odds = fixed + features @ point
        total = weights @ (np.logaddexp(0, odds) - praised * odds) + _PENALTY * point @ point / 2
        return total, features.T @ (weights * (expit(odds) - praised)) + _PENALTY * point

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def excess(
    cue: np.ndarray, praised: np.ndarray, expected: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    """A score test of more praise with the cue than `expected`: its z, and roughly its log-odds."""
    spread = weights * expected * (1 - expected)
    own = cue - np.average(cue, weights=spread + 1e-12)
    score = (weights * (praised - expected)) @ own
    return score / np.sqrt((weights * spread) @ own**2 + 1), score / (spread @ own**2 + 1)


class Testimony:
    """What the witness makes of a sample of texts that praise or blame.

    A text is likelier to be drawn the more its label surprises, since the exceptions to a confound say most
    about it. Weights undo that (after Fithian and Hastie 2014).
    """

    def __init__(
        self, witness: Witness, texts: Sequence[str], praised: np.ndarray, known: np.ndarray, odds: np.ndarray
    ) -> None:
        """`known` is the log-odds already set aside for each text, and `odds` those that its topic gives."""
        surprise, wanted = (
            _FLOOR + np.abs(praised - expit(odds)),
            np.clip(_SHARE * len(texts), _FEWEST, _MOST),
        )
        chances = surprise
        for _ in range(20):
            chances = np.minimum(1, chances * wanted / chances.sum())
        self.rows = np.flatnonzero(np.random.default_rng(0).random(len(texts)) < chances)
        self._witness, self._texts, self._weights = witness, texts, 1 / chances[self.rows]
        self._all_praised, self._all_known, self._leans = praised, known, np.full(len(texts), np.nan)
        self._praised, self._known = praised[self.rows], known[self.rows]

    def _heard(self, rows: np.ndarray) -> np.ndarray:
        """[rows, the witness's lean and a constant]. It reads a text once, and only when asked."""
        new = rows[np.isnan(self._leans[rows])]
        self._leans[new] = self._witness.leans([self._texts[row] for row in new])
        return np.column_stack([self._leans[rows], np.ones(len(rows))])

    @cached_property
    def _said(self) -> np.ndarray:
        return self._heard(self.rows)

    @cached_property
    def _trust(self) -> np.ndarray:
        return logistic(self._said, self._praised, self._weights, self._known)

    @cached_property
    def _expected(self) -> np.ndarray:
        return expit(self._known + self._said @ self._trust)

    @cached_property
    def credible(self) -> bool:
        """Whether the witness can read these labels. If not, what it leaves over may be sentiment."""
        moments = np.cov(self._said[:, 0], self._praised, aweights=self._weights)
        return bool(moments[0, 1] > _CREDIBLE * np.sqrt(moments[0, 0] * moments[1, 1]))

    def excess(self, cue: np.ndarray) -> tuple[float, float]:
        """Beyond the witness. `cue` has a value for every text."""
        return excess(cue[self.rows], self._praised, self._expected, self._weights)

    def has_time(self) -> bool:
        """To read beyond the sample."""
        return bool(np.isfinite(self._leans).sum() < _FURTHER * len(self.rows))

    def rare_excess(self, rows: np.ndarray) -> tuple[float, float]:
        """As `excess`, from a further reading of all the few texts that have a cue."""
        expected = expit(self._all_known[rows] + self._heard(rows) @ self._trust)
        score, spread = (self._all_praised[rows] - expected).sum(), expected @ (1 - expected) + 1
        return score / np.sqrt(spread), score / spread

    def coefficients(self, cues: np.ndarray) -> np.ndarray:
        """The log-odds of praise that each of `cues` [texts, cues] adds to the witness's."""
        features = np.column_stack([cues[self.rows], self._said])
        return logistic(features, self._praised, self._weights, self._known)[: cues.shape[1]]
