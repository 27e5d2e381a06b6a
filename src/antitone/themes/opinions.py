"""Cut a review into its opinions: "lovely staff, but the claim took months" holds two."""

# ruff: noqa: RUF001  # the punctuation of other scripts is meant

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from antitone.text.sentences import sentences
from antitone.text.words import Word, split_words
from antitone.themes.grammar import usage, word_set

# In English, then Spanish, Portuguese, French, Italian, German, Dutch and Russian.
_TURNS = word_set("""
    but however although whereas though yet except ; ； 。 ！ ？ | • …
    pero aunque porém mais cependant però aber jedoch maar но однако
""")
_NO_TURN = word_set("nothing anything all help as")  # as in "nothing but"
_PAUSES = word_set(", ， : - – — + & and while despite plus")
_FINITE = word_set("is are was were am 's 're has have had does did do will would could can ca wo")
_LACKING = word_set("no not never lack too little")
_DEPENDENT = word_set("if when whenever after before once upon as since because for every in at on from with")
_CONCEDING = word_set("although while though despite")
_DETERMINERS = word_set("a the our their my its this")
_LOOSE_END = word_set(", ， : ; ； - – — ( + & | • * and even")
_LOOSE_START = _LOOSE_END - {"even"} | _TURNS | word_set(". ) > ·")
_NOUN = 0.3  # a word that is a noun in this share of its uses may be one here
_LONGEST_PHRASE = 7  # words, without a verb


class Opinion(NamedTuple):
    start: int
    end: int
    sentence: int  # its sentence's place in the review


def opinions(text: str) -> list[Opinion]:
    found = []
    for number, (start, end) in enumerate(sentences(text)):
        for part in _contrasted(split_words(text[start:end])):
            for clause in filter(None, map(_trimmed, _listed(part))):
                found.append(Opinion(start + clause[0].start, start + clause[-1].end, number))
    return found


def _contrasted(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """A sentence always parts where it turns."""
    keys, start = [word.key for word in words], 0
    for index, (before, key) in enumerate(pairwise(keys), 1):
        idiom = (before in _NO_TURN and key.isalpha()) or (
            key == "yet" and not {"not", "n't", "to"}.isdisjoint(keys)
        )
        turns = (key in _TURNS and not idiom) or before == key == "."
        if turns and _says_something(keys[start:index]) and _says_something(keys[index + 1 :]):
            yield words[start:index]
            start = index
    yield words[start:]


def _listed(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """At a pause it parts only if both sides stand alone, as "cold food" does and "and helpful" does not."""
    keys, start = [word.key for word in words], 0
    pauses = [index for index in range(1, len(words) - 1) if _is_pause(*words[index - 1 : index + 2])]
    for index, following in pairwise([*pauses, len(words)]):
        before, after = _bare(keys[start:index]), _bare(keys[index + 1 : following])
        if not (before and after) or (before[0] in _DEPENDENT and "," not in before):
            continue
        conceded = keys[index] == "," and not _CONCEDING.isdisjoint(keys[start : start + 2])
        if conceded or (_is_finished(before) and _is_opinion(before) and _is_opinion(after, alone=True)):
            yield words[start:index]
            start = index
    yield words[start:]


def _is_pause(before: Word, word: Word, after: Word) -> bool:
    hyphen = word.key in "-:" and before.end == word.start and word.end == after.start
    return word.key in _PAUSES and not hyphen


def _bare(keys: Sequence[str]) -> Sequence[str]:
    return keys[next((index for index, key in enumerate(keys) if key not in _LOOSE_START), len(keys)) :]


def _says_something(keys: Sequence[str]) -> bool:
    return any(usage(key).has_meaning for key in keys)


def _is_finished(keys: Sequence[str]) -> bool:
    """Not "in a small, quiet street", nor "my wife and I"."""
    before_last = keys[-2] if len(keys) > 1 else ""
    describes = usage(keys[-1]).adjective > 0.3 and before_last in _DETERMINERS
    return not (describes or before_last == "my" or "because" in keys[-3:])


def _is_opinion(keys: Sequence[str], alone: bool = False) -> bool:
    """Whether it says something of a thing. To stand `alone` it must name the thing, and early."""
    usages = [usage(key) for key in keys]
    if alone and keys[0] in _DEPENDENT | _FINITE | {"which", "who", "that", "to"}:
        return False
    if sum(each.known for each in usages) * 3 < len(keys) - 1:  # another language, where only length tells
        return len(keys) > 2
    described = [each.judges or each.adjective > 0.5 or each.lemma in _LACKING for each in usages]
    things = [
        index
        for index, each in enumerate(usages)
        if each.noun >= _NOUN or (each.noun and index and (described[index - 1] or keys[index - 1] == "the"))
    ]
    verbs = [
        index for index, key in enumerate(keys) if index and (key in _FINITE or usages[index].verb > 0.7)
    ]
    if verbs and (not alone or (things and things[0] < verbs[-1]) or any(each.judges for each in usages)):
        return bool(things) or not alone
    is_short = not alone or len(keys) <= _LONGEST_PHRASE or any(each.judges for each in usages[:3])
    return is_short and any(described[at] and at != thing for thing in things for at in range(len(keys)))


def _trimmed(words: Sequence[Word]) -> Sequence[Word]:
    """Less the bullet or conjunction that opens it, and the pause that ends it."""
    start, end = len(words) - len(_bare([word.key for word in words])), len(words)
    while start < end and words[end - 1].key in _LOOSE_END:
        end -= 1
    return words[start:end]
