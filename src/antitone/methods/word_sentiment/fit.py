"""`word-sentiment`: Ji (2019), "Word Sentiment Network", in its supervised and its policy-gradient form.

Departures from the paper: the encoder is fine-tuned first, and then reads each word by itself, so that a
word's score cannot collapse to its sentence's; two small LSTMs bring in the words before and after it.
docs/papers/word-sentiment.md gives the reasons.
"""

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.word_sentiment.losses import WordLosses
from antitone.methods.word_sentiment.module import Codes, WordScorerModule
from antitone.methods.word_sentiment.predictor import WordScorer, WordwisePredictor
from antitone.networks.modules.scaled_linear import ScaledLinear
from antitone.networks.predictor import Calibration
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

_BATCH_SIZE = 64


def fit(train: Examples, dev: Examples, run: Run) -> WordwisePredictor:
    config, original = run.config, plain.fit(train, dev, run)
    with run.seeded("word scorer"):
        shape = original.classifier.module.encoder.width, config.policy_size, len(train.scale.names)
        scorer = WordScorerModule(*shape, config.word_steering).to(run.device)
    predictor = WordwisePredictor(original, WordScorer(scorer), Calibration())
    run.display.say("Reading each word with the encoder")
    with run.precision():
        encoded, held_out = predictor.encode(train.texts), predictor.encode(dev.texts)
    codes = Codes(*scorer.tensors(encoded.codes))
    with torch.no_grad():
        assert isinstance(scorer.policy.embedding, ScaledLinear)
        scorer.policy.embedding.fit_scale(codes.features)
        scorer.neutral.copy_(codes.polarities[np.concatenate([[0], *encoded.passages.words])].median())

    batches = Batches(encoded.passages.lengths, _BATCH_SIZE, config.min_batches)
    optimiser = Optimiser(scorer, config.word_learning_rate, averaging_steps=len(batches))
    losses = WordLosses(scorer, encoded, train, optimiser, run)
    step = losses.supervised if config.word_training == "supervised" else losses.policy_gradient

    def validate() -> loop.Figures:
        return dev_figures(predictor.scorer.read(held_out)[0], dev.labels, dev.weights)

    loop.train(loop.Phase("words", config.word_epochs, batches, [optimiser], step, validate), run)
    predictor.calibration, _ = calibrate(predictor.scorer.read(held_out)[0], dev.labels, dev.weights)
    return predictor
