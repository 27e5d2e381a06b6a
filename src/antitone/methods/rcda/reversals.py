"""What the generator may change, when it reverses a text as dual sentiment analysis does."""

from collections.abc import Callable, Sequence

import numpy as np

from antitone.text.choices import Choices
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.negation import affirmations, negations
from antitone.text.words import Word, split_words


class Reversals(Choices):
    """The choices in texts whose negations are gone. That reverses the words in their scope, which stay."""

    def __init__(self, texts: Sequence[str], options_of: Callable[[str], Sequence[str]]) -> None:
        found = list(map(_affirmed, texts))
        super().__init__([text for text, _ in found], options_of)
        self.spared = [spared for _, spared in found]  # for each text, a flag for each of its forms


def without_negations(text: str, words: Sequence[Word]) -> tuple[list[list[Edit]], set[int]]:
    """The edits that take away each negation, and the places of the negators and their scopes."""
    found = [each for each in negations([word.key for word in words]) if each.certain]
    spared = {
        place for each in found for place in range(each.words.start, max(each.words.stop, each.scope.stop))
    }
    return [next(affirmations(text, words, each))[1] for each in found], spared


def _affirmed(text: str) -> tuple[str, np.ndarray]:
    words = split_words(text)
    groups, spared = without_negations(text, words)
    edits = merge_edits(groups)
    if not edits:
        return text, np.zeros(1 + len(words), bool)
    starts = np.array([word.start for place, word in enumerate(words) if place not in spared], np.int64)
    before = np.searchsorted([edit.end for edit in edits], starts, side="right")  # edits, for each word
    untouched = starts < np.array([*(edit.start for edit in edits), len(text)])[before]
    growth = np.cumsum([0, *(len(edit.new) - edit.end + edit.start for edit in edits)])
    free = (starts + growth[before])[untouched]  # where they start in the new text
    text = apply_edits(text, edits)
    return text, ~np.isin([-1, *(word.start for word in split_words(text))], free)
