"""`word-sentiment`: Ji (2019), "Word Sentiment Network", in its supervised and its policy-gradient form.

Departures from the paper: the encoder is fine-tuned first, and then reads each word by itself, so that a
word's score cannot collapse to its sentence's; two small LSTMs bring in the words before and after it.
docs/word-sentiment.md gives the reasons.
"""

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.inference.predictors import Calibration, WordwisePredictor
from antitone.methods import plain
from antitone.nn.classifier import Classifier
from antitone.nn.probe import Probe
from antitone.nn.word_scorer import Codes, WordScorer
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.learner import Learner
from antitone.training.run import Run
from antitone.training.word_losses import WordLosses

_BATCH_SIZE = 64


def fit(train: Examples, dev: Examples, run: Run) -> WordwisePredictor:
    config, reader = run.config, plain.fit(train, dev, run)
    with run.seeded("word scorer"):
        scorer = WordScorer(
            Classifier.of(reader.classifier).encoder.width,
            config.policy_size,
            len(train.scale.names),
            config.word_steering,
        )
    predictor = WordwisePredictor(reader, scorer.to(run.device), Calibration())
    run.display.say("Reading each word with the encoder")
    with run.precision():
        encoded, held_out = predictor.encode(train.texts), predictor.encode(dev.texts)
    codes = Codes(*scorer.tensors(encoded.codes))
    with torch.no_grad():
        assert isinstance(scorer.policy.embedding, Probe)
        scorer.policy.embedding.fit_scale(codes.features)
        scorer.neutral.copy_(codes.polarities[np.concatenate([[0], *encoded.passages.words])].median())

    batches = Batches(encoded.passages.lengths, _BATCH_SIZE, config.min_batches)
    learner = Learner(scorer, config.word_learning_rate, averaging_steps=len(batches))
    losses = WordLosses(scorer, encoded, train.labels, learner, run)
    step = losses.supervised if config.word_training == "supervised" else losses.policy_gradient

    def validate() -> loop.Figures:
        return dev_figures(scorer.read(held_out)[0], dev.labels)

    loop.train(loop.Phase("words", config.word_epochs, batches, [learner], step, validate), run)
    predictor.calibration, _ = calibrate(scorer.read(held_out)[0], dev.labels)
    return predictor
