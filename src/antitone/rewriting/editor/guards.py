"""Undo the editor's needless changes, and refuse a changed fact, a rude word or a made-up one."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from antitone.rewriting.editor.drafts import UNMARKED, Sentence
from antitone.rewriting.editor.spelling import Change, Spelling
from antitone.text.candidates import FUNCTION_WORDS
from antitone.text.edits import Edit, apply_edits, article_for, match_case
from antitone.text.inflection import is_word
from antitone.text.ratings import ratings
from antitone.text.sentiment import senses

_ALIKE = 0.7  # two spellings of one word
_GLUED = 5  # letters in the shortest word that the editor makes up from pieces
_OPENERS = frozenset('.!?:("-—*')
_SIGNS = frozenset("$£€%")


def mend(sentence: Sentence, written: Spelling) -> Spelling | None:
    """What the editor wrote, less the changes that it had no call to make. None if nothing usable is left."""
    ours = sentence.spelling
    changes = [each for each in ours.changes(written) if _called_for(sentence, each)]
    rewrite = Spelling(apply_edits(ours.text, [each.edit for each in changes]))
    if articles := list(_articles(rewrite, ours.changes(rewrite))):
        rewrite = Spelling(apply_edits(rewrite.text, articles))
    changes = ours.changes(rewrite)
    allowed = not any(_touches_protected(sentence, each) for each in changes)
    return (
        rewrite
        if changes and rewrite.tokens and allowed and _keeps_facts(ours, rewrite, changes, sentence.side)
        else None
    )


def _called_for(sentence: Sentence, change: Change) -> bool:
    """The editor is apt to correct spelling, and to drop what it cannot make sense of."""
    old = sentence.spelling.text[change.edit.start : change.edit.end]
    unmarked = bool(change.old) and all(sentence.marks[at] < UNMARKED for at in change.old)
    respelt = SequenceMatcher(None, old, change.edit.new).ratio() > _ALIKE
    dropped = not change.new and (len(change.old) > 2 or not any(map(str.isalpha, old)))
    return not _touches_protected(sentence, change) and not (unmarked and (respelt or dropped))


def _touches_protected(sentence: Sentence, change: Change) -> bool:
    inside = {change.old.start - 1, change.old.start} <= sentence.protected
    return inside or not sentence.protected.isdisjoint(change.old)


def _articles(rewrite: Spelling, changes: Sequence[Change]) -> Iterator[Edit]:
    """Those that put "a" or "an" right before a new word."""
    places = {at for change in changes for at in range(max(1, change.new.start), change.new.stop + 1)}
    for at, (article, word) in enumerate(pairwise(rewrite.tokens), 1):
        old, right = rewrite.text[article.start : article.end], article_for(word.plain.lower())
        if at in places and word.spaced and word.plain.isalpha() and old.lower() in {"a", "an"} - {right}:
            yield Edit(article.start, article.end, match_case(right, old))


def _keeps_facts(sentence: Spelling, rewrite: Spelling, changes: Sequence[Change], side: int) -> bool:
    """Names and numbers stay as they are, except for a rating that goes to the new `side`."""
    olds, news = _ratings(sentence, -side), _ratings(rewrite, side)
    gone = [at for change in changes for at in change.old if at not in olds]
    come = [at for change in changes for at in change.new if at not in news]
    written = [rewrite.tokens[at].plain.lower() for at in come]
    present = {token.plain.lower() for token in sentence.tokens}
    return (
        _facts(sentence, gone) == _facts(rewrite, come)
        and bool(olds) >= bool(news - _ratings(sentence, side))
        and all(_may_write(word) for word in set(written) - present)
        and not any(sentence.hides_within(change.old) for change in changes)
    )


def _may_write(word: str) -> bool:
    known = (
        len(word) < _GLUED or not word.isalpha() or word in FUNCTION_WORDS or senses(word) or is_word(word)
    )
    return bool(known) and all(sense.polite for sense in senses(word))


def _ratings(sentence: Spelling, side: int) -> set[int]:
    found = ratings([token.plain.lower() for token in sentence.tokens])
    return {at for rating in found if rating.side == side for at in rating.words}


def _facts(sentence: Spelling, places: Sequence[int]) -> list[str]:
    words = [token.plain for token in sentence.tokens]
    return [
        words[at]
        for at in places
        if words[at] in _SIGNS or any(map(str.isdigit, words[at])) or _is_name(words, at)
    ]


def _is_name(words: Sequence[str], at: int) -> bool:
    """A handle, a capitalised word that is no plain English, or a part of a name such as Best Buy."""

    def capitalised(place: int) -> bool:
        return 0 <= place < len(words) and words[place][0].isupper() and words[place].split("'")[0] != "I"

    def inner(place: int) -> bool:
        return place > 0 and capitalised(place) and words[place - 1] not in _OPENERS

    if at and words[at - 1] == "@":
        return True
    lower = sum(word.islower() for word in words)
    if not inner(at) or lower < sum(map(capitalised, range(len(words)))):  # a title has capitals throughout
        return False
    key = words[at].lower().split("'")[0]
    plain = key in FUNCTION_WORDS or senses(key) or is_word(key) or "'t" in words[at]
    beside = [at - 1] * inner(at - 1) + [at + 1] * capitalised(at + 1)
    return not plain or any(words[place].lower().split("'")[0] not in FUNCTION_WORDS for place in beside)
