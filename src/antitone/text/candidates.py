"""What each word may become (RCDA, section 3.1): an antonym, else a synonym, else itself."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Self

from antitone.text.inflection import Reading, inflect, inflected_readings
from antitone.text.lexicon import PARTS_OF_SPEECH, Entry, Lexicon

# Words of grammar and of degree. Negators are here too: "not good" reverses as "not bad".
_KEPT = """
    about above across after again against ago all almost along already also although always am among and
    another any anyone anything are around as at away back be because been before behind being below between
    beyond both but by ca can cannot could did do does doing done down during each either else enough even
    ever every everyone everything far few for from get gets getting go goes going gone got had has have
    having he her here hers him his how however if in inside into is it its just least less made make makes
    making many may me might more most much must my near neither never no nobody none nor not nothing now of
    off often on once one only onto or other others our out outside over own per quite rather really same
    shall she should since so some someone something still such than that the their them then there these
    they this those though through thus to too two under unless until up upon us very was we went were what
    when where whether which while who whom whose why will with within without wo would yet you your
"""
FUNCTION_WORDS = frozenset(_KEPT.split())
# A part of speech this many times rarer than a word's usual one is not taken to be meant.
_RARE_READING = 4
_PLAIN_WORDS = 12


class Relations(NamedTuple):
    pos: str | None = None
    antonyms: tuple[str, ...] = ()  # the closest first
    synonyms: tuple[str, ...] = ()
    usual: bool = False  # whether no other reading of the word is commoner
    reading: Reading | None = None


class Candidates:
    """Replacements for any word, seen in training or not, ranked by their count in training."""

    def __init__(self, lexicon: Lexicon, counts: Mapping[str, int]) -> None:
        self.lexicon = lexicon
        self.counts = counts
        self._known: dict[str, Relations] = {}

    @classmethod
    def needing(cls, lexicon: Lexicon, counts: Mapping[str, int]) -> Self:
        """With only the counts that prediction uses, and alphabetical, since a saved model holds them."""
        plain, lemmas = cls(lexicon, counts).plain_words(), lexicon.words

        def needed(key: str) -> bool:
            return (
                key in plain or key in lemmas or any(each.lemma in lemmas for each in inflected_readings(key))
            )

        return cls(lexicon, {key: counts[key] for key in sorted(counts) if needed(key)})

    def plain_words(self, limit: int = _PLAIN_WORDS) -> list[str]:
        """The commonest in training, which in any language are words of grammar."""
        return [key for key, _ in Counter(self.counts).most_common(limit)]

    def related(self, key: str) -> Relations:
        relations = self._known.get(key) or _look_up(self.lexicon, key)
        if relations.pos:  # keeping only the lexicon's words bounds the memory
            self._known[key] = relations
        return relations

    def replacements(self, key: str, limit: int) -> list[str]:
        """The paper's top K: antonyms of an adjective, adverb or verb that has them, else synonyms."""
        relations = self.related(key)
        return sorted(relations.antonyms or relations.synonyms, key=lambda word: -self.counts.get(word, 0))[
            :limit
        ]

    def relatives(self, key: str) -> list[str]:
        """LexicalAT's options: the word, a synonym, a hyponym, a hypernym and a sibling.

        Each is the commonest of its kind in training. The word itself stands for one that training lacks.
        """
        relations = self.related(key)
        if relations.reading is None:
            return []
        lemma, pos, tag = relations.reading
        broader = entry.hypernyms if (entry := self.lexicon.entry(lemma, pos)) else []
        siblings = [word for parent in broader for word in self.lexicon.hyponyms(parent, pos)]
        kinds = [_forms(each, tag, key) for each in (self.lexicon.hyponyms(lemma, pos), broader, siblings)]
        chosen = [
            max((word for word in words if word in self.counts), key=self.counts.__getitem__, default=key)
            for words in (relations.synonyms, *kinds)
        ]
        return [key, *chosen] if set(chosen) != {key} else []


def _forms(lemmas: list[str], tag: str | None, key: str) -> tuple[str, ...]:
    words = dict.fromkeys(inflect(lemma, tag) for lemma in lemmas)
    return tuple(word for word in words if word and word.isalpha() and word not in (key, "an"))


def _look_up(lexicon: Lexicon, key: str) -> Relations:
    """The antonyms and synonyms of a word's likeliest reading, in the word's own inflection."""
    if key in FUNCTION_WORDS or len(key) < 2 or not key.isalpha():
        return Relations()
    readings = [Reading(key, pos, None) for pos in PARTS_OF_SPEECH] + inflected_readings(key)
    entries = {reading: entry for reading in readings if (entry := lexicon.entry(reading.lemma, reading.pos))}
    if not entries:
        return Relations()

    def weight(pair: tuple[Reading, Entry]) -> float:
        reading, entry = pair
        if reading.pos == "NOUN" or not entry.antonyms:
            return (entry.count_in_corpus + 1) / _RARE_READING
        # In reviews "moving" and "boring" are adjectives, however common their verbs are.
        return float("inf") if reading.pos == "ADJ" and key.endswith("ing") else entry.count_in_corpus + 1

    for reading, entry in sorted(entries.items(), key=weight, reverse=True):
        antonyms = _forms(entry.antonyms, reading.tag, key) if reading.pos != "NOUN" else ()
        synonyms = _forms(entry.synonyms, reading.tag, key)
        if antonyms or synonyms or reading.pos == "NOUN":
            commonest = max(other.count_in_corpus for other in entries.values())
            return Relations(reading.pos, antonyms, synonyms, entry.count_in_corpus == commonest, reading)
    return Relations()
