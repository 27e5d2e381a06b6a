"""From labelled examples and settings to a model, by whichever recipe the settings name."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from antitone.config import SELECTORS, Config, is_trained
from antitone.data.examples import Examples
from antitone.data.splits import split
from antitone.errors import InputError
from antitone.methods import few_labels, plain
from antitone.methods.baselines import agc, backtranslation, conda, dsa, lexical_at, synda, vat
from antitone.methods.carrying_on import choose_start
from antitone.methods.rcda.fit import fit as fit_rcda
from antitone.methods.robust import account
from antitone.methods.robust.fit import fit as fit_robust
from antitone.methods.robust.setting_aside import set_aside
from antitone.methods.selector.fit import fit as fit_selector
from antitone.methods.word_sentiment.fit import fit as fit_word_sentiment
from antitone.model.metrics import score
from antitone.model.model import Model
from antitone.model.sharing import shortened, without_private_terms
from antitone.model.verdict import Comparison
from antitone.networks.classifier import SinglePredictor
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
    few = not (recipe or config.shortcuts) and config.method in ("plain", "robust")
    few = few and is_trained(config.encoder) and len(train) <= config.few_labels
    if train.confounder and (recipe or config.method != "robust"):
        raise InputError(f"A confounder is for the method robust, and this is {config.method}.")
    if dev is None:
        train, dev = (train, train) if few else split(train, config.dev_share, config.seed)
    run = start_run(train, config, verbose)
    config, run.shared = run.config, {} if shared is None else shared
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
        + ("each held out in turn as a dev text" if dev is train else f"and {len(dev):,} for dev")
    )
    predictor: Predictor
    with memory_refusal():
        aside = set_aside(train, dev, run) if config.method == "robust" and not recipe else None
        if few:
            predictor, held_out = few_labels.fit(aside.train if aside else train, run)
        elif aside:
            predictor = fit_robust(aside, run)
        else:
            predictor = (recipe or _RECIPES[config.method])(train, dev, run)
    settings = without_private_terms(asdict(config), run.words)
    model = Model(predictor, train.scale, run.candidates, settings, run.curves)
    model.english, model.class_sizes = run.english, np.bincount(train.labels).tolist()
    probabilities = held_out if few and dev is train else model.probabilities(dev.texts)
    model.dev_scores = asdict(score(probabilities, dev))
    if aside:
        account.record(model, aside, train, dev, probabilities, run)
    if run.open_start and not recipe:
        _inherit(model, run.open_start(), probabilities, dev, run)
    return model


def _inherit(model: Model, start: Model, probabilities: np.ndarray, dev: Examples, run: Run) -> None:
    """What the new model still knows from the one that it carried on from, and how the two compare."""
    model.english, model.scripts = model.english and start.english, start.scripts
    if isinstance(model.predictor, SinglePredictor):  # the others were trained with the counts as they are
        counts = Counter(start.candidates.counts) + Counter(model.candidates.counts)
        model.candidates = Candidates(model.candidates.lexicon, dict(sorted(counts.items())))
    before = replace(start, precision=run.config.precision).probabilities(dev.texts)
    name = shortened(run.config.encoder)
    model.against_start = asdict(Comparison.of(name, start.scale, before, probabilities, dev))


def start_run(train: Examples, config: Config, verbose: bool) -> Run:
    device = choose_device(config.device)
    if distributed.launched():
        device = distributed.join(device, f"{train.digest()} {config}")
    words, english = shared_words(train.texts, train.sources(), config.min_texts), mostly_english(train.texts)
    config, open_start = choose_start(config, english, str(device))
    return Run(
        config,
        device,
        Candidates.needing(Lexicon.open(config.lexicon), words),
        Display(verbose and not distributed.rank()),
        words,
        english,
        open_start,
    )


def fingerprint(train: Examples, dev: Examples, config: Config) -> str:
    """Changes with the data, a setting, or a file that a setting names."""
    models = [config.encoder, config.start_from, config.policy_embeddings, config.language_model]
    models += [config.context_encoder, *config.translators]
    parts = [asdict(config), train.digest(), dev.digest(), [identity(name) for name in models if name]]
    return hashlib.sha256(Lexicon.open(config.lexicon).packed + json.dumps(parts).encode()).hexdigest()
