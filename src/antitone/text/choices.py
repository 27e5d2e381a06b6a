"""Texts as arrays of words with the options for each, so that rewriting is indexing."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from antitone.text.edits import apply_edits, replace_words
from antitone.text.privacy import commonest
from antitone.text.words import Numbering, split_words, word_keys

NO_OPTION = -1


class Choices:
    """A form is a word of the texts or an option for one. Form 0 opens each text, and pads."""

    def __init__(self, texts: Sequence[str], options_of: Callable[[str], Sequence[str]]) -> None:
        self.texts, numbers = texts, Numbering()
        self.words = [np.array([0, *(numbers[key] for key in word_keys(text))], np.int32) for text in texts]
        self.lengths = np.array([len(row) for row in self.words], np.int64)
        listed = [[numbers[option] for option in options_of(key)] for key in list(numbers)]
        self.options = np.full((len(listed), max(1, *map(len, listed))), NO_OPTION)  # [words' forms, K]
        for form, options in enumerate(listed):
            self.options[form, : len(options)] = options
        self.forms = list(numbers)

    def render(self, row: int, forms: np.ndarray) -> str:
        """Text `row` with its words turned into `forms`, which may be padded."""
        text, words = self.texts[row], self.words[row]
        changed = np.flatnonzero(forms[: len(words)] != words).tolist()
        replacements = {place - 1: self.forms[forms[place]] for place in changed}
        return apply_edits(text, replace_words(text, split_words(text), replacements))

    def by_frequency(self, known: Mapping[str, int], originals: bool) -> list[str]:
        """What a rewrite of the `known` words can hold, commonest first; with `originals`, they too."""
        counts = np.array([known.get(form, 0) for form in self.forms])
        source, column = np.nonzero(self.options != NO_OPTION)
        offered = np.bincount(self.options[source, column], counts[source], len(self.forms))
        if not originals:
            counts[source] = 0
        totals = zip(self.forms, (counts + offered).tolist(), strict=True)
        return commonest({form: total for form, total in totals if total})
