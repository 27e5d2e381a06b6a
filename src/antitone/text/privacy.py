"""Which words of the training texts a saved model may hold."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import regex

from antitone.text.words import LINK, split_words, word_keys

_AT = r"(?:@|[ ]@[ ]|[ ]?[\[(]at[\])][ ]?)"  # as written, as tokenised, or disguised
_DOT = r"(?:\.|[ ]\.[ ]|[ ]dot[ ]|[ ]?[\[(]dot[\])][ ]?)"
_DETAIL = regex.compile(
    rf"""
    (?<![\w.+'%-]) (?:
        [\w.+'%-]++ (?:{_DOT}[\w+-]++){{0,2}} {_AT} [\w-]++ (?:{_DOT}[\w-]++){{1,4}}    # an e-mail address
      | [a-z]++://\S+ | www\.\S+                                                      # a link
    )
    | (?<![\w-]) (?:[\w-]++\.){{1,8}}                                                # one with no scheme
      (?:[a-z]{{2,}}+/\S+ | (?:com|org|net|edu|gov|io|co)\b(?:\.[a-z]{{2}}\b)?)
    | \d (?:(?:[\W_]{{1,3}}|\p{{L}}++)?\d){{4,}}+                            # five digits, however grouped
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_SIGN = regex.compile(r"[@\d]|\.\w|://|[\[(]at[\])]", regex.IGNORECASE)  # most texts have none


def public_keys(text: str) -> list[str]:
    """The text's keys, with "" for each word that is part of an address, a link or a long number."""
    if not _SIGN.search(text):
        return word_keys(text)
    private = bytearray(len(text))
    for match in _DETAIL.finditer(text):
        private[match.start() : match.end()] = b"\1" * len(match[0])
    return ["" if key != LINK and any(private[start:end]) else key for start, end, key in split_words(text)]


def shared_words(texts: Iterable[str], sources: Iterable[int], fewest: int) -> dict[str, int]:
    """The count of each public word that `fewest` of the texts' `sources` use, commonest first."""
    counts: Counter[str] = Counter()
    users: dict[str, set[int]] = defaultdict(set)
    for text, source in zip(texts, sources, strict=True):
        keys = public_keys(text)
        counts.update(keys)
        for key in set(keys):
            if len(users[key]) < fewest:
                users[key].add(source)
    return {key: counts[key] for key in commonest(counts) if key and len(users[key]) >= fewest}


def commonest(counts: Mapping[str, float]) -> list[str]:
    """Ties are alphabetical, since the order in which words were first seen would spell out their texts."""
    return sorted(counts, key=lambda key: (-counts[key], key))
