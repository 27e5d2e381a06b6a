"""Texts as arrays of whole words, from which any selection of words can be spelled out again."""

from collections.abc import Sequence

import numpy as np
import regex

from antitone.text.words import Numbering, whole_words

_MARKS = regex.compile(r"[\p{P}\p{Sm}\p{Sc}\p{Sk}]*")


class Passages:
    """A form is a distinct word of the texts. Form 0 is empty, and pads."""

    def __init__(self, texts: Sequence[str]) -> None:
        numbers, tables = Numbering(), []
        for text in texts:
            rows = [(start, end, numbers[key]) for start, end, key in whole_words(text)]
            tables.append(np.array(rows, np.int32).reshape(-1, 3))
        self.texts, self.forms = texts, list(numbers)
        self.spans = [table[:, :2] for table in tables]  # [words, start and end]
        self.words = [table[:, 2] for table in tables]  # [words] forms
        self.lengths = np.array([len(table) for table in tables], np.int64)

    @property
    def worded(self) -> np.ndarray:
        """For each form, whether it can mean something by itself: a word or an emoji, and no bare mark."""
        return np.array([not _MARKS.fullmatch(form) for form in self.forms])

    def render(self, row: int, places: list[int] | np.ndarray) -> str:
        """The words of text `row` at `places`, in order, as written. A space stands for each gap."""
        runs: list[list[int]] = []
        text, last = self.texts[row], -2
        for place, (start, end) in zip(places, self.spans[row][places].tolist(), strict=True):
            if place == last + 1:  # neighbours are one slice of the text
                runs[-1][1] = end
            else:
                runs.append([start, end])
            last = place
        return " ".join([text[start:end] for start, end in runs])
