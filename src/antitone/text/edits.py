"""Replace words in a text, keeping case and articles right and every other character as it was."""

import re
from bisect import bisect, insort
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from antitone.text.words import Word

# Spellings that open with a vowel sound: "an honest", "an unimportant", but "a useful", "a unique".
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|onc?e\b|u[bcfklrstv][aeiou]|uni(?![mn]|d[ei])|unanim)[aeiou]|h(?:onest|onou?r|our|eir)"
)
_OPENERS = frozenset('.!?("')  # the word after one keeps the capital and the space of a deleted word


@dataclass(frozen=True, order=True)
class Edit:
    """Put `new` in place of `text[start:end]`."""

    start: int
    end: int
    new: str

    def shifted(self, offset: int) -> "Edit":
        return Edit(self.start + offset, self.end + offset, self.new)


def apply_edits(
    text: str,
    edits: Iterable[Edit],
    kept: Callable[[str], str] = str,
    changed: Callable[[str, str], str] = lambda old, new: new,
) -> str:
    """The edited text. To mark it up, `kept` draws each unchanged stretch and `changed` each edit."""
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [kept(text[position : edit.start]), changed(text[edit.start : edit.end], edit.new)]
        position = edit.end
    return "".join([*pieces, kept(text[position:])])


def match_case(new: str, old: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def article_for(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word) else "a"


def replace_words(text: str, words: Sequence[Word], replacements: Mapping[int, str]) -> list[Edit]:
    """The edits, in order, that put `replacements[i]` in place of `words[i]`."""
    spans = ((range(index, index + 1), new) for index, new in sorted(replacements.items()))
    return [edit for span, new in spans for edit in replace_span(text, words, span, new)]


def replace_span(text: str, words: Sequence[Word], span: range, new: str) -> list[Edit]:
    """Put `new` in place of the words of `span`, which may be empty; or delete them, if `new` is."""
    first, after = words[span.start], words[span.stop] if span.stop < len(words) else None
    start, end = first.start, words[span[-1]].end if span else first.start
    old, following = text[start:end], text[after.start : after.end] if after else ""
    opens = span.start == 0 or words[span.start - 1].key in _OPENERS
    if not span:
        shouted = len(following) > 1 and following.isupper()
        edit = Edit(start, end, f"{match_case(new, following) if shouted or opens else new} ")
    elif new:
        edit = Edit(start, end, match_case(new, old))
    elif after and opens:
        capital = old[:1].isupper() and following[:1].islower()
        edit = Edit(start, after.start + capital, following[:1].upper() * capital)
    else:
        edit = Edit(words[span.start - 1].end if span.start else start, end, "")
    return [*_article(text, words, span.start, new or following.lower(), old or following), edit]


def _article(text: str, words: Sequence[Word], index: int, new: str, old: str) -> list[Edit]:
    """What an article before `words[index]` needs, when `new` follows it in place of `old`."""
    if not index or words[index - 1].key != "a" or not new[:1].isalpha():
        return []
    start, end, _ = words[index - 1]
    article = article_for(new)
    if article == text[start:end].lower() or not text[end : words[index].start].isspace():
        return []
    shouted = text[start] == "A" and old.isupper()
    return [Edit(start, end, match_case(article, old if shouted else text[start:end]))]


def merge_edits(groups: Iterable[Sequence[Edit]]) -> list[Edit]:
    """The edits, in order, of each group that touches nothing that an earlier group changed."""
    merged: list[Edit] = []
    for group in groups:
        places = [bisect(merged, edit) for edit in group]
        if not any(
            edit.start == other.start or (edit.start < other.end and other.start < edit.end)
            for edit, place in zip(group, places, strict=True)
            for other in merged[max(0, place - 1) : place + 1]
        ):
            for edit in group:
                insort(merged, edit)
    return merged
