"""What part a word usually plays, from the bundled lexicon. A word of another language counts as a noun."""

from collections import Counter
from functools import cache, lru_cache
from typing import NamedTuple

import lemminflect
import regex

from antitone.text.candidates import FUNCTION_WORDS
from antitone.text.inflection import Reading, inflected_readings
from antitone.text.lexicon import PARTS_OF_SPEECH, Lexicon
from antitone.text.sentiment import senses
from antitone.text.words import Word, split_words


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words of grammar, beyond those that a rewrite leaves alone, and nouns that stand for anything.
GRAMMAR = FUNCTION_WORDS | word_set("""
    a i im ive u ur pls plz please dont cant wont didnt doesnt isnt n't myself itself themselves yourself
    ourselves thing things lot lots bit kind sort way ones everybody anybody somebody etc three four five
    whatever plenty couple overall till whilst cause ve ll re don didn doesn isn wasn couldn wouldn
""")
_BEFORE_VERBS = word_set("to not n't never i we you they it he she who can cannot will would should please")
_UNSPACED = regex.compile(r"[\p{Han}\p{Katakana}ー]{2}")


class Usage(NamedTuple):
    lemma: str
    noun: float = 0.0  # the shares of its uses
    verb: float = 0.0
    adjective: float = 0.0
    judges: bool = False  # whether it is a word of praise or blame
    known: bool = True  # whether it is English

    @property
    def has_meaning(self) -> bool:
        return bool(self.noun or self.verb or self.adjective or self.judges)


@lru_cache(maxsize=1 << 16)
def usage(key: str) -> Usage:
    if key in GRAMMAR or "'" in key or not key[0].isalpha() or (len(key) == 1 and key.isascii()):
        return Usage(key)
    uses: Counter[str] = Counter()
    lemmas: dict[str, str] = {}
    for lemma, pos, _ in [*inflected_readings(key), *(Reading(key, pos, None) for pos in PARTS_OF_SPEECH)]:
        if entry := _lexicon().entry(lemma, pos):
            uses[pos] += entry.count_in_corpus + 1
            lemmas.setdefault(pos, lemma)
    judges = any(sense.side and sense.sure for sense in senses(key))
    if not uses and judges:
        return Usage(key, adjective=1.0, judges=True, known=False)
    if not uses:  # the lexicon has only words with relatives
        return Usage(key, noun=1.0, known=bool(lemminflect.getAllLemmas(key)))
    noun, verb, adjective = (uses[pos] / uses.total() for pos in ("NOUN", "VERB", "ADJ"))
    return Usage(lemmas["NOUN" if noun > 0.1 else uses.most_common(1)[0][0]], noun, verb, adjective, judges)


def synonyms(noun: str) -> list[str]:
    entry = _lexicon().entry(usage(noun.lower()).lemma, "NOUN")
    return entry.synonyms if entry else []


def is_verb(before: str, key: str) -> bool:
    """By its ending and the word before it."""
    word = usage(key)
    inflected = key.endswith(("ed", "ing")) and word.lemma != key
    return bool(word.verb) and (before in _BEFORE_VERBS or inflected)


@cache
def _lexicon() -> Lexicon:
    return Lexicon.open()


def subject_words(text: str) -> list[Word]:
    """As `split_words`, but Chinese and Japanese, which have no spaces, go by overlapping pairs."""
    words = split_words(text)
    if text.isascii() or not _UNSPACED.search(text):
        return words
    pairs = [
        Word(match.start(), match.end(), match[0]) for match in _UNSPACED.finditer(text, overlapped=True)
    ]
    return sorted([*(word for word in words if not _UNSPACED.search(word.key)), *pairs])
