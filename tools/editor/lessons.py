"""Make lessons of pairs: run together and misspelt as people write, or spoilt to teach the marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from editor.pairs import Pair

from antitone.rewriting.editor.network import ODD, STALE
from antitone.rewriting.editor.prompts import Prompter
from antitone.rewriting.editor.spelling import Spelling

UNKNOWN = -1.0  # a mark that is not taught
_CLAUSE_END = re.compile(r"[,.;] | and ")
_HALF_DONE, _CARELESS = 0.3, 0.25  # shares of the lessons that can be so
_LONGEST_JOINED = 150  # characters
_STRAYS = ["not", "don't", "do", "no", "never", "was", "is", "very", "didn't", "at_all", "but"]


@dataclass(frozen=True)
class Lesson:
    ids: np.ndarray
    marks: np.ndarray  # [tokens, 2]
    output: np.ndarray | None  # None where only the marks are taught


class Teacher:
    def __init__(
        self, prompter: Prompter, writable: set[int], written: Sequence[Pair], joined: float, random: Random
    ) -> None:
        self._prompter, self._writable, self._joining, self._random = prompter, writable, joined, random
        self._by_side = {side: [pair for pair in written if pair.side == side] for side in (-1, 0, 1)}
        self._replacements = {
            side: [new for pair in pairs for old, new in pair.parts if old != new and new]
            for side, pairs in self._by_side.items()
        }

    def rewriting(self, pair: Pair, vary: bool = True) -> Lesson:
        pair = self._varied(pair) if vary else pair
        return self._lesson(self._half_done(pair), pair.new, pair.side, writes=True)

    def keeping(self, pair: Pair, writes: bool) -> Lesson:
        """A sentence that is already on the target side."""
        pair = self._varied(pair)
        return self._lesson(pair.new, pair.new, pair.side, writes)

    def spoilt(self, pair: Pair) -> Lesson:
        """A rewrite with one of its edits gone wrong."""
        pair, random = self._varied(pair), self._random
        place = random.choice([at for at, (old, new) in enumerate(pair.parts) if old != new])
        old, new = (text.split() for text in pair.parts[place])
        stray, other = random.choice(_STRAYS).split("_"), random.choice(self._replacements[pair.side]).split()
        cut = random.randint(0, len(new))
        ways = [old + new, new + old, [*new[:cut], *stray, *new[cut:]], other, other, other]
        ways += [new[1:], new[:-1], new[:1] + old[1:], old[:1] + new[1:]] * (len(new) > 1)
        words = " ".join(random.choice([way for way in ways if way not in (old, new)]))
        words = (words.capitalize() if pair.parts[place][1][:1].isupper() else words.lower()) or "the"
        text = "".join(words if at == place else new for at, (_, new) in enumerate(pair.parts))
        return self._lesson(text, pair.new, pair.side, writes=False, mark=ODD)

    def _lesson(self, text: str, right: str, side: int, writes: bool, mark: int = STALE) -> Lesson:
        sentence, rewrite = Spelling(text), Spelling(right)
        ids, owners = self._prompter.prompt(sentence, side or self._random.choice((-1, 1)))
        marks, last = np.zeros((len(ids), 2), np.float32), len(sentence.tokens) - 1
        for change in sentence.changes(rewrite):
            wrong = np.isin(owners, change.old or [min(change.old.start, last)])
            marks[wrong, mark] = 1
            marks[wrong, STALE] = UNKNOWN if mark == ODD else 1
        marks[owners < 0] = UNKNOWN
        output = self._prompter.output(rewrite.plain)
        return Lesson(ids, marks, output if writes and set(output) - set(ids) <= self._writable else None)

    def _half_done(self, pair: Pair) -> str:
        """At times, the sentence with its first or last clauses already rewritten."""
        cuts = [at for at in range(2, len(pair.parts) - 1) if _separates(pair, at)]
        if not cuts or self._random.random() > _HALF_DONE:
            return pair.old
        cut, first = self._random.choice(cuts), self._random.random() < 0.7
        return "".join(part[(at < cut) == first] for at, part in enumerate(pair.parts))

    def _varied(self, pair: Pair) -> Pair:
        random = self._random
        if random.random() < self._joining:
            other = random.choice(self._by_side[pair.side if random.random() < 0.65 else 0])
            if len(pair.old + other.old) < _LONGEST_JOINED:
                pair = self._joined(*random.sample([pair, other], 2))
        if random.random() < _CARELESS:
            lower, bare = random.random() < 0.6, random.random() < 0.4
            parts = [
                (typo, typo) if old == new and (typo := self._misspelt(old)) else (old, new)
                for old, new in _without_stop(pair).parts
            ]
            parts = [(old.lower(), new.lower()) for old, new in parts] if lower else parts
            parts = [
                (re.sub("[',]", "", old), re.sub("[',]", "", new))
                if bare and old == new
                else (old.replace("'", "") if bare else old, new)
                for old, new in parts
            ]
            pair = Pair(tuple(parts), pair.side)
        return pair

    def _joined(self, first: Pair, second: Pair) -> Pair:
        link = self._random.choice([", ", ", ", " and ", ", and ", " ", "... ", " - ", "; ", "."])
        parts = list(second.parts)
        start = next(at for at, part in enumerate(parts) if any(part))
        old, new = (text if re.match(r"I\b", text) else text[:1].lower() + text[1:] for text in parts[start])
        parts[start] = old, new
        return Pair((*_without_stop(first).parts, (link, link), *parts), first.side or second.side)

    def _misspelt(self, text: str) -> str:
        def slip(word: re.Match[str]) -> str:
            at = self._random.randrange(1, len(word[0]) - 1)
            return word[0][:at] + word[0][at + 1 :] if self._random.random() < 0.1 else word[0]

        return re.sub(r"[a-z]{5,}", slip, text)


def _without_stop(pair: Pair) -> Pair:
    old, new = pair.parts[-1]
    return Pair((*pair.parts[:-1], (old.rstrip(".!?:"), new.rstrip(".!?:"))), pair.side)


def _separates(pair: Pair, at: int) -> bool:
    """Whether that part is an unchanged end of a clause, with edits on both sides of it."""
    old, new = pair.parts[at]
    halves = pair.parts[:at], pair.parts[at + 1 :]
    return (
        old == new and bool(_CLAUSE_END.search(old)) and all(any(a != b for a, b in half) for half in halves)
    )
