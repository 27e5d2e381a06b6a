"""`selector-vpg`, `selector-ac` and `selector-ppo`: Ji (2019), "Policy + Classification Network".

Departures from the paper: the policy keeps a share of words that the user sets, where the paper has no cost
for keeping them; it reads both ways; and its warm-up also teaches it to select. `--preset paper` undoes
these, and docs/papers/selectors.md gives the reasons.
"""

from copy import deepcopy
from pathlib import Path

from antitone.config import Config
from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.methods import plain
from antitone.methods.selector.embeddings import Embeddings
from antitone.methods.selector.embeddings_module import fetch_embeddings
from antitone.methods.selector.forward_module import ForwardSelectorModule
from antitone.methods.selector.module import SelectorModule
from antitone.methods.selector.predictor import ForwardSelector, SelectivePredictor, Selector
from antitone.methods.selector.reinforcement import Selection
from antitone.methods.selector.sampling import EmbeddedExamples, set_threshold
from antitone.methods.selector.warm_up import warm_up_selector
from antitone.networks.classifier import SinglePredictor
from antitone.setting import RAW_ENCODER
from antitone.training import loop
from antitone.training.calibration import calibrate
from antitone.training.policy_gradient import Algorithm
from antitone.training.run import Run


def fit(train: Examples, dev: Examples, run: Run) -> SelectivePredictor:
    config = run.config
    with run.seeded("selector"):  # first, so that a failed download wastes no training
        embeddings = _embeddings(run)
        selector = _selector(embeddings, len(train.scale.names), run)
    module, classifier = selector.module, plain.fit(train, dev, run).classifier

    examples, held_out = EmbeddedExamples(train, embeddings, run), EmbeddedExamples(dev, embeddings, run)
    warm_up_selector(selector, examples, held_out, run)
    if isinstance(module, SelectorModule):
        module.thrift.fill_(config.thrift)
    set_threshold(selector, examples.embedded, config.keep_share)
    module.shift(-float(module.threshold))  # so that sampling starts near the share

    selection = Selection(selector, classifier, examples, held_out, _algorithm(config), run)
    loop.train(selection.phase("policy", config.policy_epochs, joint=False), run)
    loop.train(selection.phase("joint", config.joint_epochs, joint=True), run)
    calibration, _ = calibrate(selection.read_dev()[0], dev.labels, dev.weights)
    return SelectivePredictor(embeddings, selector, SinglePredictor(classifier, calibration))


def _selector(embeddings: Embeddings, classes: int, run: Run) -> Selector:
    width, encoder, size = embeddings.module.width, embeddings.module.encoder, run.config.policy_size
    if run.config.policy_reading == "forward":
        return ForwardSelector(ForwardSelectorModule(width, size, classes).to(run.device))
    return Selector(SelectorModule(width, encoder.width if encoder else 0, size, classes).to(run.device))


def _algorithm(config: Config) -> Algorithm:
    return {
        "selector-vpg": Algorithm("batch"),
        "selector-ac": Algorithm("critic"),
        "selector-ppo": Algorithm("critic", config.ppo_clip, config.ppo_passes),
    }[config.method]


def _embeddings(run: Run) -> Embeddings:
    """The default encoder's embeddings tell more than BERT-base's, but are English, and a download."""
    config, foreign = run.config, not run.english
    own = config.pretrained and (foreign or Path(config.encoder).is_dir())
    if foreign and not (own or config.policy_embeddings):
        run.display.say(
            "These texts do not look English, and the policy's embeddings are. "
            "--set policy_embeddings=NAME takes those of a model for their language."
        )
    try:
        source = (
            (deepcopy(run.open_start().classifier) if run.open_start else config.encoder) if own else None
        )
        gist = config.policy_gist and config.policy_reading != "forward"
        return fetch_embeddings(config.policy_embeddings or source or RAW_ENCODER, gist, run.device)
    except InputError as error:
        raise InputError(
            f"A selector's policy needs the pretrained embeddings that policy_embeddings names. {error}"
        ) from error
