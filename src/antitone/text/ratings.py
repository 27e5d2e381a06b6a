"""Ratings written into a review, such as "2/10" and "five stars"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_VALUES = {spelling: value for value, word in enumerate(_WORDS) for spelling in (word, str(value))}


class Rating(NamedTuple):
    words: range
    side: int
    mirrored: dict[int, str]  # the words that turn it into as strong a rating of the other side


def ratings(keys: Sequence[str]) -> Iterator[Rating]:
    for index, key in enumerate(keys):
        if key not in _VALUES or (index and keys[index - 1] in ("/", "of")):
            continue
        ahead, value = [*keys[index + 1 : index + 5], "", "", "", ""], _VALUES[key]
        stars = ahead[0] in ("star", "stars")
        rest = ahead[stars:]
        gap = 1 if rest[0] == "/" else 2 if rest[:2] == ["out", "of"] else 0
        if gap and _VALUES.get(rest[gap]) in (5, 10) and "/" not in rest[gap + 1 : gap + 2]:  # not a date
            top, length = _VALUES[rest[gap]], 2 + stars + gap
        elif stars and (value < 2 or ahead[0] == "stars"):
            top, length = 5 if value <= 5 else 10, 2
        else:
            continue
        new = min(top, top + 1 - value)
        if value <= top and abs(new - value) > 1:
            mirrored = {index: str(new) if key.isdigit() else _WORDS[new]}
            if stars and (new == 1) != (value == 1):
                mirrored[index + 1] = "star" if new == 1 else "stars"
            yield Rating(range(index, index + length), 1 if value > new else -1, mirrored)
