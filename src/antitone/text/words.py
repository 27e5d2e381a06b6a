"""Split raw text into words that know their offsets."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

LINE_BREAK_TAG = r"<br ?/?>"
APOSTROPHES = "’‘ʼ"

_LETTER = r"[\p{L}\p{M}\p{N}_]"
_NOT = rf"n['{APOSTROPHES}]t\b"
_WORD = regex.compile(
    rf"""
    (?-x:{LINE_BREAK_TAG})
    | ( (?:https?://|www\.)\S+
      | (?:\p{{L}}\.){{2,}}                          # U.K.
      | {_NOT} | {_LETTER}+?(?={_NOT})               # do|n't, whether or not a space parts them
      | ['{APOSTROPHES}](?:s|re|ve|ll|d|m)\b
      | {_LETTER}+(?:(?<=\d)[.,]\d+)*                # 4.99, v2.1
      | -[lr]rb-                                     # a treebank's brackets
      | (?=\S)\X                                     # any other grapheme, so that an emoji stays whole
      )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_STRAIGHTEN = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
# An edit may turn "a" into "an"; reading them as one word keeps every edit to one key.
_SAME_WORD = {"an": "a", "-lrb-": "(", "-rrb-": ")"}


class Word(NamedTuple):
    """`text[start:end]` is the word as written, and `key` the spelling that tables know it by."""

    start: int
    end: int
    key: str


def split_words(text: str) -> list[Word]:
    return [Word(*match.span(), _key(match[1])) for match in _WORD.finditer(text) if match[1]]


def word_keys(text: str) -> list[str]:
    """The keys of `split_words`, without the cost of offsets."""
    return [_key(word) for word in _WORD.findall(text) if word]


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    key = unicodedata.normalize("NFC", word.lower().translate(_STRAIGHTEN))
    return _SAME_WORD.get(key, key)
