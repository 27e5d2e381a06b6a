"""From labelled examples and settings to a model, by whichever recipe the settings name."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from antitone.analysis.metrics import score
from antitone.config import SELECTORS, Config
from antitone.data.examples import Examples
from antitone.data.splits import split
from antitone.inference.model import Model
from antitone.inference.predictors import Predictor
from antitone.methods import plain, rcda, robust, selector, word_sentiment
from antitone.nn.hardware import choose_device, memory_refusal
from antitone.text.candidates import Candidates
from antitone.text.language import looks_foreign
from antitone.text.lexicon import Lexicon
from antitone.text.words import word_keys
from antitone.training.checkpoints import Checkpoints
from antitone.training.progress import Display
from antitone.training.run import Run

_RECIPES: dict[str, Callable[[Examples, Examples, Run], Predictor]] = {
    "robust": robust.fit,
    "plain": plain.fit,
    "rcda": rcda.fit,
    **dict.fromkeys(SELECTORS, selector.fit),
    "word-sentiment": word_sentiment.fit,
}


def fit_model(
    train: Examples,
    dev: Examples | None,
    config: Config,
    verbose: bool = False,
    checkpoints: Path | None = None,
    resume: bool = False,
) -> Model:
    """With `checkpoints`, each epoch's state goes to that folder, and `resume` carries on from it."""
    device = choose_device(config.device)
    if dev is None:
        train, dev = split(train, config.dev_share, config.seed)
    counts = dict(Counter(key for text in train.texts for key in word_keys(text)).most_common())
    run = Run(config, device, Candidates(Lexicon.open(config.lexicon), counts), Display(verbose))
    if config.method == "rcda" and config.lexicon is None and looks_foreign(counts):
        run.display.say(
            "These texts do not look English, so rcda has little to rewrite. --method plain is quicker; "
            "--set lexicon=FILE takes a table for their language."
        )
    if checkpoints:
        run.checkpoints = Checkpoints(checkpoints, _fingerprint(train, dev, run), resume)
    sizes = ", ".join(
        f"{name!r} {size:,}" for name, size in zip(train.scale.names, np.bincount(train.labels), strict=True)
    )
    run.display.say(
        f"Training {config.method} with {config.encoder} on {device}: {len(train):,} texts ({sizes}), "
        f"and {len(dev):,} for dev"
    )
    with memory_refusal():
        predictor = _RECIPES[config.method](train, dev, run)
    model = Model(
        predictor, train.scale, run.candidates, asdict(config), run.curves, neutralised=run.neutralised
    )
    model.dev_scores = asdict(score(model.probabilities(dev.texts), dev))
    return model


def _fingerprint(train: Examples, dev: Examples, run: Run) -> str:
    digest = hashlib.sha256(run.candidates.lexicon.packed)
    digest.update(json.dumps([asdict(run.config), train.scale.names, len(train)]).encode())
    for examples in (train, dev):
        for text, label in zip(examples.texts, examples.labels.tolist(), strict=True):
            digest.update(json.dumps([text, label]).encode())
    digest.update(json.dumps(train.pairs()).encode())
    return digest.hexdigest()
