"""`word-sentiment`: Ji (2019), "Word Sentiment Network", in its supervised and its policy-gradient form.

By default the encoder is fine-tuned first, and then reads each word by itself, so that a word's score cannot
collapse to its sentence's; two small LSTMs bring in the words before and after it. Under `--preset paper` the
encoder itself reads the sentence in both orders. docs/papers/word-sentiment.md compares the two.
"""

from collections.abc import Callable, Iterator

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.word_sentiment.losses import WordLosses
from antitone.methods.word_sentiment.module import Codes, WordReadings, WordScorerModule
from antitone.methods.word_sentiment.ordered import OrderedPredictor, OrderedScorer, form_tokens
from antitone.methods.word_sentiment.ordered_module import OrderedScorerModule
from antitone.methods.word_sentiment.predictor import WordScorer, WordwisePredictor
from antitone.networks.batches import by_length
from antitone.networks.classifier import SinglePredictor
from antitone.networks.modules.scaled_linear import ScaledLinear
from antitone.networks.modules.word_batch import WordBatch, word_batches
from antitone.networks.predictor import Calibration
from antitone.networks.word_grid import WordGrid
from antitone.text.passages import Passages
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run
from antitone.training.supervised import optimiser_for

_BATCH_SIZE, _DROPOUT = 64, 0.5


def fit(train: Examples, dev: Examples, run: Run) -> WordwisePredictor | OrderedPredictor:
    recipe = _in_both_orders if run.config.word_reading == "sentence" else _word_by_word
    return recipe(plain.fit(train, dev, run), train, dev, run)


def _word_by_word(original: SinglePredictor, train: Examples, dev: Examples, run: Run) -> WordwisePredictor:
    config = run.config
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

    def read(rows: np.ndarray) -> Iterator[tuple[WordBatch, WordReadings]]:
        for batch in word_batches(encoded.passages, run.device, rows):
            yield batch, scorer(batch, codes, _DROPOUT)

    losses = WordLosses(read, scorer.class_logits, train, optimiser, run)
    predictor.calibration = _train(losses, batches, lambda: predictor.scorer.read(held_out)[0], dev, run)
    return predictor


def _in_both_orders(original: SinglePredictor, train: Examples, dev: Examples, run: Run) -> OrderedPredictor:
    config, classifier = run.config, original.classifier
    with run.seeded("word scorer"):
        module = OrderedScorerModule(classifier.module.encoder, classifier.classes).for_training(config)
    module.head = classifier.module.head
    scorer = OrderedScorer(module, classifier.tokenizer)
    passages, held_out = Passages(train.texts), Passages(dev.texts)
    tokens = form_tokens(passages, scorer.tokenizer)

    def read(rows: np.ndarray) -> Iterator[tuple[WordBatch, WordReadings]]:
        for piece in by_length(2 * passages.lengths[rows] + 1, module.training_tokens):
            batch = WordBatch(WordGrid(passages, rows[piece]), run.device)
            laid = scorer.lay_out([passages.words[row] for row in batch.rows], tokens, training=True)
            with run.precision():
                readings = module.train().readings(batch, laid)
            yield batch, readings

    def dev_logits() -> np.ndarray:
        with run.precision():
            return scorer.read(held_out)[0]

    batches = Batches(passages.lengths, config.batch_size, config.min_batches)
    optimiser = optimiser_for(scorer, batches, _epochs(run), config)
    losses = WordLosses(read, module.class_logits, train, optimiser, run)
    return OrderedPredictor(scorer, _train(losses, batches, dev_logits, dev, run))


def _epochs(run: Run) -> int:
    """An epoch that trains the encoder costs twice one of `plain`, so it gets no more of them."""
    config = run.config
    return min(config.word_epochs, config.epochs) if config.word_reading == "sentence" else config.word_epochs


def _train(
    losses: WordLosses, batches: Batches, dev_logits: Callable[[], np.ndarray], dev: Examples, run: Run
) -> Calibration:
    step = losses.supervised if run.config.word_training == "supervised" else losses.policy_gradient

    def validate() -> loop.Figures:
        return dev_figures(dev_logits(), dev.labels, dev.weights)

    loop.train(loop.Phase("words", _epochs(run), batches, [losses.optimiser], step, validate), run)
    return calibrate(dev_logits(), dev.labels, dev.weights)[0]
