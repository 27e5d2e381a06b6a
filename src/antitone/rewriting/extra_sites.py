"""Further places to edit, for a sentence whose sentiment lies in no word that the table knows."""

from collections.abc import Container, Iterator, Sequence

from antitone.rewriting.moves import Move, Site, swap
from antitone.text.candidates import FUNCTION_WORDS, Candidates
from antitone.text.edits import Edit
from antitone.text.inflection import inflected_readings
from antitone.text.negation import BE, MODALS, NEGATORS, negate
from antitone.text.sentiment import senses
from antitone.text.words import Word

_TAGS = {"ADJ": "JJ", "ADV": "RB", "NOUN": "NN", "VERB": "VB"}
_ARTICLES = ("a", "the", "its", "this", "his", "her", "their", "of")
_LINKS = BE | {"be", "been", "becomes", "remains", "sounds"}
_LINKS |= {"feels", "felt", "seems", "seemed", "looks", "looked"}
_STOPS = {*".,;:!?()", "but", "although", "though", "while"}
_LONGEST_PREDICATE = 12
_UNQUALIFIED = {"lot", "bit", "way", "kind", "sort", "couple", "fact", "little", "whole", "first", "last"}


def unlisted_words(
    text: str, words: Sequence[Word], side: int, taken: Container[int], candidates: Candidates
) -> Iterator[Site]:
    """Any word of substance but a name. One is `sure` where it could be a word of sentiment by itself."""
    for index, word in enumerate(words):
        named = index and text[word.start : word.end].istitle()
        if index in taken or named or word.key in FUNCTION_WORDS or word.key in NEGATORS | {"like", "well"}:
            continue
        pos, antonyms, synonyms, *_ = candidates.related(word.key)
        if pos:
            span, listed = range(index, index + 1), senses(word.key)
            akin = any(each.side == side for key in (word.key, *synonyms) for each in senses(key))
            usable = [new for rank, new in enumerate(antonyms) if not rank or new in candidates.counts]
            news = listed[0].opposites if listed and listed[0].side == side else usable[:2]
            tags = [reading.tag for reading in inflected_readings(word.key) if reading.pos == pos]
            moves = [swap(text, words, span, side, new) for new in news]
            yield Site(span, side, akin or pos in ("ADJ", "ADV"), next(iter(tags), None) or _TAGS[pos], moves)


def insertions(
    text: str, words: Sequence[Word], side: int, taken: Container[int], candidates: Candidates
) -> Iterator[Site]:
    """A "not" after a verb such as "is", and gaps where a word of the other side may go."""
    keys = [word.key for word in words]
    for index in range(1, len(words)):
        before, key = keys[index - 1], keys[index]
        if index in taken or not key.isalpha() or not text[words[index].start - 1].isspace():
            continue
        copula = before in BE or (before == "'s" and keys[index - 2] in ("it", "that"))
        if side > 0 and index > 1 and (copula or before in MODALS) and NEGATORS.isdisjoint(keys):
            new = " NOT" if text[words[index].start : words[index].end].isupper() else " not"
            move = Move("negate", "not", [Edit(words[index - 1].end, words[index - 1].end, new)])
            yield Site(range(index - 1, index), side, False, "", [move])
        pos = candidates.related(key).pos
        finite = pos == "VERB" and key.endswith(("s", "ed")) and before not in _ARTICLES and not copula
        if finite and side > 0 and (edits := negate(text, words, index, "VBZ" if key[-1] == "s" else "VBD")):
            yield Site(range(index, index + 1), side, False, "", [Move("negate", "not", edits)])
        if before in _ARTICLES and pos in ("NOUN", "ADJ") and key not in _UNQUALIFIED:
            yield Site(range(index, index), side, False, "JJ", [])
        elif finite or (pos == "ADJ" and copula):
            yield Site(range(index, index), side, False, "RB", [])


def predicates(text: str, words: Sequence[Word], side: int) -> Iterator[Site]:
    """What a clause says after a verb such as "is" or "feels", which one plain word may replace."""
    keys = [word.key for word in words]
    for start in range(1, len(words)):
        before = keys[start - 1]
        linked = before in _LINKS or (before == "'s" and keys[start - 2] in ("it", "that", "he", "she"))
        if linked or before in _ARTICLES:
            stop = next((at for at in range(start, len(keys)) if keys[at] in _STOPS), len(keys))
            written = [text[word.start : word.end] for word in words[start:stop]]
            factual = any(word.istitle() or word[0].isdigit() for word in written if word != "I")
            if (
                1 < stop - start <= (_LONGEST_PREDICATE if linked else 5)
                and keys[start].isalpha()
                and not factual
            ):
                yield Site(range(start, stop), side, False, "JJ" if linked else "NN", [])
