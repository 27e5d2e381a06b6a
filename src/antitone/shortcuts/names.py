"""Tell a name or a set phrase by its form. With no witness, nothing else is safe to take for a shortcut."""

import difflib
import re
from math import ceil

from antitone.data.examples import Examples
from antitone.shortcuts.ngrams import Term
from antitone.text.candidates import FUNCTION_WORDS, Candidates
from antitone.text.negation import NEGATORS
from antitone.text.sentiment import expressions, senses, table
from antitone.text.words import LINK, split_words

_USES = 30  # of a term, whose spelling is looked at
_CAPITALS, _INSIDE = 0.8, 0.3  # the shares of them that a name has with a capital, and inside a sentence
_PHRASE_WORDS, _PHRASE_SHARE = 4, 0.02  # such as a signature: its length, and its share of the texts
_COINED, _LONGEST = 5, 20  # the letters of a name with no capital
_STEM = 0.6  # the share of a coined name that no known word may make up


class NameJudge:
    """For English. The table of sentiment words has a veto."""

    def __init__(self, examples: Examples, candidates: Candidates) -> None:
        self._texts, self._candidates = examples.texts, candidates

    def __call__(self, term: Term) -> bool:
        if any(sense.sure and sense.side for each in expressions(term.keys) for sense in each.senses):
            return False
        if LINK in term.keys:
            return True
        words = [key for key in term.keys if key.isalnum()]
        if len(words) >= _PHRASE_WORDS and len(term.rows) >= _PHRASE_SHARE * len(self._texts):
            nouns = (
                key
                for key in set(words) - FUNCTION_WORDS
                if len(key) > 2 and self._pos(key) in (None, "NOUN")
            )
            return len(words) >= 2 * _PHRASE_WORDS or (any(nouns) and not NEGATORS.intersection(term.keys))
        named = [place for place, key in enumerate(term.keys) if key.isalpha() and key not in FUNCTION_WORDS]
        return {0, len(term.keys) - 1} <= set(named) and all(self._is_name(term, place) for place in named)

    def _pos(self, key: str) -> str | None:
        return self._candidates.related(key).pos

    def _is_name(self, term: Term, place: int) -> bool:
        key, uses, capitals, inside = term.keys[place], term.uses(_USES), 0, 0
        for row, start in uses:
            text, at = self._texts[row], start + place
            words = split_words(text)
            if text[words[at].start].isupper():
                capitals += 1
                inside += at > 0 and words[at - 1].key.isalnum() and text[words[at - 1].end] != "\n"
        if len(key) > 2 and capitals >= _CAPITALS * len(uses):
            return inside >= _INSIDE * len(uses) or self._is_coined(key)
        return len(key) >= _COINED and self._is_coined(key)

    def _is_coined(self, key: str) -> bool:
        """As "zentro" is, and "glitchy", "loooove", "disapointing" and "doesnt" are not."""
        if len(key) > _LONGEST or key.endswith("nt"):
            return False
        least = max(3, ceil(_STEM * len(key)))
        parts = {key[start:stop] for start in range(len(key)) for stop in range(start + least, len(key) + 1)}
        parts |= {re.sub(r"(.)\1{2,}", run, key) for run in (r"\1", r"\1\1")}
        if any(part in FUNCTION_WORDS or senses(part) or self._pos(part) for part in parts):
            return False
        known = (keys[0] for keys, found in table().items() if len(keys) == 1 and found[0].sure)
        return not difflib.get_close_matches(key, known, 1, cutoff=0.85)
