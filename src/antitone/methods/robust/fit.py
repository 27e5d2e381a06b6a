"""`robust`: neutralise the data's shortcuts, then learn from checked counterfactual pairs.

The shortcuts go first, since a model that leans on one rejects the very pairs that would cure it.
docs/guides/robust.md describes each step.
"""

import numpy as np

from antitone.data.examples import Examples, members
from antitone.methods import plain
from antitone.methods.rcda.fit import join, tune_tau
from antitone.methods.robust.pairs import counterfactuals
from antitone.methods.robust.predictor import MirrorPredictor
from antitone.methods.robust.stepping_back import step_back, trainable_weights
from antitone.model.model import Model, Neutralised
from antitone.networks.classifier import SinglePredictor
from antitone.networks.predictor import Calibration
from antitone.shortcuts.naming import public_names
from antitone.shortcuts.suspects import Suspect, describe_terms, find_suspects, table_explains
from antitone.shortcuts.thinning import thin
from antitone.training.calibration import calibrate
from antitone.training.losses import PairLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer

_SIGNIFICANT = 2.5  # the z of a sign test; more than the usual 2, since tau is picked on the same texts


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor | MirrorPredictor:
    readable = run.english and table_explains(train)
    if not readable:
        run.display.say(
            "English words of sentiment do not explain these labels, or the texts are too few to tell. So "
            "robust neutralises only the terms that you name, and makes no pairs."
        )
    shortcuts = _shortcuts(train, run, discover=readable)
    terms = [each.term for each in shortcuts]
    run.neutralised = [
        Neutralised(name, train.scale.names[each.label], sum(each.counts))
        for name, each in zip(public_names(terms, train.texts, run.words), shortcuts, strict=True)
    ]
    with run.seeded("thinning") as random:  # dev too, or it would choose the epoch that leans most
        train, dev = thin(train, terms, random), thin(dev, terms, random)
    predictor = plain.fit(train, dev, run)
    sides = train.scale.sides
    if not readable or not sides[0] < 0 < sides[-1]:  # a rewrite needs a class on the other side
        return predictor
    if run.config.pair_epochs:
        predictor = _learn_pairs(train, dev, predictor, run)
    # Dual prediction reads the classes in reverse, which gives their opposites only on a symmetric scale.
    return _dual_if_it_pays(predictor, dev, run) if (sides == -sides[::-1]).all() else predictor


def _shortcuts(train: Examples, run: Run, discover: bool) -> list[Suspect]:
    config = run.config
    named = describe_terms(train, config.shortcuts)
    for term in sorted(set(config.shortcuts) - {each.term for each in named}):
        run.display.say(f"The shortcut {term!r} is in no training text.")
    if not discover:
        return named
    spared = [*config.exempt, *config.shortcuts]
    return named + find_suspects(
        train, run.candidates, config.shortcut_threshold, config.most_shortcuts, spared
    )


def _learn_pairs(train: Examples, dev: Examples, checker: SinglePredictor, run: Run) -> SinglePredictor:
    config, given, sides = run.config, train.pairs(), train.scale.sides[train.labels]
    unpaired = np.setdiff1d(np.flatnonzero(sides), np.array([row for rows in given for row in rows], int))
    with run.seeded("sources") as random:
        sources = random.permutation(unpaired)[: config.most_pairs].tolist()
    model = Model(checker, train.scale, run.candidates, {}, precision=config.precision)
    made = counterfactuals(train, sources, model, run)
    run.display.say(
        f"{len(made):,} of {len(sources):,} texts got a checked counterfactual"
        + (f", beside the data's own {len(given):,} pairs" if given else "")
    )
    if not made and not given:
        return checker
    owners = np.arange(len(train))
    for rows in given:
        owners[rows] = rows[0]
    loss = PairLoss(train.labels, -sides[list(made)], train.scale.sides, run, train.weights_with(made))
    classifier, texts = checker.classifier, [*train.texts, *made.values()]
    start = trainable_weights(classifier)
    ClassifierTrainer(
        "pairs", classifier, texts, loss, dev, config.pair_epochs, run, members([*owners, *made])
    ).train()
    return step_back(classifier, start, dev, run)


def _dual_if_it_pays(single: SinglePredictor, dev: Examples, run: Run) -> SinglePredictor | MirrorPredictor:
    """RCDA's Eq. 9 with one classifier on both sides, where it mends clearly more of dev than it spoils."""
    dual = MirrorPredictor(single, 1.0, Calibration())
    with run.precision():
        first, (second, _) = single.decide(dev.texts).log_probs, dual.other_side(dev.texts)
    dual.tau = tune_tau(first, second, dev.labels)
    joined = join(first, second, dual.tau)
    changes = (joined.argmax(1) == dev.labels).astype(int) - (first.argmax(1) == dev.labels)
    if changes.sum() <= _SIGNIFICANT * np.sqrt(np.abs(changes).sum()):
        return single
    run.display.say(
        f"Dual prediction mends {changes.sum()} more dev texts than it spoils, so the model uses it."
    )
    dual.calibration = calibrate(joined, dev.labels, dev.weights, with_bias=False)[0]
    return dual
