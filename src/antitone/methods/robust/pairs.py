"""An optional second phase, on the training texts and `augment`'s checked rewrites of them."""

from dataclasses import replace

import numpy as np

from antitone.data.examples import Examples, members
from antitone.model.model import Model
from antitone.networks.classifier import SinglePredictor
from antitone.rewriting.augmentation import augment
from antitone.training import distributed
from antitone.training.losses import PairLoss
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer


def learn_rewrites(
    checker: SinglePredictor, train: Examples, dev: Examples, owners: np.ndarray, run: Run
) -> None:
    """Rows with one of `owners` are the user's own pair, and get no rewrite."""
    config, sides = run.config, train.scale.sides[train.labels]
    if not (run.english and sides.min() < 0 < sides.max()):
        return
    with run.seeded("sources") as random:
        alone = np.flatnonzero((sides != 0) & (np.bincount(owners)[owners] == 1))
        sources = random.permutation(alone)[: config.most_pairs].tolist()
    model = Model(checker, train.scale, run.candidates, {}, precision=config.precision)
    families = augment(model, train.take(sources)) if sources else ()
    made = {row: versions[1].text for row, versions in zip(sources, families, strict=True) if versions[1:]}
    made = distributed.agreed(made)
    run.display.say(f"{len(made):,} of {len(sources):,} texts got a checked counterfactual")
    if not made:
        return
    if train.offsets is not None:  # a pair is balanced already
        train = replace(train, offsets=train.offsets * ~np.isin(np.arange(len(train)), list(made))[:, None])
    weights, texts = train.weights_with(made), [*train.texts, *made.values()]
    loss = PairLoss(train.labels, -sides[list(made)], train.scale.sides, run, weights, train.offsets)
    bundles = members([*owners, *made])
    ClassifierTrainer("pairs", checker.classifier, texts, loss, dev, config.pair_epochs, run, bundles).train()
