"""Look up what a selector's policy knows from pretraining: a vector for each word and each text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from antitone.networks.network import TextNetwork
from antitone.networks.windows import Windows, means
from antitone.text.passages import Passages

if TYPE_CHECKING:
    from antitone.methods.selector.embeddings_module import EmbeddingsModule  # noqa: F401


@dataclass
class Embedded:
    passages: Passages
    words: np.ndarray  # [forms, width]
    text_vectors: np.ndarray  # [texts, width], of no width without an encoder


class Embeddings(TextNetwork["EmbeddingsModule"]):
    """Its graph `pieces` looks up sub-words. With an encoder, which has a `window`, `gist` reads a text."""

    kind = "embeddings"

    def embed(self, texts: Sequence[str]) -> Embedded:
        """A word's vector is the mean over its sub-words, or zeros where it has none."""
        passages = Passages(texts)
        pieces = self.tokenizer.encode(passages.forms)
        vectors = self.engine.run("pieces", np.concatenate(pieces).astype(np.int64))[0]
        return Embedded(passages, means(vectors, list(map(len, pieces))), self.text_vectors(texts))

    def text_vectors(self, texts: Sequence[str]) -> np.ndarray:
        if self.window is None:
            return np.empty((len(texts), 0), np.float32)
        windows = Windows(
            self.tokenizer.encode(texts), self.tokenizer, self.window, self.engine.batch_tokens(self.window)
        )
        return windows.mean(self.engine, lambda *batch: self.engine.run("gist", *batch)[0])
