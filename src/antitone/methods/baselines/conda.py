"""`conda`: contextual augmentation with a label-conditional language model (Kobayashi 2018).

Departures from the paper: the language model is a pretrained masked one, in place of a bidirectional LSTM,
and a word is drawn from its likeliest few, which are worked out once.
"""

from dataclasses import replace

import numpy as np

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.baselines.contextual import Alternatives, alternatives
from antitone.methods.baselines.resampling import Resampling
from antitone.networks.classifier import SinglePredictor
from antitone.text.choices import Choices
from antitone.training.calibration import calibrated
from antitone.training.run import Run


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    config, choices = run.config, Choices(train.texts, lambda _: ())
    # The language model takes no part of the seed, so the runs of a comparison share its work.
    key = train.digest(), config.language_model, config.language_epochs, config.batch_size, config.precision
    if key not in run.shared:
        run.shared[key] = alternatives(choices, train, replace(run, config=replace(config, seed=0)))
    found = run.shared[key]

    def resample(row: int, random: np.random.Generator) -> np.ndarray:
        return vary(choices.words[row], found[row], config.resample_share, random)

    classifier = plain.create(list(run.words), train, run)
    Resampling(classifier, choices, resample, train, dev, run).train()
    return calibrated(classifier, dev, run)


def vary(forms: np.ndarray, others: Alternatives, share: float, random: np.random.Generator) -> np.ndarray:
    """Draw a `share` of the words again, from p(word | label, the rest of the text)."""
    places, forms = np.flatnonzero(random.random(len(forms)) < share), forms.copy()
    noisy = others.logits[places] + random.gumbel(size=others.logits[places].shape)
    forms[places] = others.forms[places, noisy.argmax(1)]
    return forms
