"""Behavioural checks, after CheckList (Ribeiro et al. 2020): edits whose right outcome is known beforehand.

The edits come from rules, and a witness throws out the bad ones. The model under audit has no say in either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from antitone.data.examples import Examples
from antitone.model.model import Model
from antitone.rewriting.moves import Site, find_sites
from antitone.shortcuts.witness import Witness
from antitone.text.candidates import FUNCTION_WORDS, Candidates
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.sentences import sentences
from antitone.text.words import Word, split_words

_CASES = 200  # of each check
_MOST_TEXTS = 2_000
_LONGEST = 24  # words; in a longer sentence one edit seldom decides
_FAILURES = 4
_CLEAR = 1.0  # the least lean of the witness
_NAMES = ("Maria", "James", "Aisha", "Wei", "Olga", "Carlos", "Priya", "Kofi", "Hannah", "Yusuf")


class Case(NamedTuple):
    text: str
    side: int  # the right one for `text`
    edits: Sequence[Edit]


@dataclass(frozen=True)
class Failure:
    text: str
    edits: list[Edit]
    before: str  # the model's labels
    after: str


@dataclass(frozen=True)
class Check:
    cases: int  # that count: of a reversal, those whose original the model gets right
    passed: float | None
    failures: list[Failure]
    vetted: bool  # whether a witness agreed with each edit


def write_cases(examples: Examples, candidates: Candidates, witness: Witness | None) -> dict[str, list[Case]]:
    cases: dict[str, list[Case]] = {"opposites": [], "negation": [], "names": []}
    sides = examples.scale.sides[examples.labels].tolist()
    for row in np.random.default_rng(0).permutation(len(examples))[:_MOST_TEXTS].tolist():
        for start, end in sentences(examples.texts[row])[:20]:
            text, side = examples.texts[row][start:end].strip(), sides[row]
            words = split_words(text)
            if not 0 < len(words) <= _LONGEST:
                continue
            sites = find_sites(text, words)
            sure = [site for site in sites if site.sure]
            if sure and all(site.side == side for site in sites):
                for name, edits in _reversals(sure, sites):
                    cases[name].append(Case(text, side, edits))
            if sure:
                name = _NAMES[len(cases["names"]) % len(_NAMES)]
                cases["names"].append(Case(text, side, [_name_edit(text, words, name, candidates)]))
    return {name: _vetted(listed[:_CASES], name != "names", witness) for name, listed in cases.items()}


def _vetted(cases: list[Case], reverses: bool, witness: Witness | None) -> list[Case]:
    """Those whose sentence has its text's sentiment, and whose edit does what it was meant to."""
    if not witness:
        return cases
    sides = np.array([case.side for case in cases])
    before = sides * witness.leans([case.text for case in cases])
    after = (
        sides * witness.leans([apply_edits(case.text, case.edits) for case in cases]) if reverses else -before
    )
    return list(compress(cases, (before > _CLEAR) & (after < -_CLEAR)))


def _reversals(sure: list[Site], sites: list[Site]) -> Iterator[tuple[str, Sequence[Edit]]]:
    if all(site.moves[0].kind == "swap" for site in sure):
        yield "opposites", merge_edits(site.moves[0].edits for site in sure)
    if len(sites) == 1 and (moves := [move for move in sites[0].moves if move.kind != "swap"]):
        yield "negation", moves[0].edits


def _name_edit(text: str, words: Sequence[Word], name: str, candidates: Candidates) -> Edit:
    """Swap the first name, or sign a text that has none."""
    for word in words[1:]:
        unknown = word.key not in FUNCTION_WORDS and not candidates.related(word.key).pos
        if unknown and len(word.key) > 2 and word.key.isalpha() and text[word.start : word.end].istitle():
            return Edit(word.start, word.end, name)
    return Edit(len(text), len(text), f" ({name.lower() if text.islower() else name})")


def run_check(model: Model, cases: Sequence[Case], reverses: bool, vetted: bool) -> Check:
    """A reversal must take the label off its side, and any other edit must leave the side as it was."""
    edited = [apply_edits(case.text, case.edits) for case in cases]
    before, after = model.probabilities([*(case.text for case in cases), *edited]).reshape(
        2, len(cases), len(model.scale.names)
    )
    first, second = (model.scale.sides[each.argmax(1)] for each in (before, after))
    counted = first == [case.side for case in cases] if reverses else np.ones(len(cases), bool)
    failed = np.flatnonzero(counted & ((first == second) == reverses))
    names = model.scale.names
    failures = [
        Failure(
            cases[at].text, sorted(cases[at].edits), names[before[at].argmax()], names[after[at].argmax()]
        )
        for at in failed[np.argsort(-after[failed].max(1), kind="stable")][:_FAILURES].tolist()
    ]
    total = int(counted.sum())
    return Check(total, 1 - len(failed) / total if total else None, failures, vetted)
