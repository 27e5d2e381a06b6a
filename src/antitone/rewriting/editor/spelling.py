"""A sentence as the editor reads it, and the way back from what it writes to edits of the user's own text."""

import html
import unicodedata
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import regex

from antitone.text.edits import Edit
from antitone.text.words import APOSTROPHE, LINK, whole_words

# T5 has no token for most other characters. They are hidden from it, and so they stay.
_LEGIBLE = regex.compile(r"[ !-;=>?-\[\]_a-z|£€°\u2013\u2014]+")
_PLAIN = str.maketrans({"“": '"', "”": '"', "`": "'"})
_CLOSING = frozenset(".,!?;")
_LONGEST_ACRONYM, _LONGEST_WORD = 3, 30


class Token(NamedTuple):
    start: int
    end: int
    plain: str
    spaced: bool  # whether the editor reads a space before it


class Change(NamedTuple):
    edit: Edit
    old: range  # of the sentence's tokens
    new: range  # of the rewrite's


class Spelling:
    """`plain` is the text in ASCII, with single spaces, no shouting and no links or emoji."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens, end = text, list[Token](), 0
        self._shouted = text.isupper() and sum(map(str.isalpha, text)) > _LONGEST_ACRONYM
        for word in whole_words(text):
            written = text[word.start : word.end]
            plain = _plain(written)
            if word.key == LINK or len(plain) > _LONGEST_WORD or not _LEGIBLE.fullmatch(plain):
                continue
            if self._shouted or (plain.isupper() and len(plain) > _LONGEST_ACRONYM) or plain == "NOT":
                plain = (
                    plain.capitalize() if not self.tokens or word.key[:2] in ("i", "i'") else plain.lower()
                )
            spaced = bool(self.tokens) and word.start > end and plain not in _CLOSING
            self.tokens.append(Token(word.start, word.end, plain, spaced))
            end = word.end
        self.plain = "".join(" " * token.spaced + token.plain for token in self.tokens)

    def starts(self) -> list[int]:
        """Where each token begins in `plain`."""
        found, place = [], 0
        for token in self.tokens:
            found.append(place + token.spaced)
            place = found[-1] + len(token.plain)
        return found

    def changes(self, rewrite: "Spelling") -> list[Change]:
        """What turns this text into one that reads as `rewrite` does. A change of case alone is none."""
        ours, theirs = ([token.plain for token in each.tokens] for each in (self, rewrite))
        return [
            Change(self._edit(range(a, b), rewrite, range(c, d)), range(a, b), range(c, d))
            for kind, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
            if kind != "equal" and "".join(ours[a:b]).lower() != "".join(theirs[c:d]).lower()
        ]

    def hides_within(self, tokens: range) -> bool:
        """Whether something that the editor cannot see lies between two of those tokens."""
        inside = self.tokens[tokens.start : tokens.stop]
        return any(self.text[one.end : two.start].strip() for one, two in pairwise(inside))

    def _edit(self, old: range, rewrite: "Spelling", new: range) -> Edit:
        gone, come = self.tokens[old.start : old.stop], rewrite.tokens[new.start : new.stop]
        words = "".join(" " * token.spaced + token.plain for token in come).lstrip()
        if self._shouted or (
            gone
            and all(self._shouts(token) for token in gone if token.plain.isalnum())
            and any(map(self._shouts, gone))
        ):
            words = words.upper()
        if "’" in self.text:
            words = words.replace("'", "’")
        # Whether a space must come before the new words, and after them.
        before, after = rewrite._spaced(new.start), rewrite._spaced(new.stop)
        if not gone:
            if old.start and (not before or old.start == len(self.tokens) or not self._spaced(old.start)):
                place = self.tokens[old.start - 1].end
                return Edit(
                    place, place, " " * before + words + " " * (after and not self._spaced(old.start))
                )
            place = self.tokens[old.start].start
            return Edit(place, place, words + " " * after)
        start, end = gone[0].start, gone[-1].end
        left = len(self.text[:start].rstrip()) if old.start else start
        right = len(self.text) - len(self.text[end:].lstrip()) if old.stop < len(self.tokens) else end
        had_before, had_after = self._spaced(old.start), self._spaced(old.stop)
        if not come:
            if after and had_before:
                return Edit(left, end, "") if had_after else Edit(start, end, "")
            if after:
                return Edit(start, end, " " * (not had_after))
            return Edit(left, right if had_after else end, "")
        start, end = left if had_before > before else start, right if had_after > after else end
        return Edit(start, end, " " * (before > had_before) + words + " " * (after > had_after))

    def _spaced(self, index: int) -> bool:
        return index < len(self.tokens) and self.tokens[index].spaced

    def _shouts(self, token: Token) -> bool:
        return len(token.plain) > 2 and self.text[token.start : token.end].isupper()


def _plain(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    spelled = html.unescape(regex.sub(APOSTROPHE, "'", "".join(word.split()))).translate(_PLAIN)
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", spelled))
