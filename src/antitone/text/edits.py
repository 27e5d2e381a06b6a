"""Replace words in a text, keeping case and articles right and every other character as it was."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from antitone.text.words import Word

# Spellings that open with a vowel sound: "an honest", "an unimportant", but "a useful", "a unique".
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|onc?e\b|u[bcfklrstv][aeiou]|uni(?![mn]|d[ei])|unanim)[aeiou]|h(?:onest|onou?r|our|eir)"
)


@dataclass(frozen=True, order=True)
class Edit:
    """Put `new` in place of `text[start:end]`."""

    start: int
    end: int
    new: str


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


def replace_words(text: str, words: Sequence[Word], replacements: Mapping[int, str]) -> list[Edit]:
    """The edits, in order, that put `replacements[i]` in place of `words[i]`."""
    edits = []
    for index, new in sorted(replacements.items()):
        word = words[index]
        old = text[word.start : word.end]
        if index and words[index - 1].key == "a" and text[words[index - 1].end : word.start].isspace():
            start, end, _ = words[index - 1]
            article = "an" if _VOWEL_SOUND.match(new) else "a"
            if article != text[start:end].lower():
                shouted = text[start] == "A" and old.isupper()
                edits.append(Edit(start, end, match_case(article, old if shouted else text[start:end])))
        edits.append(Edit(word.start, word.end, match_case(new, old)))
    return edits
