"""Label spellings, and the order of classes from most negative to most positive."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from antitone.data.limits import MAX_CLASSES
from antitone.errors import InputError

if TYPE_CHECKING:
    import numpy as np

# Commas part different names; slashes part spellings of one name.
_NAMES = {
    -4: "terrible, awful, horrible, worst, hate/hated, 😡",
    -2: "negative/neg/negativ/negativo/négatif, bad, poor, dislike/disliked, thumbs down/👎, down, sad, "
    "unhappy, dissatisfied/unsatisfied, unfavorable/unfavourable, rotten, detractor, bearish, -, :(, "
    "no/n/false",
    0: "neutral/neu/neut/neutre/neutro, mixed, mid/middle, medium, average, ok/okay, fair, meh, so so, "
    "passive, 😐",
    2: "positive/pos/positiv/positivo/positif, good, great, like/liked, thumbs up/👍, up, happy, "
    "satisfied, favorable/favourable, fresh, promoter, bullish, +, :), recommended/recommend, yes/y/true",
    4: "excellent, amazing, outstanding, best, love/loved, 😍",
}
_KNOWN = {
    spelling: (name.split("/")[0], rank)
    for rank, names in _NAMES.items()
    for name in names.split(", ")
    for spelling in name.split("/")
}
_DEGREES = {"not": -1.0, "very": 1.5, "strongly": 1.5, "strong": 1.5, "highly": 1.5, "extremely": 1.75}
_DEGREES |= dict.fromkeys(("slightly", "somewhat", "weakly", "mildly", "mostly"), 0.5)
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}
_NUMBER = re.compile(
    r"(?:label_)?([+-]?\d{1,9}(?:[.,]\d+)?(?:e[+-]?\d\d?)?)(?: ?(?:/|out of|of) ?\d+)?(?:[ _-]?(?:stars?|★))?"
)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n"}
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
    if words in _KNOWN:
        return Meaning(*_KNOWN[words])
    degree, _, rest = words.partition(" ")
    if degree in _DEGREES and rest in _KNOWN:
        name, rank = _KNOWN[rest]
        return Meaning(f"{degree} {name}", _DEGREES[degree] * rank)
    return Meaning(plain)


def is_missing(value: str) -> bool:
    """Whether a label cell is empty, or holds a spreadsheet's or database's word for empty."""
    return value.strip().casefold() in _MISSING


def group_stars(value: str) -> str:
    """`negative`, `neutral` or `positive`, for a rating from 1 to 5 or a sentiment name."""
    label = meaning(value)
    if label.rank is None or (label.is_number and not 1 <= label.rank <= 5):
        raise LabelError(
            f"the label {quoted([value])} is not a rating from 1 to 5, so it cannot be grouped into "
            "two or three classes. Correct it, or use the labels ungrouped.",
            value,
        )
    lean = label.rank - 3 if label.is_number else label.rank
    return "negative" if lean < 0 else "positive" if lean > 0 else "neutral"


def quoted(values: Iterable[str]) -> str:
    """Users' values for a message: few, short, and with control characters escaped."""
    shown = [repr(value if len(value) <= 40 else value[:40] + "...") for value in values]
    return ", ".join(shown[:MAX_CLASSES]) + (", ..." if len(shown) > MAX_CLASSES else "")


@dataclass(frozen=True)
class LabelScale:
    """The classes of a task, most negative first, spelled as in the training data."""

    names: tuple[str, ...]
    # Someone else's classifier may call NEGATIVE what the data calls 0. Then as many labels match in order.
    by_order: bool = False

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

    @property
    def sides(self) -> np.ndarray:
        """For each class -1, 0 or 1: whether it is below, at or above the middle of the scale."""
        import numpy as np

        return np.sign(2 * np.arange(len(self.names)) - (len(self.names) - 1))

    def index(self, value: str) -> int:
        """The position of a label, in any equivalent spelling."""
        value = str(value)
        position = self._positions.get(meaning(value))
        if position is None:
            raise LabelError(
                f"the label {quoted([value])} is not one of {quoted(self.names)}. "
                "Spell it as one of these, or remove its row.",
                value,
            )
        return position

    def encode(self, values: Sequence[str]) -> np.ndarray:
        import numpy as np

        scale = self.matching(values)
        return np.array([scale.index(value) for value in values], dtype=np.int64)

    def matching(self, values: Sequence[str]) -> LabelScale:
        """The scale that gives these values their positions: this one, or their own by order."""
        if self.by_order and any(meaning(str(value)) not in self._positions for value in set(values)):
            with suppress(InputError):
                if len((own := LabelScale.infer(values)).names) == len(self.names):
                    return own
        return self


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
