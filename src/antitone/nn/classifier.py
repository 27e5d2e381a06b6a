"""A tokenizer, an encoder and a linear head. A text longer than the encoder's window is read in windows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from antitone.config import Config
from antitone.errors import InputError
from antitone.nn.batches import TOKEN_BUDGET, by_length, pad
from antitone.nn.dropout import dropout
from antitone.nn.encoder import Encoder
from antitone.nn.lstm import LstmEncoder
from antitone.nn.pretrained import HuggingFaceEncoder, load_pretrained
from antitone.nn.tokenizers import START, UNKNOWN, SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.nn.transformer import TransformerEncoder

_ENCODERS = {encoder.kind: encoder for encoder in (LstmEncoder, TransformerEncoder, HuggingFaceEncoder)}
_HEAD_SIZE = 32
_SCRATCH_WINDOW = 128


class Classifier(nn.Module):
    def __init__(
        self,
        tokenizer: WordTokenizer | SubwordTokenizer,
        encoder: Encoder,
        classes: int,
        dropout_rate: float = 0.0,
        word_dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.tokenizer, self.encoder = tokenizer, encoder
        self.dropout_rate, self.word_dropout = dropout_rate, word_dropout
        self.head = nn.Linear(encoder.width, classes)
        nn.init.normal_(self.head.weight, std=0.02)
        nn.init.zeros_(self.head.bias)

    @classmethod
    def create(cls, config: Config, classes: int, words: Sequence[str]) -> "Classifier":
        """A classifier to train. `words`, commonest first, is the vocabulary of an encoder from scratch."""
        if config.pretrained:
            return cls(*load_pretrained(config.encoder, config.dropout), classes, config.dropout)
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
        return cls(tokenizer, encoder, classes, config.dropout, config.word_dropout)

    def describe(self) -> dict[str, Any]:
        return {
            "kind": self.encoder.kind,
            "arguments": self.encoder.arguments,
            "classes": self.head.out_features,
            "tokenizer": self.tokenizer.describe(),
        }

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Classifier":
        encoder = _ENCODERS[description["kind"]](**description["arguments"])
        return cls(restore_tokenizer(description["tokenizer"]), encoder, description["classes"])

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    @property
    def token_budget(self) -> int:
        """An LSTM keeps little for each token, less without gradients, and is quick only with many rows."""
        if not isinstance(self.encoder, LstmEncoder):
            return TOKEN_BUDGET
        return (8 if torch.is_grad_enabled() else 32) * TOKEN_BUDGET

    def forward(self, tokens: Sequence[np.ndarray]) -> Tensor:
        """Logits [texts, classes]: the mean over each text's windows."""
        windows, counts = self._windows(tokens)
        batches = by_length([len(window) for window in windows], self.token_budget)
        # Recomputing in the backward pass keeps a book-length text within the memory of one batch.
        recompute = torch.is_grad_enabled() and counts.max() > 1 and sum(map(len, tokens)) > self.token_budget
        parts = []
        for batch in batches:
            ids, mask = pad([windows[index] for index in batch], self.device, self.tokenizer.padding)
            parts.append(
                checkpoint(self._read, ids, mask, use_reentrant=False) if recompute else self._read(ids, mask)
            )
        logits = torch.cat(parts)[torch.from_numpy(np.argsort(np.concatenate(batches)))]
        if len(windows) == len(tokens):
            return logits
        return torch.stack([part.mean(0) for part in logits.split(counts.tolist())])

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
        return self.read_out(self.encoder(ids, mask))

    def _windows(self, tokens: Sequence[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
        """Each text in the fewest windows of equal length, and how many it took."""
        prefix, suffix = np.array(self.tokenizer.prefix, np.int32), np.array(self.tokenizer.suffix, np.int32)
        room = self.encoder.window and self.encoder.window - len(prefix) - len(suffix)
        counts = [-(-len(row) // room) if room and len(row) else 1 for row in tokens]
        windows = [
            np.concatenate([prefix, piece, suffix])
            for row, count in zip(tokens, counts, strict=True)
            for piece in (np.array_split(row, count) if count > 1 else [row])
        ]
        # A tokenizer with no special tokens leaves an empty text with nothing to read.
        return [row if len(row) else np.array([self.tokenizer.padding]) for row in windows], np.array(counts)
