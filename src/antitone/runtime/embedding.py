"""Look up what a selector's policy knows from pretraining: a vector for a word, and a gist for a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from antitone.runtime.network import Network
from antitone.runtime.tokenizers import SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.runtime.windows import Windows, means
from antitone.text.candidates import Candidates
from antitone.text.passages import Passages


@dataclass
class Embedded:
    passages: Passages
    words: np.ndarray  # [forms, width]
    gists: np.ndarray  # [texts, width], of no width without an encoder


class Embedding(Network):
    """Its graph `pieces` looks up sub-words. With an encoder, which has a `window`, `gist` reads a text."""

    kind = "embeddings"

    def __init__(self, tokenizer: WordTokenizer | SubwordTokenizer, window: int | None) -> None:
        self.tokenizer, self.window = tokenizer, window

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> Self:
        encoder = description["encoder"]
        return cls(restore_tokenizer(description["tokenizer"]), encoder and encoder["arguments"]["window"])

    def embed(self, texts: Sequence[str]) -> Embedded:
        """A word's vector is the mean over its sub-words, or zeros where it has none."""
        passages = Passages(texts)
        pieces = self.tokenizer.encode(passages.forms)
        vectors = self.run("pieces", np.concatenate(pieces).astype(np.int64))[0]
        return Embedded(passages, means(vectors, list(map(len, pieces))), self.gists(texts))

    def gists(self, texts: Sequence[str]) -> np.ndarray:
        if self.window is None:
            return np.empty((len(texts), 0), np.float32)
        windows = Windows(self.tokenizer.encode(texts), self.tokenizer, self.window, self.reading_budget())
        return windows.mean(self, lambda *batch: self.run("gist", *batch)[0])
