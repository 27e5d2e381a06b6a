"""How a set of labelled texts uses its words: which follow which, and which side each leans to."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from antitone.text.words import word_keys

_MOST_TEXTS = 20_000
_PRIOR = 20  # pairs' worth of belief that a word is as likely after this one as after any


class Usage:
    def __init__(self, texts: Iterable[str], sides: Iterable[int]) -> None:
        self._words: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._sides: dict[int, Counter[str]] = {side: Counter() for side in (-1, 0, 1)}
        for text, side in islice(zip(texts, sides, strict=True), _MOST_TEXTS):
            keys = ["", *word_keys(text), ""]
            self._words.update(keys)
            self._pairs.update(pairwise(keys))
            self._sides[side].update(keys)
        self._total = self._words.total()
        self._tilt = math.log((self._sides[1].total() + 1) / (self._sides[-1].total() + 1))

    def fluency(self, keys: Sequence[str]) -> float:
        """The log-probability of all but the first of these words, under a smoothed bigram model."""
        words, total = self._words, 0.0
        for pair in pairwise(keys):
            alone = (words[pair[1]] + 0.5) / self._total
            total += math.log((self._pairs[pair] + _PRIOR * alone) / (words[pair[0]] + _PRIOR))
        return total

    def lean(self, key: str) -> float:
        """The log-odds of the positive side."""
        return math.log((self._sides[1][key] + 2) / (self._sides[-1][key] + 2)) - self._tilt
