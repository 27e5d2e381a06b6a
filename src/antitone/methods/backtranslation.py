"""`backtranslation`: add each text's round trip through another language (Sennrich, Haddow and Birch 2016).

Departures from the paper, which is about translation itself: both ends of the trip are English, as in RCDA's
comparison, and decoding is greedy.
"""

from antitone.data.examples import Examples
from antitone.inference.predictors import SinglePredictor
from antitone.methods import plain
from antitone.training.round_trip import round_trips
from antitone.training.run import Run


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    return plain.fit_with(train, dict(enumerate(round_trips(train.texts, run))), False, dev, run)
