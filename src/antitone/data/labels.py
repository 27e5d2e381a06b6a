"""Label spellings, and the order of classes from most negative to most positive."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from antitone.data.limits import MAX_CLASSES
from antitone.errors import InputError

Ends = tuple[float, float]
SIDE_NAMES = {-1: "negative", 0: "neutral", 1: "positive"}

# Commas part different names; slashes part spellings of one name.
_NAMES = {
    -4: "terrible, awful, horrible, worst, hate/hated, 😡",
    -2: "negative/neg/negativ/negativo/négatif, bad, poor, dislike/disliked, thumbs down/👎, down, sad, "
    "unhappy, dissatisfied/unsatisfied, unfavorable/unfavourable, rotten, detractor, bearish, -, :(, "
    "no/n/false, disagree, unlikely",
    0: "neutral/neu/neut/neutre/neutro, mixed, mid/middle, medium, average, ok/okay, fair, meh, so so, "
    "passive, 😐",
    2: "positive/pos/positiv/positivo/positif, good, great, like/liked, thumbs up/👍, up, happy, "
    "satisfied, favorable/favourable, fresh, promoter, bullish, +, :), recommended/recommend, yes/y/true, "
    "agree, likely",
    4: "excellent, amazing, outstanding, best, love/loved, 😍",
}
_KNOWN = {
    spelling: (name.split("/")[0], rank)
    for rank, names in _NAMES.items()
    for name in names.split(", ")
    for spelling in name.split("/")
}
_DEGREES = {"not": -1.0, "very": 1.5, "strongly": 1.5, "strong": 1.5, "highly": 1.5, "extremely": 1.75}
_DEGREES |= dict.fromkeys(("slightly", "somewhat", "weakly", "mildly", "mostly", "fairly"), 0.5)
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NUMBER = re.compile(
    r"(?:label_)?([+-]?\d{1,9}(?:[.,]\d+)?(?:e[+-]?\d\d?)?)(?: ?(?:/|out of|of) ?\d+)?(?:[ _-]?(?:stars?|★))?"
    r"(?: ?[-=] ?[a-z ]+)?"  # as in `5 - Very satisfied`
)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n"}
_STARS, _PROMOTER = (1.0, 5.0), (0.0, 10.0)
_NEUTRAL = {_PROMOTER: (7, 8), (1.0, 10.0): (5, 6)}  # by custom; any other scale has its midpoint
_ORDER_REMEDY = "List the labels, most negative first, with --labels a,b,c (in Python, labels=[...])."


class LabelError(InputError):
    """A fault in one label value, which a file reader can trace to its row."""

    def __init__(self, message: str, value: str = "") -> None:
        super().__init__(message)
        self.value = value


@dataclass(frozen=True)
class Meaning:
    """What a spelling stands for. Equal meanings are one label."""

    key: str | float
    rank: float | None = None  # a number's value, or a sentiment name's strength

    @property
    def is_number(self) -> bool:
        return isinstance(self.key, float)


@lru_cache(maxsize=1024)
def meaning(value: str) -> Meaning:
    plain = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    plain = plain.removeprefix("__label__").replace("\N{MINUS SIGN}", "-").replace("\ufe0f", "")
    plain = plain.rstrip(".") or plain
    if re.fullmatch("[★⭐]+☆*", plain):
        plain = str(len(plain.rstrip("☆")))
    if number := _NUMBER.fullmatch(
        re.sub("^[a-z]+", lambda word: _NUMBER_WORDS.get(word[0], word[0]), plain)
    ):
        amount = float(number[1].replace(",", "."))
        return Meaning(amount, amount)
    words = re.sub(r"(?<=\w)[_-](?=\w)", " ", plain)
    words = "neutral" if re.fullmatch("neither .+ n?or .+", words) else words
    if words in _KNOWN:
        return Meaning(*_KNOWN[words])
    degree, _, rest = words.partition(" ")
    if degree in _DEGREES and rest in _KNOWN:
        name, rank = _KNOWN[rest]
        return Meaning(f"{degree} {name}", _DEGREES[degree] * rank)
    return Meaning(plain)


def is_missing(value: str) -> bool:
    """Whether a cell is empty, or holds a spreadsheet's or database's word for empty."""
    return value.strip()[:5].casefold() in _MISSING


def is_label(value: str) -> bool:
    return len(value) <= 40 and meaning(value).rank is not None


def rating_ends(names: Sequence[str], known: Ends | None = None, column: str = "") -> Ends | None:
    """The ends of the usual scale that these numbers are on: the `known` one, if they may be part of it."""
    numbers = sorted(label.rank or 0 for label in map(meaning, names) if label.is_number) or [math.inf]
    low, high, clues = numbers[0], numbers[-1], " ".join([column, *names]).casefold()
    known = _STARS if re.search("star|★|⭐", clues) else _PROMOTER if "nps" in clues else known
    if known and known[0] <= low and high <= known[1] and (2 * high > known[1] or known == _STARS):
        return known
    if low < 0:  # but -1 among 1 to 5 is a code for no answer
        return (min(low, -high), max(-low, high)) if low >= -10 and high <= max(1, -2 * low) else None
    if high > 10:  # but 99 among 1 to 5 is another
        return (low, high) if numbers[(len(numbers) - 1) // 2] >= 10 and high <= 100 else None
    if high > 5:
        return float(low > 0), 10 if high > 7 else math.ceil(high)
    if high > 4 or low > 1:
        return _STARS
    return None if low == high == 1 else (math.floor(low), max(1, math.ceil(high)))


def sides_of(names: Sequence[str], ends: Ends | None) -> dict[str, int]:
    """-1, 0 or 1 for the labels that tell their side: numbers if most are numbers, and else known names."""
    labels = {name: meaning(name) for name in names}
    numeric = 2 * sum(label.is_number for label in labels.values()) > len(labels)
    if numeric and ends is None:
        return {}
    low, high = _NEUTRAL.get(ends, (sum(ends) / 2,) * 2) if numeric and ends else (0, 0)
    ranks = ((name, label.rank) for name, label in labels.items() if label.is_number == numeric)
    return {name: (rank > high) - (rank < low) for name, rank in ranks if rank is not None}


def quoted(values: Iterable[str], length: int = 40) -> str:
    """Users' values for a message: few, short, and with control characters escaped."""
    shown = [repr(value if len(value) <= length else value[:length] + "...") for value in values]
    return ", ".join(shown[:MAX_CLASSES]) + (", ..." if len(shown) > MAX_CLASSES else "")


@dataclass(frozen=True)
class LabelScale:
    """The classes of a task, most negative first, spelled as in the training data."""

    names: tuple[str, ...]
    by_order: bool = False  # of someone else's classifier, whose 1 may not be what the data calls 1
    ratings: Ends | None = field(default=None, compare=False)  # the scale of the training data's numbers

    @classmethod
    def infer(cls, values: Sequence[str], order: Sequence[str] | None = None) -> LabelScale:
        """The classes that occur in `values`, in the order given or else that of their meanings."""
        names: dict[Meaning, str] = {}
        for spelling, _ in Counter(str(value).strip() for value in values).most_common():
            if not spelling or (order is None and is_missing(spelling)):
                raise LabelError(f"the label {spelling!r} is missing. Label or remove its row.", spelling)
            names.setdefault(meaning(spelling), spelling)
            if len(names) > MAX_CLASSES:
                raise InputError(
                    f"There are more than {MAX_CLASSES} different labels: {quoted(names.values())}. "
                    "Choose another column with --label-column, or round the labels into fewer classes."
                )
        if len(names) < 2:
            found = f"Every row has the label {quoted(names.values())}" if names else "There are no labels"
            raise InputError(f"{found}. Training needs examples of at least two classes.")
        if order is None:
            return cls(_by_rank(names))
        given = cls(tuple(map(str, order)))
        if len(given._positions) < len(order):
            raise InputError(f"The order {quoted(given.names)} names one label twice. {_ORDER_REMEDY}")
        return cls(tuple(sorted(names.values(), key=given.index)))

    @cached_property
    def _positions(self) -> dict[Meaning, int]:
        return {meaning(name): position for position, name in enumerate(self.names)}

    def __contains__(self, value: str) -> bool:
        return meaning(value) in self._positions

    @property
    def sides(self) -> np.ndarray:
        """For each class -1, 0 or 1: negative, neutral or positive by its meaning, or else by its place."""
        sides = np.sign(2 * np.arange(len(self.names)) - (len(self.names) - 1))
        known = sides_of(self.names, self.ratings or rating_ends(self.names))
        ranks = [meaning(name).rank or 0 for name in known]
        # A given order may run against the meanings, as when 1 is the best grade.
        if direction := 1 if ranks == sorted(ranks) else -(ranks[::-1] == sorted(ranks)):
            places = {self.names.index(name): direction * side for name, side in known.items()}
            for place, side in places.items():
                sides[:place], sides[place:] = (
                    sides[:place].clip(max=side or -1),
                    sides[place:].clip(side or 1),
                )
            sides[list(places)] = list(places.values())
        return sides

    @property
    def places(self) -> np.ndarray:
        """For each class, from 0 at the most negative to 1 at the most positive, with neutral at a half."""
        sides = self.sides
        inward = 0 if 0 in sides else 0.5  # with no neutral class, the two sides are one step apart
        low, high = (np.arange(1, (sides == side).sum() + 1) - inward for side in (-1, 1))
        return (
            1 + np.r_[-low[::-1] / low.max(initial=0.5), sides[sides == 0], high / high.max(initial=0.5)]
        ) / 2

    def index(self, value: str) -> int:
        """The position of a label, in any equivalent spelling."""
        if (value := str(value)) not in self:
            cause = f"the label {quoted([value])} is not one of {quoted(self.names)}"
            raise LabelError(f"{cause}. Spell it as one of these, or remove its row.", value)
        return self._positions[meaning(value)]

    def encode(self, values: Sequence[str]) -> np.ndarray:
        return np.array([self.index(value) for value in values], dtype=np.int64)


def _by_rank(names: dict[Meaning, str]) -> tuple[str, ...]:
    """Order labels, given commonest first, by number or by sentiment."""
    listed = quoted(names.values())
    commonest = next(iter(names))
    for label, name in names.items():
        if label.rank is None or label.is_number != commonest.is_number:
            raise LabelError(
                f"cannot tell where the label {quoted([name])} belongs in the order of {listed}. "
                f"{_ORDER_REMEDY} If it is a slip, correct it.",
                name,
            )
    ranked = sorted(names, key=lambda label: label.rank or 0)
    for lower, upper in pairwise(ranked):
        if lower.rank == upper.rank:
            raise LabelError(
                f"cannot tell whether the label {names[upper]!r} is above, below or the same as "
                f"{names[lower]!r}. {_ORDER_REMEDY} If they are one class, spell them alike.",
                names[upper],
            )
    return tuple(names[label] for label in ranked)
