"""Split raw text into words that know their offsets."""

import html
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

# Patterns that the sub-word tokenizers use too.
MARKUP_SPACE = r"<br[ ]?/?>|&nbsp;"
APOSTROPHE = r"(?:['’‘]|&(?:apos|rsquo|\#0?39|\#x27|\#8217);)"
_ENDINGS = ("s", "re", "ve", "ll", "d", "m")
CLITIC = rf"(?:{'|'.join(_ENDINGS)})\b"
_CLITICS = {"n't", *(f"'{ending}" for ending in _ENDINGS)}

LINK = "<link>"  # the key of every address, since each is unique and may be private
_LINK = r"(?:https?://|www\.)[^\s<>]+"
_LETTER = r"[\p{L}\p{M}\p{N}_]"
_NOT = rf"n{APOSTROPHE}t\b"
_WORD = regex.compile(
    rf"""
    {MARKUP_SPACE}
    | ( [a-z]++(?=[ ,!?])                   # most words, and the quickest to match
      | {_LINK}
      | (?:\p{{L}}\.){{2,}}                 # U.K.
      | {_NOT} | {_LETTER}+?(?={_NOT})      # do|n't, whether or not a space parts them
      | {_LETTER}+(?:(?<=\d)[.,]\d+)*       # 4.99, v2.1
      | {APOSTROPHE}{CLITIC}
      | &\#?\w{{2,8}}; | -[lr]rb-           # an HTML entity, a treebank's bracket
      | (?=\S)\X                            # any other grapheme, so that an emoji stays whole
      )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# An edit may turn "a" into "an"; reading them as one word keeps every edit to one key.
_SAME_WORD = {"an": "a", "-lrb-": "(", "-rrb-": ")", "“": '"', "”": '"'}


class Word(NamedTuple):
    """`text[start:end]` is the word as written, and `key` the spelling that tables know it by."""

    start: int
    end: int
    key: str


class Numbering(dict[str, int]):
    """Gives each new key the next number. The empty key has 0."""

    def __init__(self) -> None:
        super().__init__({"": 0})

    def __missing__(self, key: str) -> int:
        return self.setdefault(key, len(self))


def split_words(text: str) -> list[Word]:
    return [Word(match.start(), match.end(), _key(match[1])) for match in _WORD.finditer(text) if match[1]]


def word_keys(text: str) -> list[str]:
    """The keys of `split_words`, without the cost of offsets."""
    return [_key(word) for word in _WORD.findall(text) if word]


@lru_cache(maxsize=1 << 16)
def _key(word: str) -> str:
    if word.isascii() and word.isalnum():
        return _SAME_WORD.get(word.lower(), word.lower())
    if regex.match(_LINK, word, regex.IGNORECASE):
        return LINK
    key = unicodedata.normalize("NFC", html.unescape(regex.sub(APOSTROPHE, "'", word)).lower())
    return _SAME_WORD.get(key, key)


def whole_words(text: str) -> list[Word]:
    """As `split_words`, but a contraction is one word, as a reader sees it: "don't", and "do n't" too."""
    words: list[Word] = []
    for word in split_words(text):
        if words and word.key in _CLITICS and words[-1].key.isalnum():
            words[-1] = Word(words[-1].start, word.end, words[-1].key + word.key)
        else:
            words.append(word)
    return words
