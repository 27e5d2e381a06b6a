"""Which words carry sentiment, and their opposites: knowledge that owes nothing to the user's labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from typing import NamedTuple

from antitone.text.inflection import adverb, inflect, inflections
from antitone.text.words import word_keys

_OPPOSITES = 4  # of a line's side


class Sense(NamedTuple):
    side: int  # 1 for praise, -1 for blame, and 0 for a phrase that only looks like either
    sure: bool  # false where only some uses carry sentiment
    tag: str  # a Penn Treebank tag, or "" for a fixed phrase
    opposites: tuple[str, ...]  # in the same inflection, the likeliest first
    polite: bool  # whether a rewrite may use it


class Expression(NamedTuple):
    words: range
    senses: Sequence[Sense]


def senses(*keys: str) -> Sequence[Sense]:
    return table().get(keys, ())


def expressions(keys: Sequence[str]) -> Iterator[Expression]:
    """The table's entries in a text, from left to right, each as long as it can be."""
    entries, lengths, start = table(), _lengths(), 0
    while start < len(keys):
        end = start + 1
        for length in lengths.get(keys[start], ()):
            if start + length <= len(keys) and (found := entries.get(tuple(keys[start : start + length]))):
                end = start + length
                yield Expression(range(start, end), found)
                break
        start = end


@cache
def table() -> dict[tuple[str, ...], list[Sense]]:
    """Every form of every entry, by its words' keys. What the table lists comes before what is derived."""
    listed: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    derived: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    for section, side, entry, opposites in _entries():
        word = _spelled(entry)
        sense = partial(Sense, side, not entry.startswith("~"), polite=not entry.startswith("!"))
        if section in ("FIXED", "NEUTRAL", "ADV"):
            listed[tuple(word_keys(word))].append(sense("RB" * (section == "ADV"), opposites))
            continue
        for tag, form in inflections(word, section).items():
            into = listed if form == word or section != "ADJ" else derived
            into[form,].append(sense(tag, _inflected(opposites, tag)))
        if section == "ADJ":
            derived[adverb(word),].append(sense("RB", _inflected(opposites, "RB")))
            noun = f"{word[:-1]}iness" if word.endswith("y") else f"{word}ness"
            derived[noun,].append(sense("NN", ("charm",) if side < 0 else ("dullness",)))
    return {keys: found for keys, found in (derived | listed).items() if keys[0]}


@cache
def _lengths() -> dict[str, list[int]]:
    lengths = defaultdict(set)
    for keys in table():
        lengths[keys[0]].add(len(keys))
    return {key: sorted(found, reverse=True) for key, found in lengths.items()}


def _entries() -> Iterator[tuple[str, int, str, tuple[str, ...]]]:
    section = ""
    for line in (files("antitone.text") / "sentiment.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif section == "NEUTRAL":
            yield from ((section, 0, entry, ()) for entry in line.split())
        elif line and not line.startswith("#"):
            praise, blame = (half.split() for half in line.split(" / "))
            for side, entries, others in ((1, praise, blame), (-1, blame, praise)):
                opposites = tuple(_spelled(other) for other in others[:_OPPOSITES] if other[0] != "!")
                yield from ((section, side, entry, opposites) for entry in entries)


def _spelled(entry: str) -> str:
    return entry.lstrip("~!").replace("_-_", "-").replace("_", " ")


@lru_cache(maxsize=64)
def _inflected(words: tuple[str, ...], tag: str) -> tuple[str, ...]:
    if tag in ("JJR", "JJS"):
        return tuple(inflect(word, tag) or f"{'more' if tag == 'JJR' else 'most'} {word}" for word in words)
    forms = (adverb(word) if tag == "RB" else inflect(word, tag) if tag != "JJ" else word for word in words)
    return tuple(form for form in forms if form)
