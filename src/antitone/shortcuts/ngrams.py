"""Count every word and phrase that recurs in some texts, in time linear in their length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from antitone.text.words import Numbering


@dataclass
class Grams:
    """The recurring phrases of one length. An occurrence is a place in the corpus's `words`."""

    length: int
    places: np.ndarray  # [occurrences] grouped by phrase, and ascending in each
    bounds: np.ndarray  # [phrases + 1] into `places`

    @property
    def owners(self) -> np.ndarray:
        """[occurrences] the phrase that each is of."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def of(self, phrase: int) -> np.ndarray:
        return self.places[self.bounds[phrase] : self.bounds[phrase + 1]]


@dataclass(frozen=True)
class Term:
    """A word or phrase that goes with a label."""

    keys: tuple[str, ...]
    label: int
    rows: np.ndarray  # of each occurrence
    starts: np.ndarray  # its place among that row's words

    def uses(self, most: int) -> list[tuple[int, int]]:
        """The row and place of some occurrences, from all over the texts."""
        step = -(-len(self.rows) // most)
        return list(zip(self.rows[::step].tolist(), self.starts[::step].tolist(), strict=True))


class NumberedTexts:
    """Texts end to end, as numbers. The key "" ends each text, and no phrase includes it."""

    def __init__(self, texts: Iterator[Sequence[str]]) -> None:
        numbers = Numbering()
        rows = [np.array([numbers[key] for key in (*keys, "")]) for keys in texts]
        self.keys, self.words = list(numbers), np.concatenate(rows)
        self.rows = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows])
        self.starts = np.cumsum([0, *map(len, rows)])  # of each row, in `words`

    def grams(self, fewest: int, longest: int) -> Iterator[Grams]:
        """Of each length in turn, those with at least `fewest` occurrences."""
        places = np.arange(len(self.words))
        prefixes = np.zeros_like(places)
        for length in range(1, longest + 1):
            last = self.words[places + length - 1]
            places, codes = places[last > 0], (prefixes * len(self.keys) + last)[last > 0]
            order = np.argsort(codes, kind="stable")
            counts = np.unique(codes[order], return_counts=True)[1]
            places = places[order][np.repeat(counts >= fewest, counts)]
            if not len(places):
                return
            grams = Grams(length, places, np.concatenate([[0], counts[counts >= fewest].cumsum()]))
            prefixes = grams.owners
            yield grams

    def spell(self, place: int, length: int) -> tuple[str, ...]:
        return tuple(self.keys[word] for word in self.words[place : place + length].tolist())
