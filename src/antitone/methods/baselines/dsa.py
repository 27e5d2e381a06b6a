"""`dsa`: dual sentiment analysis (Xia, Xu, Zong, Li, Qi and Li 2015).

Departures from the paper: any encoder stands in for its linear models over bags of words; every text is
reversed, with no selection; the blend's weight and the margin come from dev; and the scale is mirrored.
"""

from itertools import product

import numpy as np

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.baselines.dsa_predictor import BlendPredictor, blend, reverse_by_rule
from antitone.networks.predictor import Calibration
from antitone.training.calibration import calibrate
from antitone.training.run import Run

_MARGINS = (1.0, 0.3, 0.2, 0.1, 0.05, 0.0)  # of equals on dev, the first
_WEIGHTS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)


def fit(train: Examples, dev: Examples, run: Run) -> BlendPredictor:
    original = plain.fit(train, dev, run)
    dual = plain.fit_with(train, rewrites(train, run), True, dev, run, "dual")
    predictor = BlendPredictor(original, dual, run.candidates, 0.5, 0.0, Calibration())
    with run.precision():
        readings = original.decide(dev.texts).log_probs, *predictor.both_sides(dev.texts)[:2]
    tried = {
        (margin, weight): blend(*readings, weight, margin)[0]
        for margin, weight in product(_MARGINS, _WEIGHTS)
    }
    best = max(tried, key=lambda pair: np.count_nonzero(tried[pair].argmax(1) == dev.labels))
    predictor.margin, predictor.weight = best
    predictor.calibration = calibrate(tried[best], dev.labels, dev.weights, with_bias=False)[0]
    return predictor


def rewrites(train: Examples, run: Run) -> dict[int, str]:
    return {row: reverse_by_rule(text, run.candidates) for row, text in enumerate(train.texts)}
