"""`plain`: one classifier, trained on the texts as they are and calibrated on dev."""

from pathlib import Path

import numpy as np

from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.inference.folder import load_model
from antitone.inference.predictors import SinglePredictor
from antitone.nn.classifier import Classifier
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.run import Run
from antitone.training.supervised import Supervisor


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    config = run.config
    if config.start_from:
        return _reopen(Path(config.start_from), train, dev, run)
    with run.seeded("classifier"):
        classifier = Classifier.create(config, len(train.scale.names), list(run.candidates.counts)).to(
            run.device
        )
    tokens, dev_tokens = classifier.tokenizer.encode(train.texts), classifier.tokenizer.encode(dev.texts)
    batches = Batches(np.array([len(row) for row in tokens]), config.batch_size, config.min_batches)
    supervisor = Supervisor(classifier, train.labels, batches, config.epochs, run)

    def step(rows: np.ndarray) -> loop.Figures:
        return {"loss": supervisor.learn(rows, [tokens[row] for row in rows])}

    def dev_logits() -> np.ndarray:
        with run.precision():
            return classifier.score(dev_tokens).numpy()

    def validate() -> loop.Figures:
        return dev_figures(dev_logits(), dev.labels)

    loop.train(loop.Phase("classifier", config.epochs, batches, [supervisor.learner], step, validate), run)
    return SinglePredictor(classifier, calibrate(dev_logits(), dev.labels)[0])


def _reopen(path: Path, train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    """A saved `plain` model in place of the one that `fit` would train."""
    model = load_model(path, str(run.device))
    if not isinstance(model.predictor, SinglePredictor):
        raise InputError(f"start_from takes a plain model, and {path} is {model.settings['method']}.")
    if model.settings["encoder"] != run.config.encoder:
        raise InputError(
            f"{path} has the encoder {model.settings['encoder']!r}. Give that as the encoder too."
        )
    if model.scale.names != train.scale.names:
        raise InputError(
            f"{path} has the labels {', '.join(model.scale.names)}, and these texts have "
            f"{', '.join(train.scale.names)}. Leave out start_from."
        )
    classifier = model.predictor.classifier.for_training(run.config)
    with run.precision():
        logits = classifier.score(classifier.tokenizer.encode(dev.texts)).numpy()
    return SinglePredictor(classifier, calibrate(logits, dev.labels)[0])
