"""`rcda`: Reinforced Counterfactual Data Augmentation (Chen, Xia and Yu, EMNLP 2021), Algorithm 1.

Departures from the paper: the vocabulary, checkpoints and tau come from train and dev alone; each word's
distribution covers only its own candidates; with more than two classes the reward mirrors the scale; and the
antonymous side learns from a fresh sample of each text. The `blend` form goes further, towards dual sentiment
analysis. docs/papers/rcda.md has the reasons.
"""

import numpy as np

from antitone.config import Config
from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.rcda.generator import Generator, offer
from antitone.methods.rcda.module import GeneratorModule
from antitone.methods.rcda.predictor import BlendingPredictor, DualPredictor, blend, defers
from antitone.methods.rcda.reinforcement import Reinforcement
from antitone.methods.rcda.warm_up import warm_up
from antitone.networks.classifier import SinglePredictor
from antitone.networks.predictor import Calibration
from antitone.training import loop
from antitone.training.calibration import calibrate
from antitone.training.run import Run


def fit(train: Examples, dev: Examples, run: Run) -> DualPredictor:
    config, classes = run.config, len(train.scale.names)
    original = plain.fit(train, dev, run)

    blends = config.dual_form == "blend"
    choices = offer(train.texts, run.candidates, config.candidates, reverses=blends)
    offered = choices.by_frequency(run.words, originals=True)
    with run.seeded("generator"):
        size = config.generator_size if config.generator == "policy" else None
        module = GeneratorModule(sorted(offered[: config.vocabulary_size]), config.candidates, size, blends)
        generator = Generator(module.to(run.device), run.candidates)
    words = [*run.words, *offered] if blends else choices.by_frequency(run.words, originals=False)
    classifier = plain.create(list(dict.fromkeys(words)), train, run, "antonymous")
    warm_up(generator, choices, run)
    reinforcement = Reinforcement(generator, original, classifier, choices, train, dev, run)
    loop.train(reinforcement.phase, run)

    logits = reinforcement.antonymous_logits(generator.rewrite(reinforcement.dev_choices))
    antonymous = SinglePredictor(classifier, calibrate(logits, classes - 1 - dev.labels, dev.weights)[0])
    first, second = reinforcement.dev_original, antonymous.calibration.log_probs(logits)[:, ::-1]
    if config.sides == "antonymous":
        alone = original, None, Calibration(), antonymous, generator
        return BlendingPredictor(*alone, 1.0) if blends else DualPredictor(*alone)
    if blends:
        weight, calibration = tune_blend(first, second, dev)
        return BlendingPredictor(original, 1.0, calibration, antonymous, generator, weight)
    tau = _fixed_tau(config, classes)
    if tau is None:
        tau = tune_tau(first, second, dev.labels)
    else:  # the paper's thresholds are for raw confidences
        original.calibration = antonymous.calibration = Calibration()
        first, second = original.decide(dev.texts).log_probs, Calibration().log_probs(logits)[:, ::-1]
    calibration, _ = calibrate(join(first, second, tau), dev.labels, dev.weights, with_bias=False)
    return DualPredictor(original, tau, calibration, antonymous, generator)


def tune_blend(first: np.ndarray, second: np.ndarray, dev: Examples) -> tuple[float, Calibration]:
    """The second side's weight with the lowest calibrated dev loss, and that calibration."""
    fitted = {
        weight: calibrate(blend(first, second, weight), dev.labels, dev.weights)
        for weight in np.linspace(0, 1, 11).tolist()
    }
    best = min(fitted, key=lambda weight: fitted[weight][1])
    return best, fitted[best][0]


def join(first: np.ndarray, second: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 9 over two sides' log-probabilities."""
    return np.where(defers(first, second, tau)[:, None], second, first)


def tune_tau(first: np.ndarray, second: np.ndarray, labels: np.ndarray) -> float:
    """The threshold with the best dev accuracy; of equals, the lowest, which needs the fewest rewrites."""
    taus = np.linspace(0, 1, 51)
    return float(taus[np.argmax([(join(first, second, tau).argmax(1) == labels).sum() for tau in taus])])


def _fixed_tau(config: Config, classes: int) -> float | None:
    if config.tau is not None or config.preset != "paper":
        return config.tau
    published = {2: 0.52, 5: 0.22} if config.pretrained else {2: 0.8, 5: 0.4}
    return published.get(classes)
