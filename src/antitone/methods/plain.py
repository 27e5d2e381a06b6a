"""`plain`: one classifier, trained on the texts as they are and calibrated on dev."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.inference.folder import load_model
from antitone.inference.predictors import SinglePredictor
from antitone.nn.classifier import Classifier
from antitone.training import loop
from antitone.training.balance import BalancedLoss
from antitone.training.batching import Batches
from antitone.training.calibration import calibrated, dev_figures
from antitone.training.run import Run
from antitone.training.supervised import Supervisor


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    config = run.config
    if config.start_from:
        classifier = _reopen(Path(config.start_from), train, run)
    else:
        with run.seeded("classifier"):
            words = list(run.candidates.counts)
            classifier = Classifier.create(config, len(train.scale.names), words).to(run.device)
        teach("classifier", classifier, train.texts, BalancedLoss(train.labels, run), dev, config.epochs, run)
    return calibrated(classifier, dev, run)[0]


def teach(
    phase: str,
    classifier: Classifier,
    texts: Sequence[str],
    loss: BalancedLoss,
    dev: Examples,
    epochs: int,
    run: Run,
    bundles: Sequence[Sequence[int]] | None = None,
) -> None:
    """The rows of each of `bundles` share a batch."""
    tokens, dev_tokens = classifier.tokenizer.encode(texts), classifier.tokenizer.encode(dev.texts)
    bundles = bundles or [[row] for row in range(len(texts))]
    size = max(1, round(run.config.batch_size * len(bundles) / len(texts)))
    batches = Batches(np.array([len(tokens[rows[0]]) for rows in bundles]), size, run.config.min_batches)
    supervisor = Supervisor(classifier, loss, batches, epochs, run)

    def step(picked: np.ndarray) -> loop.Figures:
        rows = np.concatenate([bundles[index] for index in picked])
        return {"loss": supervisor.learn(rows, [tokens[row] for row in rows])}

    def validate() -> loop.Figures:
        with run.precision():
            return dev_figures(classifier.score(dev_tokens).numpy(), dev.labels)

    loop.train(loop.Phase(phase, epochs, batches, [supervisor.learner], step, validate), run)


def _reopen(path: Path, train: Examples, run: Run) -> Classifier:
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
    return model.predictor.classifier.for_training(run.config)
