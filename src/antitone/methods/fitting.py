"""From labelled examples and settings to a model, by whichever recipe the settings name."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from antitone.config import SELECTORS, Config
from antitone.data.examples import Examples
from antitone.data.splits import split
from antitone.methods import plain
from antitone.methods.baselines import agc, backtranslation, conda, dsa, lexical_at, synda, vat
from antitone.methods.rcda.fit import fit as fit_rcda
from antitone.methods.robust.fit import fit as fit_robust
from antitone.methods.selector.fit import fit as fit_selector
from antitone.methods.word_sentiment.fit import fit as fit_word_sentiment
from antitone.model.metrics import score
from antitone.model.model import Model
from antitone.model.sharing import without_private_terms
from antitone.networks.modules.hardware import choose_device, memory_refusal
from antitone.networks.modules.pretrained import identity
from antitone.networks.predictor import Predictor
from antitone.progress import Display
from antitone.text.candidates import Candidates
from antitone.text.language import mostly_english
from antitone.text.lexicon import Lexicon
from antitone.text.privacy import shared_words
from antitone.training import distributed
from antitone.training.checkpoints import Checkpoints
from antitone.training.run import Run

Recipe = Callable[[Examples, Examples, Run], Predictor]
_RECIPES: dict[str, Recipe] = {
    "robust": fit_robust,
    "plain": plain.fit,
    "rcda": fit_rcda,
    **dict.fromkeys(SELECTORS, fit_selector),
    "word-sentiment": fit_word_sentiment,
    "synda": synda.fit,
    "backtranslation": backtranslation.fit,
    "conda": conda.fit,
    "vat": vat.fit,
    "lexical-at": lexical_at.fit,
    "dsa": dsa.fit,
    "agc": agc.fit,
}
_LEXICAL = ("rcda", "synda", "lexical-at", "dsa", "agc")


def fit_model(
    train: Examples,
    dev: Examples | None,
    config: Config,
    verbose: bool = False,
    checkpoints: Path | None = None,
    resume: bool = False,
    recipe: Recipe | None = None,
    shared: dict[Any, Any] | None = None,
) -> Model:
    """With `checkpoints`, each epoch's state goes to that folder, and `resume` carries on from it.

    `recipe` takes the place of the method's own. `shared` keeps work that later runs on this data can reuse.
    """
    if dev is None:
        train, dev = split(train, config.dev_share, config.seed)
    run = start_run(train, config, verbose)
    run.shared = {} if shared is None else shared
    if config.method in _LEXICAL and config.lexicon is None and not run.english:
        run.display.say(
            f"These texts do not look English, so {config.method} has little to rewrite. --method plain is "
            "quicker; --set lexicon=FILE takes a table for their language."
        )
    elif config.method in ("backtranslation", "conda") and not run.english:
        run.display.say(f"These texts do not look English, which {config.method}'s default models expect.")
    if checkpoints:
        run.checkpoints = Checkpoints(checkpoints, fingerprint(train, dev, config), resume)
    sizes = ", ".join(
        f"{name!r} {size:,}" for name, size in zip(train.scale.names, np.bincount(train.labels), strict=True)
    )
    where = f"{distributed.size()} processes ({run.device.type})" if distributed.size() > 1 else run.device
    run.display.say(
        f"Training {config.method} with {config.encoder} on {where}: {len(train):,} texts ({sizes}), "
        f"and {len(dev):,} for dev"
    )
    with memory_refusal():
        predictor = (recipe or _RECIPES[config.method])(train, dev, run)
    settings = without_private_terms(asdict(config), run.words)
    model = Model(predictor, train.scale, run.candidates, settings, run.curves, neutralised=run.neutralised)
    model.english, model.class_sizes = run.english, np.bincount(train.labels).tolist()
    model.dev_scores = asdict(score(model.probabilities(dev.texts), dev))
    return model


def start_run(train: Examples, config: Config, verbose: bool) -> Run:
    device = choose_device(config.device)
    if distributed.launched():
        device = distributed.join(device, f"{train.digest()} {config}")
    words = shared_words(train.texts, train.sources(), config.min_texts)
    return Run(
        config,
        device,
        Candidates.needing(Lexicon.open(config.lexicon), words),
        Display(verbose and not distributed.rank()),
        words,
        mostly_english(train.texts),
    )


def fingerprint(train: Examples, dev: Examples, config: Config) -> str:
    """Changes with the data, a setting, or a file that a setting names."""
    models = [config.encoder, config.start_from, config.policy_embeddings, config.language_model]
    models += [config.context_encoder, *config.translators]
    parts = [asdict(config), train.digest(), dev.digest(), [identity(name) for name in models if name]]
    return hashlib.sha256(Lexicon.open(config.lexicon).packed + json.dumps(parts).encode()).hexdigest()
