"""Rank the moves at a site by how well they read, and widen them with a masked language model's words."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from antitone.rewriting.moves import MOST_MOVES, Move, Site, swap
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.sentiment import senses, table
from antitone.text.words import Word

# All in nats, like the language model's log-probability, to which the first three are added.
_OPPOSITE = 2.5  # a word of the same quality as the one that goes
_OTHER_TAG = -6.0
_REPEATED = -3.0
_UNKNOWN = -13.0  # an opposite, where the model knows none of the site's opposites whole
_BY_RULE = -3.0  # a site's first move, where the rules alone judge it; each later one has 1 less


class Option(NamedTuple):
    move: Move
    score: float  # how well it reads


class Question(NamedTuple):
    text: str
    words: Sequence[Word]
    site: Site
    context: Sequence[Edit]  # the sentence's other edits so far


def by_rule(site: Site) -> list[Option]:
    return [Option(move, _BY_RULE - rank) for rank, move in enumerate(site.moves)]


class Filler:
    def __init__(self, name: str, device: str) -> None:
        from antitone.networks.modules.infill import (
            Infill,  # with torch, which an exported model does not otherwise need
        )

        self._infill = Infill(name, [keys[0] for keys in table() if len(keys) == 1], device)
        self._places = {word: place for place, word in enumerate(self._infill.words)}
        self._priors = lru_cache(self._prior)

    def rank(self, questions: Sequence[Question]) -> list[list[Option]]:
        """The options for each site, best first."""
        asked = [index for index, question in enumerate(questions) if _takes_any_word(question.site)]
        answers = dict(zip(asked, self._infill.log_probs([_gap(questions[at]) for at in asked]), strict=True))
        return [
            self._options(question, answers[index]) if index in answers else by_rule(question.site)
            for index, question in enumerate(questions)
        ]

    def _options(self, question: Question, log_probs: np.ndarray) -> list[Option]:
        text, words, site, context = question
        scores = log_probs + self._priors(-site.side, site.tag)
        best = [place for place in np.argsort(-scores)[:MOST_MOVES].tolist() if scores[place] > -np.inf]
        found = {self._infill.words[place]: float(scores[place]) for place in best}
        listed = [move.new for move in site.moves if move.kind == "swap"]
        known = {new: float(log_probs[self._places[new]]) for new in listed if new in self._places}
        # An opposite that the model does not know whole fits as well as the best that it does.
        guess = max(known.values(), default=_UNKNOWN)
        found |= {new: known.get(new, guess) + _OPPOSITE - rank / 4 for rank, new in enumerate(listed)}
        present = {word.key for word in words} | {edit.new.strip().lower() for edit in context}
        options = [
            Option(swap(text, words, site.words, site.side, new), score + _REPEATED * (new in present))
            for new, score in found.items()
        ]
        options += [Option(move, 2 * _BY_RULE) for move in site.moves if move.kind != "swap"]
        return sorted(options, key=lambda option: -option.score)[:MOST_MOVES]

    def _prior(self, side: int, tag: str) -> np.ndarray:
        """Only words that surely carry that side's sentiment, and best of that tag."""
        tags = [
            {each.tag for each in senses(word) if each.sure and each.polite and each.side == side}
            for word in self._places
        ]
        return np.array([0 if tag in each else _OTHER_TAG if each else -np.inf for each in tags], np.float32)


def _takes_any_word(site: Site) -> bool:
    return bool(site.tag) and (not site.moves or site.moves[0].kind == "swap")


def _gap(question: Question) -> tuple[str, str]:
    text, words, site, context = question
    start = words[site.words.start].start
    gap = Edit(start, words[site.words[-1]].end if site.words else start, "")
    edits = merge_edits([[gap], *([edit] for edit in context)])
    before = apply_edits(text[:start], [edit for edit in edits if edit < gap])
    after = apply_edits(text[gap.end :], [edit.shifted(-gap.end) for edit in edits if edit > gap])
    return before, after if site.words else f" {after}"
