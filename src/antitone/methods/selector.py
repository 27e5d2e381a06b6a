"""`selector-vpg`, `selector-ac` and `selector-ppo`: Ji (2019), "Policy + Classification Network".

Departures from the paper: the policy keeps a share of words that the user sets, where the paper has no cost
for keeping them; it reads both ways; and its warm-up also teaches it to select. docs/selectors.md gives the
reasons.
"""

from pathlib import Path

from antitone.config import DEFAULT_ENCODER, Config
from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.inference.predictors import SelectivePredictor, SinglePredictor
from antitone.methods import plain
from antitone.nn.classifier import Classifier
from antitone.nn.embeddings import Embeddings
from antitone.nn.selector import Selector
from antitone.text.language import looks_foreign
from antitone.training import loop
from antitone.training.calibration import calibrate
from antitone.training.keeping import Corpus, threshold_for
from antitone.training.policy_gradient import Algorithm
from antitone.training.run import Run
from antitone.training.selection import Selection
from antitone.training.selector_warm_up import warm_up_selector


def fit(train: Examples, dev: Examples, run: Run) -> SelectivePredictor:
    config = run.config
    with run.seeded("selector"):  # first, so that a failed download wastes no training
        embeddings = _embeddings(run).to(run.device)
        widths = embeddings.width, embeddings.encoder.width if embeddings.encoder else 0
        selector = Selector(*widths, config.policy_size, len(train.scale.names)).to(run.device)
    classifier = Classifier.of(plain.fit(train, dev, run).classifier)

    corpus, held_out = Corpus(train, embeddings, run), Corpus(dev, embeddings, run)
    warm_up_selector(selector, corpus, held_out, run)
    selector.thrift.fill_(config.thrift)
    selector.shift(
        -threshold_for(selector.margins(corpus.embedded), corpus.passages.lengths, config.keep_share)
    )

    selection = Selection(selector, classifier, corpus, held_out, _algorithm(config), run)
    loop.train(selection.phase("policy", config.policy_epochs, joint=False), run)
    loop.train(selection.phase("joint", config.joint_epochs, joint=True), run)
    calibration, _ = calibrate(selection.read_dev()[0], dev.labels)
    return SelectivePredictor(embeddings, selector, SinglePredictor(classifier, calibration))


def _algorithm(config: Config) -> Algorithm:
    return {
        "selector-vpg": Algorithm("batch"),
        "selector-ac": Algorithm("critic"),
        "selector-ppo": Algorithm("critic", config.ppo_clip, config.ppo_passes),
    }[config.method]


def _embeddings(run: Run) -> Embeddings:
    """The default encoder's embeddings tell more than BERT-base's, but are English, and a download."""
    config, foreign = run.config, looks_foreign(run.candidates.counts)
    own = config.pretrained and (foreign or Path(config.encoder).is_dir())
    if foreign and not (own or config.policy_embeddings):
        run.display.say(
            "These texts do not look English, and the policy's embeddings are. "
            "--set policy_embeddings=NAME takes those of a model for their language."
        )
    try:
        name = config.policy_embeddings or (config.encoder if own else DEFAULT_ENCODER)
        return Embeddings.fetch(name, config.policy_gist)
    except InputError as error:
        raise InputError(
            f"A selector's policy needs the pretrained embeddings that policy_embeddings names. {error}"
        ) from error
