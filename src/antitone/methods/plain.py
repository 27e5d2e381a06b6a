"""`plain`: one classifier, trained on the texts as they are and calibrated on dev."""

import numpy as np

from antitone.data.examples import Examples
from antitone.inference.predictors import SinglePredictor
from antitone.nn.classifier import Classifier
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.run import Run
from antitone.training.supervised import Supervisor


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    config = run.config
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
