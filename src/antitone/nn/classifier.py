"""A tokenizer, an encoder and a linear head."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from antitone.config import Config
from antitone.errors import InputError
from antitone.nn.dropout import dropout
from antitone.nn.encoder import SAMPLE, Encoder
from antitone.nn.lstm import LstmEncoder
from antitone.nn.pretrained import HuggingFaceClassifier, HuggingFaceEncoder, load_pretrained
from antitone.nn.runnable import Runnable
from antitone.nn.transformer import TransformerEncoder
from antitone.runtime.batches import TOKEN_BUDGET
from antitone.runtime.classifying import Classifying
from antitone.runtime.tokenizers import START, UNKNOWN, SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.runtime.windows import Windows
from antitone.text.candidates import Candidates

_ENCODERS = {
    encoder.kind: encoder
    for encoder in (LstmEncoder, TransformerEncoder, HuggingFaceEncoder, HuggingFaceClassifier)
}
_HEAD_SIZE = 32
_LARGE_VOCABULARY = 30_000
_SCRATCH_WINDOW = 128


def restore_encoder(description: dict[str, Any]) -> Encoder:
    return _ENCODERS[description["kind"]](**description["arguments"])


class Classifier(Runnable, Classifying):
    def __init__(self, tokenizer: WordTokenizer | SubwordTokenizer, encoder: Encoder, classes: int) -> None:
        Runnable.__init__(self)
        Classifying.__init__(self, tokenizer, encoder.window, classes)
        self.encoder = encoder
        self.dropout_rate = self.word_dropout = 0.0
        self.head = nn.Linear(encoder.width, classes)
        nn.init.normal_(self.head.weight, std=0.02)
        nn.init.zeros_(self.head.bias)

    @classmethod
    def create(cls, config: Config, classes: int, words: Sequence[str]) -> "Classifier":
        """A classifier to train. `words`, commonest first, is the vocabulary of an encoder from scratch."""
        if config.pretrained:
            return cls(*load_pretrained(config.encoder, config.dropout), classes).for_training(config)
        tokenizer, size = WordTokenizer(list(words[: config.vocabulary_size])), config.hidden_size
        encoder: Encoder
        if config.encoder == "lstm":
            encoder = LstmEncoder(
                len(tokenizer),
                config.embedding_size,
                size,
                config.bidirectional,
                config.pooling,
                config.embedding_dropout,
            )
        elif size % _HEAD_SIZE:
            raise InputError(f"A transformer's hidden_size must be a multiple of {_HEAD_SIZE}, not {size}.")
        else:
            encoder = TransformerEncoder(
                len(tokenizer),
                size,
                config.layers,
                size // _HEAD_SIZE,
                2 * size,
                _SCRATCH_WINDOW,
                1e-5,
                config.dropout,
            )
            encoder.randomise()
        return cls(tokenizer, encoder, classes).for_training(config)

    def for_training(self, config: Config) -> "Classifier":
        self.dropout_rate, self.word_dropout = (
            config.dropout,
            0.0 if config.pretrained else config.word_dropout,
        )
        # Fine-tuning hardly moves pretrained word vectors, which are a large share of the optimiser's work.
        table = self.encoder.word_table().requires_grad_(not config.pretrained)
        # Updating all of a large table at every step would make an epoch grow faster than the data.
        table.sparse = not config.pretrained and table.num_embeddings > _LARGE_VOCABULARY
        return self

    def describe(self) -> dict[str, Any]:
        return {
            "encoder": self.encoder.describe(),
            "classes": self.classes,
            "tokenizer": self.tokenizer.describe(),
        }

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "Classifier":
        encoder = restore_encoder(description["encoder"])
        return cls(restore_tokenizer(description["tokenizer"]), encoder, description["classes"])

    @property
    def token_budget(self) -> int:
        """In training. An LSTM, which has no window, keeps little for each token."""
        return TOKEN_BUDGET * (8 if self.window is None else 4 if self.device.type == "cuda" else 1)

    def reading_budget(self) -> int:
        return super().reading_budget() if self.window else 4 * self.token_budget

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        return {"read": SAMPLE}

    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        if self.training:
            self.eval()
        return super().run(graph, *arrays)

    def read(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        features = self._features(ids, mask)
        return self.read_out(features), features

    def forward(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """As `logits`, with gradients and dropout."""
        windows = Windows(tokens, self.tokenizer, self.window, self.token_budget)
        # Recomputing in the backward pass keeps a book-length text within the memory of one batch.
        recompute = max(windows.counts) > 1 and sum(map(len, tokens)) > self.token_budget
        read = partial(checkpoint, self.read, use_reentrant=False) if recompute else self.read
        logits = torch.cat([read(*self.tensors(batch))[0] for batch in windows])[windows.order]
        if len(logits) == len(tokens):
            return logits
        return torch.stack([part.mean(0) for part in logits.split(windows.counts)])

    def score(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """`logits` as a tensor on the CPU."""
        return torch.from_numpy(self.logits(tokens))

    def read_out(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return self.head(dropout(features.float(), self.dropout_rate, self.training))

    def _features(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.training and self.word_dropout:
            dropped = (torch.rand(ids.shape, device=ids.device) < self.word_dropout) & (ids > START)
            ids = ids.masked_fill(dropped, UNKNOWN)
        return self.encoder(ids, mask)
