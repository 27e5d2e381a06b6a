"""Find English negations and their scopes, take one away, or put one in."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from antitone.text.edits import Edit, replace_span, replace_words
from antitone.text.inflection import inflect, inflected_readings, is_verb
from antitone.text.sentiment import senses
from antitone.text.words import Word


def _table(pairs: str) -> dict[tuple[str, ...], list[str]]:
    rows = (pair.split(">") for pair in pairs.split(","))
    return {tuple(old.split()): [new.strip() for new in news.split("|")] for old, news in rows}


# Each negator, and what affirms in its place. "" deletes it.
_NEGATORS = _table("""
    not > , n't > , never > always|, no > some|real, no one > everyone, nobody > everybody, none > all,
    nothing > something, without > with, neither > both, hardly > truly, barely > truly, scarcely > truly,
    rarely > often, seldom > often, cannot > can, no longer > still, lacks > has, lacked > had, lack > have,
    lack of > wealth of, lacking > showing, lacking in > rich in, devoid of > full of, short on > rich in,
    fails to > manages to, fail to > manage to, failed to > managed to, failing to > managing to,
    unable to > able to, far from > truly, anything but > truly, dont > do, didnt > did, doesnt > does,
    isnt > is, wasnt > was, cant > can, wont > will, wouldnt > would, couldnt > could
""")
# These negate only the praise or blame that closely follows them.
_DOUBTS = _table("""
    less > more, less than > more than, least > most, little > real, few > many, zero > real,
    tries to > manages to, tried to > managed to, could have been > is, should have been > is,
    might have been > is, would have been > is, supposed to be > truly, meant to be > truly
""")
# Words that need a negation, and what they become without it.
_DEPENDENTS = _table("""
    any > some, anything > something, anyone > everyone, anybody > everybody, anywhere > somewhere,
    either > too, nor > and, at all > , whatsoever > , even > , ever > , remotely > , anymore > ,
    in the least > , exactly > , nearly >
""")
_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}  # what stands before n't
_DO = {"do": "VB", "does": "VBZ", "did": "VBD"}
BE = frozenset(["is", "was", "are", "were", "am", "'m", "'re"])
MODALS = frozenset(["would", "will", "should", "could", "'d", "'ll", "must"])
SUBJECTS = frozenset(["i", "you", "we", "they", "he", "she", "it"])
_DEGREES = frozenset(["really", "highly", "definitely", "absolutely", "totally", "also", "just", "strongly"])
_CLAUSE_ENDS = {*".,;:!?()", "but", "and", "although", "though", "because", "which", "who", "when", "if"}
_CLAUSE_ENDS |= {"while", "until", "since", "yet", "how", "why", "than", "except", "where"}
_HYPERBOLE = {"so", "such", "more", "better", "worse", "happier", "enough"}  # "I have never been so bored"
_LONGEST_SCOPE, _DOUBT_SCOPE = 7, 2
NEGATORS = frozenset(keys[0] for keys in _NEGATORS if len(keys) == 1)


class Negation(NamedTuple):
    words: range
    scope: range
    certain: bool  # false for a word of doubt, which alone is no negation


def negations(keys: Sequence[str], hidden: Container[int] = ()) -> Iterator[Negation]:
    """Those that start at a place in `hidden` are part of an idiom."""
    start = 0
    while start < len(keys):
        span = _match(keys, start, _NEGATORS)
        doubt = _match(keys, start, _DOUBTS)
        found = span or doubt
        following = keys[found.stop] if found.stop < len(keys) else "."
        answer = keys[start] == "no" and not following.isalnum()  # "No, it is fine"
        if found and start not in hidden and following != "-" and not answer:
            limit = min(len(keys), found.stop + (_LONGEST_SCOPE if span else _DOUBT_SCOPE))
            stops = (at for at in range(found.stop, limit) if _ends_scope(keys, at))
            scope = range(found.stop, next(stops, limit))
            modal = keys[start] in ("never", "cannot") or (
                start and keys[start - 1] in ("could", "ca", "can")
            )
            if not (modal and _HYPERBOLE.intersection(keys[scope.start : scope.stop])):
                yield Negation(found, scope, bool(span))
        start = max(found.stop, start + 1)


def _ends_scope(keys: Sequence[str], at: int) -> bool:
    dash = keys[at] in "-–—" and (keys[at] != "-" or keys[at + 1 : at + 2] == ["-"])  # noqa: RUF001
    given = keys[at] in ("this", "these") and at + 1 < len(keys) and senses(keys[at + 1])  # "this dull film"
    return dash or bool(given) or keys[at] in _CLAUSE_ENDS or keys[at] in NEGATORS


def _match(keys: Sequence[str], start: int, table: Container[tuple[str, ...]]) -> range:
    ends = range(min(len(keys), start + 3), start, -1)
    return range(start, next((end for end in ends if tuple(keys[start:end]) in table), start))


def affirmations(text: str, words: Sequence[Word], negation: Negation) -> Iterator[tuple[str, list[Edit]]]:
    """Ways to take the negation away: the word that comes in, if any, and the edits."""
    keys, span = [word.key for word in words], negation.words
    negator, dependents, at = tuple(keys[span.start : span.stop]), [], span.stop
    verb = span.stop
    while at < negation.scope.stop:
        if found := _match(keys, at, _DEPENDENTS):
            new = _DEPENDENTS[tuple(keys[found.start : found.stop])][0]
            if found.start > span.stop or new or span.start:  # else two deletions would meet at the start
                dependents += replace_span(text, words, found, new)
        at = max(found.stop, at + 1)
    auxiliary = keys[span.start - 1] if span.start and negator in (("n't",), ("not",)) else ""
    if auxiliary in _DO and verb < len(keys) and keys[verb] not in ("even", "ever") and is_verb(keys[verb]):
        new = inflect(keys[verb], _DO[auxiliary]) or keys[verb]  # "didn't like" becomes "liked"
        start, written = words[span.start - 1].start, text[words[verb].start : words[verb].end]
        new = new.upper() if written.isupper() else new
        opens = text[start].isupper() and not (span.start > 1 and keys[span.start - 2].isalpha())
        yield (
            new.lower(),
            [Edit(start, words[verb].end, new[0].upper() + new[1:] if opens else new), *dependents],
        )
        return
    stem = replace_words(text, words, {span.start - 1: _STEMS[auxiliary]}) if auxiliary in _STEMS else []
    for new in (_NEGATORS | _DOUBTS)[negator]:
        if new == "always" and span.start and keys[span.start - 1] in MODALS:
            new = "definitely"
        elif new == "always" and keys[span.stop : span.stop + 1] in (["really"], ["quite"], ["fully"]):
            continue
        yield new, [*stem, *replace_span(text, words, span, new), *dependents]


def negate(text: str, words: Sequence[Word], index: int, tag: str) -> list[Edit]:
    """Edits that deny the verb or adjective at `index`; none where the grammar around it is unclear."""
    keys, start = [word.key for word in words], index
    while start and (keys[start - 1] in _DEGREES or (tag == "JJ" and keys[start - 1] in ("a", "very"))):
        start -= 1
    before = keys[start - 1] if start else ""
    shouted = text[words[index].start : words[index].end].isupper()
    if (
        before in BE or before in MODALS or (before == "'s" and keys[start - 2] in ("it", "that"))
    ) and start > 1:
        kept = start if tag == "JJ" else index  # "would highly recommend" becomes "would not recommend"
        return [Edit(words[start - 1].end, words[kept - 1].end, " NOT" if shouted else " not")]
    helper = {"VB": "don't", "VBZ": "doesn't", "VBD": "didn't"}.get(tag)
    if helper and (
        before in SUBJECTS or (tag == "VBZ" and before.isalpha() and before not in ("that", "to"))
    ):
        lemmas = [reading.lemma for reading in inflected_readings(keys[index]) if reading.pos == "VERB"]
        helper = helper.replace("'", "’") if "’" in text else helper
        lemma = keys[index] if tag == "VB" else next(iter(lemmas), "")
        return replace_span(text, words, range(start, index + 1), f"{helper} {lemma}") if lemma else []
    return []
