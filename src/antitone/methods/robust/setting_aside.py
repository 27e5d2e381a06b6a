"""Make confounds useless to training: thin the shortcuts, and give offsets to topics and groups."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from antitone.data.examples import Examples
from antitone.setting import BASE, MULTILINGUAL
from antitone.shortcuts.confounds import Confounds, Search, find_confounds
from antitone.shortcuts.offsets import group_offsets
from antitone.shortcuts.suspects import describe_terms
from antitone.shortcuts.thinning import thin
from antitone.shortcuts.witness import Witness, open_witness, witness_name
from antitone.training import distributed
from antitone.training.run import Run


@dataclass(frozen=True)
class SetAside:
    found: Confounds  # with the terms that the user named
    train: Examples  # ready to learn from
    dev: Examples  # likewise, or it would choose the epoch that leans most


def set_aside(train: Examples, dev: Examples, run: Run) -> SetAside:
    config, size = run.config, len(train)
    offsets = np.zeros((size + len(dev), len(train.scale.names)))
    if train.confounder:
        offsets[: size + len(dev.confounder or ())] = group_offsets(train, dev.confounder or ())
    named = describe_terms(train, config.shortcuts)
    for term in sorted(set(config.shortcuts) - {each.term for each in named}):
        run.display.say(f"The shortcut {term!r} is in no training text.")
    found = Confounds()
    if config.most_shortcuts:
        found = distributed.agreed(_find(replace(train, offsets=offsets[:size]), dev, run))
    found = replace(found, terms=named + found.terms)
    offsets += 0 if found.offsets is None else found.offsets
    if offsets.any():
        train, dev = replace(train, offsets=offsets[:size]), replace(dev, offsets=offsets[size:])
    terms = [each.term for each in found.terms]
    with run.seeded("thinning") as random:
        return SetAside(found, thin(train, terms, random), thin(dev, terms, random))


def _find(train: Examples, dev: Examples, run: Run) -> Confounds:
    config, witness, name = run.config, witness_of(run), witness_name(run.english)
    limits = config.shortcut_threshold, config.most_shortcuts, config.exempt, config.shortcuts
    found = find_confounds(train, Search(run.candidates, witness, run.english, *limits), dev.texts)
    if not found.witnessed:
        cause = (
            f"These labels are too few, or too far from what {name} reads in the texts,"
            if witness
            else f"Until {name}'s encoder is downloaded (by `antitone predict {name} ...`), there is no way"
        )
        kinds = "names, set phrases and what you name" if run.english else "what you name"
        run.display.say(f"{cause} to tell a confound from a complaint. So robust sets aside only {kinds}.")
    return found


def witness_of(run: Run) -> Witness | None:
    """A run that needs no download starts none."""
    config = run.config
    if run.open_start and config.encoder in (BASE, MULTILINGUAL):
        return Witness(run.open_start(), config.precision)
    download = config.pretrained and not Path(config.encoder).exists()
    return open_witness(run.english, download, str(run.device), config.precision)
