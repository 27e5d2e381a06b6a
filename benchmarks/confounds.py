"""Natural confounds: two fields mixed so that one is mostly blamed and the other mostly praised."""

import csv
import gzip
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from antitone.data.examples import Examples
from antitone.data.labels import LabelScale

SCALE = LabelScale(("negative", "positive"))
FIELDS = {
    "laptops": "semeval16_aspects",
    "restaurants": "semeval16_aspects",
    "food": "oats_aspects",
    "hotels": "oats_aspects",
    "courses": "oats_aspects",
    "uber": "uber_app",
    "android": "android_apps",
}
MIXES = ("laptops-restaurants", "food-hotels", "uber-android", "hotels-courses")  # the blamed field first
ROWS, TESTED = 1100, 200  # to learn from; of each field and label, to test on


def rows_of(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def half_of(text: str) -> str:
    return ("dev", "test")[zlib.crc32(text.encode()) % 2]


@cache
def texts_of(data: Path, field: str) -> dict[tuple[str, int], list[str]]:
    """By half and label: the distinct texts of 4 to 40 words that have only that label."""
    labels, found = defaultdict(set), defaultdict(list)
    for path in sorted((data / FIELDS[field]).glob("*.gz")):
        half = {"train": "dev", "test": "test"}.get(path.name.partition(".")[0])
        for row in rows_of(path):
            if row.get("domain", field) == field and 4 <= len(row["text"].split()) <= 40:
                labels[half or half_of(row["text"]), row["text"]].add(row["label"])
    for (half, text), (label, *others) in labels.items():
        if not others and label in SCALE.names:
            found[half, SCALE.names.index(label)].append(text)
    return {
        key: sorted(texts, key=lambda text: zlib.adler32(text[::-1].encode()) % 997)
        for key, texts in found.items()
    }


def examples_of(cells: dict[tuple[str, int], list[str]]) -> tuple[Examples, list[str]]:
    rows = [(text, field, label) for (field, label), texts in cells.items() for text in texts]
    texts, fields, labels = zip(*rows, strict=True)
    return Examples(list(texts), np.array(labels), SCALE), list(fields)


def mixed(data: Path, mix: str, skew: float, seed: int) -> tuple[Examples, list[str]]:
    """From the dev halves, with each row's field. A `skew` of 0.5 is balanced."""
    fields, random = mix.split("-"), np.random.default_rng(seed)
    size = min(ROWS / 2, len(texts_of(data, fields[0])["dev", 0]) / 0.95)
    cells = {}
    for usual, field in enumerate(fields):
        for label in (0, 1):
            texts, count = (
                texts_of(data, field)["dev", label],
                round(size * (skew if label == usual else 1 - skew)),
            )
            cells[field, label] = [texts[row] for row in random.permutation(len(texts))[:count]]
    return examples_of(cells)


def tested(data: Path, mix: str, opposite: bool, half: str = "test") -> Examples:
    """The opposite cases are praise of the blamed field, and blame of the praised one."""
    pairs = ((field, usual ^ opposite) for usual, field in enumerate(mix.split("-")))
    return examples_of(
        {(field, label): texts_of(data, field)[half, label][:TESTED] for field, label in pairs}
    )[0]
