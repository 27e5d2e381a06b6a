"""`synda`: synonym replacement (Zhang, Zhao and LeCun 2015).

Departures from the paper: the thesaurus is WordNet's two commonest senses, and every step draws afresh.
"""

import numpy as np

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.baselines.resampling import Resampling
from antitone.networks.classifier import SinglePredictor
from antitone.text.choices import NO_OPTION, Choices
from antitone.training.calibration import calibrated
from antitone.training.run import Run

_RANKS = 8  # all later synonyms together would be drawn once in 256 times
_P = _Q = 0.5


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    choices = Choices(train.texts, lambda key: run.candidates.related(key).synonyms[:_RANKS])
    classifier = plain.create(choices.by_frequency(run.words, originals=True), train, run)
    Resampling(classifier, choices, lambda row, random: vary(choices, row, random), train, dev, run).train()
    return calibrated(classifier, dev, run)


def vary(choices: Choices, row: int, random: np.random.Generator) -> np.ndarray:
    """Replace r words, with P(r) ~ p ** r, each by its synonym of rank s, with P(s) ~ q ** s."""

    def geometric(ratio: float, count: int) -> int:
        return int(random.geometric(1 - ratio) - 1) % count  # wrapping round keeps the ratios

    forms = choices.words[row].copy()
    places = np.flatnonzero(choices.options[forms, 0] != NO_OPTION)
    for place in random.permutation(places)[: geometric(_P, len(places) + 1)]:
        options = choices.options[forms[place]]
        forms[place] = options[geometric(_Q, int((options != NO_OPTION).sum()))]
    return forms
