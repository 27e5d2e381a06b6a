"""The places where a sentence shows its sentiment, and the moves that reverse each."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from antitone.text.edits import Edit, apply_edits, merge_edits, replace_span, replace_words
from antitone.text.negation import BE, MODALS, SUBJECTS, Negation, affirmations, negate, negations
from antitone.text.ratings import ratings
from antitone.text.sentences import sentences
from antitone.text.sentiment import Expression, Sense, expressions
from antitone.text.words import Word, split_words

MOST_MOVES = 6  # at one site
KINDS = ("swap", "affirm", "negate")
_DETERMINERS = {"a", "the", "my", "your", "his", "her", "its", "our", "their", "of", "no", "some", "with"}
_BEFORE_A_VERB = SUBJECTS | MODALS | {"to", "n't", "not", "really", "also", "still", "do", "did", "who"}
_BEFORE_LIKE = _BEFORE_A_VERB - {"it", "he", "she"}  # anywhere else "like" is a preposition
_EXCESS = ("too", "overly")


class Move(NamedTuple):
    kind: str  # one of KINDS
    new: str  # the word that it brings in, if any
    edits: Sequence[Edit]


class Site(NamedTuple):
    words: range
    side: int  # of what it says, with any negation
    sure: bool
    tag: str  # of a word that any other of that Penn Treebank tag could replace, else ""
    moves: list[Move]  # the likeliest first


def find_sites(text: str, words: Sequence[Word]) -> list[Site]:
    """In the order of the text. Made for one sentence: see `antitone.text.sentences`."""
    keys = [word.key for word in words]
    found = list(expressions(keys))
    hidden = {index for each in found if len(each.words) > 1 for index in each.words}
    negated = list(negations(keys, hidden))
    negators = {index for negation in negated if negation.certain for index in negation.words}
    free = {
        each.words.start: site
        for each in found
        if each.words.start not in negators and (site := _word_site(text, words, keys, each))
    }
    for start, site in free.items():  # in "fresh and funny", one sure adjective speaks for the other
        joined = (
            free.get(start + step * 2) for step in (-1, 1) if keys[start + step :][:1] in ([","], ["and"])
        )
        if any(other and other.sure and (other.side, other.tag) == (site.side, site.tag) for other in joined):
            free[start] = site._replace(sure=True)
    sites = [site for negation in negated if (site := _negated_site(text, words, negation, free))]
    for rating in ratings(keys):
        move = Move("swap", rating.mirrored[rating.words.start], replace_words(text, words, rating.mirrored))
        sites.append(Site(rating.words, rating.side, True, "", [move]))
    sites += free.values()
    sites += _excesses(text, words, {index for site in sites for index in site.words} | hidden, free)
    return sorted((site for site in sites if site.moves), key=lambda site: site.words.start)


def mirror(text: str) -> str:
    """The text with all its sure sentiment reversed, of both sides, by the likeliest moves."""
    parts = [text[start:end] for start, end in sentences(text)]
    sure = ([site for site in find_sites(part, split_words(part)) if site.sure] for part in parts)
    edits = (merge_edits(site.moves[0].edits for site in sites) for sites in sure)
    return "".join(map(apply_edits, parts, edits))


def swap(text: str, words: Sequence[Word], span: range, side: int, new: str) -> Move:
    """`side` is that of the words that go. "Too slow" becomes "very fast", since too much is never praise."""
    before = span.start - 1
    excess = side < 0 and before >= 0 and words[before].key in _EXCESS
    first = before - (before > 0 and words[before - 1].key in ("far", "way", "much"))
    softened = replace_span(text, words, range(first, span.start), "very") if excess else []
    return Move("swap", new, [*softened, *replace_span(text, words, span, new)])


def _word_site(text: str, words: Sequence[Word], keys: list[str], expression: Expression) -> Site | None:
    span = expression.words
    senses = _fitting(expression.senses, keys, span)
    compound = "-" in keys[max(0, span.start - 1) : span.stop + 1] and text[words[span[-1]].end :][:1] != " "
    if not senses or (compound and not senses[0].sure):
        return None
    side, tag = senses[0].side, senses[0].tag
    ranked = chain.from_iterable(zip_longest(*(sense.opposites for sense in senses if sense.side == side)))
    news = [new for new in dict.fromkeys(chain(senses[0].opposites[:2], ranked)) if new][: MOST_MOVES - 1]
    moves = [swap(text, words, span, side, new) for new in news]
    if side > 0 and (tag == "JJ" or tag.startswith("VB")) and (edits := negate(text, words, span.start, tag)):
        first = keys[span.start].startswith(("recommend", "work", "deliver"))  # no opposite fits these well
        moves.insert(0 if first else len(moves), Move("negate", "not", edits))
    sure = any(sense.sure for sense in senses) and not _in_a_name(text, words, span)
    if tag == "RB" and any(each.words.start == 0 for each in expressions(keys[span.stop : span.stop + 1])):
        sure = sure and keys[span.start] in ("well", "poorly", "badly", "painfully")  # else "awfully good"
    return Site(span, side, sure, tag, moves)


def _fitting(senses: Sequence[Sense], keys: list[str], span: range) -> list[Sense]:
    """Those of the part of speech that the word before makes likeliest."""
    key, before = keys[span.start], keys[span.start - 1] if span.start else ""
    if not senses[0].side or (key == "like" and before not in _BEFORE_LIKE):
        return []
    if key == "like" and before in ("not", "n't", "really") and BE.intersection(keys[: span.start][-3:]):
        return []
    if key == "well" and not before.isalpha() and keys[span.stop : span.stop + 1] in ([","], ["i"], ["."]):
        return []
    if key == "fun" and before in ("have", "has", "had", "having", "much", "of", "for", "no"):
        order = ("NN", "", "JJ", "RB", "VB")
    elif before in _DETERMINERS:
        senses = [sense for sense in senses if sense.tag not in ("VB", "VBZ", "VBD")]
        order = ("JJ", "NN", "", "RB", "VB")
    elif before in _BEFORE_A_VERB and before not in ("not", "n't", "really", "still", "also"):
        order = ("VB", "", "JJ", "RB", "NN")
    else:
        order = (
            ("", "JJ", "RB", "VB", "NN") if before in BE | _BEFORE_A_VERB else ("JJ", "RB", "NN", "VB", "")
        )
    for kind in order:
        if fitting := [sense for sense in senses if sense.tag[:2] == kind]:
            return fitting
    return []


def _in_a_name(text: str, words: Sequence[Word], span: range) -> bool:
    def capitalised(index: int) -> bool:
        return 0 <= index < len(words) and text[words[index].start : words[index].end][:2].istitle()

    neighbours = capitalised(span.stop) or (span.start > 1 and capitalised(span.start - 1))
    return capitalised(span.start) and neighbours and not text.istitle()


def _negated_site(text: str, words: Sequence[Word], negation: Negation, free: dict[int, Site]) -> Site | None:
    """Takes the sites in its scope out of `free`: to reverse both would change nothing."""
    inside = [free.pop(index) for index in negation.scope if index in free]
    head = next((site for site in inside if site.sure), inside[0] if inside else None)
    if head is None and not negation.certain:
        return None
    moves = [Move("affirm", new, edits) for new, edits in affirmations(text, words, negation)]
    span = range(negation.words.start, inside[-1].words.stop if inside else negation.words.stop)
    if head is None:
        return Site(span, -1, False, "", moves)
    if len(inside) == 1:  # "not good" may also become "not bad"
        moves += [move for move in head.moves if move.kind == "swap"][:1]
    return Site(span, -head.side, head.sure or (head.side > 0 and negation.certain), "", moves)


def _excesses(text: str, words: Sequence[Word], taken: set[int], free: dict[int, Site]) -> Iterator[Site]:
    for index, word in enumerate(words[:-1]):
        blamed = index + 1 in free and free[index + 1].side < 0
        if word.key == "too" and index not in taken and not blamed and words[index + 1].key.isalpha():
            span = range(index, index + 1)
            news = ("wonderfully", "pleasantly", "suitably")
            yield Site(span, -1, False, "RB", [swap(text, words, span, -1, new) for new in news])
