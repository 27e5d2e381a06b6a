"""`plain`: one classifier, trained on the texts as they are and calibrated on dev."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.methods.carrying_on import carried_on
from antitone.model.folder import load_model
from antitone.model.sharing import shortened
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.modules.classifier import new_classifier
from antitone.text.privacy import shared_words
from antitone.training import distributed
from antitone.training.calibration import calibrated
from antitone.training.losses import BalancedLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    if run.config.start_from:
        return calibrated(_reopen(Path(run.config.start_from), train, run), dev, run)
    return fit_with(train, {}, False, dev, run)


def fit_with(
    train: Examples,
    made: Mapping[int, str],
    reverse: bool,
    dev: Examples,
    run: Run,
    phase: str = "classifier",
) -> SinglePredictor:
    """Also learn from the rewrites `made` of some rows, with those rows' labels or their `reverse`."""
    made = {row: text for row, text in distributed.agreed(made).items() if text != train.texts[row]}
    theirs = train.labels[list(made)]
    labels = np.concatenate([train.labels, len(train.scale.names) - 1 - theirs if reverse else theirs])
    texts, words = [*train.texts, *made.values()], run.words
    if made:  # a text and its rewrite are one source
        sources = train.sources()
        words = shared_words(texts, sources + [sources[row] for row in made], run.config.min_texts)
    classifier = create(list(words), train, run, phase)
    loss = BalancedLoss(labels, run, train.weights_with(made))
    ClassifierTrainer(phase, classifier, texts, loss, dev, run.config.epochs, run).train()
    return calibrated(classifier, dev, run)


def create(words: Sequence[str], train: Examples, run: Run, phase: str = "classifier") -> Classifier:
    with run.seeded(phase):
        if run.open_start:
            classifier = carried_on(run.open_start(), train.scale, words, run.config)
        else:
            classifier = new_classifier(run.config, len(train.scale.names), words)
    classifier.module.to(run.device)
    return classifier


def _reopen(path: Path, train: Examples, run: Run) -> Classifier:
    """A saved `plain` model in place of the one that `fit` would train."""
    model = load_model(path, str(run.device))
    if not isinstance(model.predictor, SinglePredictor):
        raise InputError(f"start_from takes a plain model, and {path} is {model.settings['method']}.")
    if shortened(model.settings["encoder"]) != shortened(run.config.encoder):
        raise InputError(
            f"{path} has the encoder {model.settings['encoder']!r}. Give that as the encoder too."
        )
    if model.scale.names != train.scale.names:
        raise InputError(
            f"{path} has the labels {', '.join(model.scale.names)}, and these texts have "
            f"{', '.join(train.scale.names)}. Leave out start_from."
        )
    model.predictor.classifier.module.for_training(run.config)
    return model.predictor.classifier
