"""Turn a sentence and its target side into T5's tokens, and tokens back into text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from antitone.rewriting.editor.spelling import Spelling

_PREFIXES = {-1: "Negative: ", 1: "Positive: "}


class Prompt(NamedTuple):
    ids: np.ndarray
    owners: np.ndarray  # for each, the token of the spelling that it is part of, or -1

    def by_token(self, values: np.ndarray) -> np.ndarray:
        """The highest of the values [ids and any padding, columns] within each token of the spelling."""
        highest = np.zeros((self.owners.max() + 2, values.shape[1]))
        np.maximum.at(highest, self.owners, values[: len(self.ids)])
        return highest[:-1]


class Prompter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def prompt(self, sentence: Spelling, side: int) -> Prompt:
        encoding = self._tokenizer.encode(_PREFIXES[side] + sentence.plain)
        ends = np.array([end for _, end in encoding.offsets]) - len(_PREFIXES[side])
        return Prompt(np.array(encoding.ids), np.searchsorted(sentence.starts(), ends) - 1)

    def output(self, plain: str) -> np.ndarray:
        return np.array(self._tokenizer.encode(plain).ids)

    def text(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(list(ids))
