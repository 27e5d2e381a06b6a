"""A tokenizer, an encoder and a linear head. A text longer than the encoder's window is read in windows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from antitone.config import Config
from antitone.errors import InputError
from antitone.nn.batches import TOKEN_BUDGET
from antitone.nn.dropout import dropout
from antitone.nn.encoder import Encoder
from antitone.nn.lstm import LstmEncoder
from antitone.nn.pretrained import HuggingFaceClassifier, HuggingFaceEncoder, load_pretrained
from antitone.nn.tokenizers import START, UNKNOWN, SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.nn.transformer import TransformerEncoder
from antitone.nn.windows import read_in_windows

ENCODERS = {
    encoder.kind: encoder
    for encoder in (LstmEncoder, TransformerEncoder, HuggingFaceEncoder, HuggingFaceClassifier)
}
_HEAD_SIZE = 32
_SCRATCH_WINDOW = 128


class Classifier(nn.Module):
    def __init__(self, tokenizer: WordTokenizer | SubwordTokenizer, encoder: Encoder, classes: int) -> None:
        super().__init__()
        self.tokenizer, self.encoder = tokenizer, encoder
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
        self.encoder.word_table().requires_grad_(not config.pretrained)
        return self

    def describe(self) -> dict[str, Any]:
        return {
            "kind": self.encoder.kind,
            "arguments": self.encoder.arguments,
            "classes": self.head.out_features,
            "tokenizer": self.tokenizer.describe(),
        }

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Classifier":
        encoder = ENCODERS[description["kind"]](**description["arguments"])
        return cls(restore_tokenizer(description["tokenizer"]), encoder, description["classes"])

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    @property
    def token_budget(self) -> int:
        """An LSTM keeps little for each token, less without gradients, and is quick only with many rows."""
        if not isinstance(self.encoder, LstmEncoder):
            return TOKEN_BUDGET * (4 if self.device.type == "cuda" else 1)
        return (8 if torch.is_grad_enabled() else 32) * TOKEN_BUDGET

    def forward(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """Logits [texts, classes]."""
        return self._in_windows(lambda ids, mask: self.read_out(self._read(ids, mask)), tokens)

    @torch.no_grad()
    def features(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """What the head reads, [texts, width], with dropout off."""
        return self.eval()._in_windows(self._read, tokens).float()

    @torch.no_grad()
    def score(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """Logits on the CPU, with dropout off."""
        if not len(tokens):
            return torch.empty(0, self.head.out_features)
        return self.eval()(tokens).cpu()

    def read_out(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return self.head(dropout(features.float(), self.dropout_rate, self.training))

    def _read(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.training and self.word_dropout:
            dropped = (torch.rand(ids.shape, device=ids.device) < self.word_dropout) & (ids > START)
            ids = ids.masked_fill(dropped, UNKNOWN)
        return self.encoder(ids, mask)

    def _in_windows(self, read: Callable[[Tensor, Tensor], Tensor], tokens: Sequence[np.ndarray]) -> Tensor:
        return read_in_windows(
            read, tokens, self.tokenizer, self.encoder.window, self.token_budget, self.device
        )
