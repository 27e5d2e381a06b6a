"""The seven unseen fields, from which no shipped weights learn. A hash of the text halves each."""

import csv
import gzip
import random
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

FIELDS = ("android_apps", "uber_app", "bank_apps", "hotels", "drugs", "amazon_categories", "employers")
SIDES = ("negative", "neutral", "positive")


@dataclass
class Sample:
    texts: list[str]
    labels: np.ndarray  # names

    def take(self, rows: np.ndarray | list[int]) -> "Sample":
        return Sample([self.texts[row] for row in rows], self.labels[rows])

    def first(self, **counts: int) -> "Sample":
        """At most so many rows of each label, and none of the others."""
        found = [np.flatnonzero(self.labels == label)[:count] for label, count in counts.items()]
        return self.take(np.sort(np.concatenate(found)))

    def two_sided(self, rows: int) -> "Sample":
        """The first rows that are not neutral, in the field's own proportions."""
        return self.take(np.flatnonzero(self.labels != "neutral")[:rows])


def table(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def half(data: Path, field: str, test: bool) -> Sample:
    """Its distinct texts, shuffled."""
    rows = {row["text"]: row["label"] for row in table(data / field / "all.csv.gz")}
    texts = [text for text in rows if zlib.crc32(text.encode()) % 2 == test]
    random.Random(0).shuffle(texts)
    return Sample(texts, np.array([rows[text] for text in texts]))


def balanced_accuracy(truth: np.ndarray, found: np.ndarray) -> float:
    return round(100 * float(np.mean([(found[truth == label] == label).mean() for label in set(truth)])), 2)
