"""A classifier's arithmetic: an encoder and a linear head."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from antitone.config import Config
from antitone.errors import InputError
from antitone.networks.batches import TOKEN_BUDGET
from antitone.networks.classifier import Classifier
from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.encoder import SAMPLE, Encoder
from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.lstm import LstmEncoder
from antitone.networks.modules.pretrained import HuggingFaceClassifier, HuggingFaceEncoder, load_pretrained
from antitone.networks.modules.transformer import TransformerEncoder
from antitone.networks.tokenizers import START, UNKNOWN, AnyTokenizer, WordTokenizer
from antitone.networks.windows import Windows

_ENCODERS = {
    each.kind: each for each in (LstmEncoder, TransformerEncoder, HuggingFaceEncoder, HuggingFaceClassifier)
}
_HEAD_SIZE = 32
_LARGE_VOCABULARY = 30_000
_SCRATCH_WINDOW = 128


class ClassifierModule(TorchEngine):
    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__()
        self.encoder, self.shape = encoder, {"encoder": encoder.describe(), "classes": classes}
        self.dropout_rate = self.word_dropout = 0.0
        self.head = nn.Linear(encoder.width, classes)
        nn.init.normal_(self.head.weight, std=0.02)
        nn.init.zeros_(self.head.bias)

    @classmethod
    def restore(cls, description: dict[str, Any]) -> Self:
        return cls(restore_encoder(description["encoder"]), description["classes"])

    def read(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, classes], and the features that they came from."""
        features = self.encoder(self.with_dropped_words(ids), mask)
        return self.read_out(features), features

    def with_dropped_words(self, ids: Tensor) -> Tensor:
        if not (self.training and self.word_dropout):
            return ids
        dropped = (torch.rand(ids.shape, device=ids.device) < self.word_dropout) & (ids > START)
        return ids.masked_fill(dropped, UNKNOWN)

    def read_out(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return self.head(dropout(features.float(), self.dropout_rate, self.training))

    def forward(self, windows: Windows) -> Tensor:
        """Each text's logits, with gradients and dropout."""
        # Recomputing in the backward pass keeps a book-length text within the memory of one batch.
        recompute = max(windows.counts) > 1 and windows.tokens > self.training_tokens
        read = partial(checkpoint, self.read, use_reentrant=False) if recompute else self.read
        logits = torch.cat([read(*self.tensors(batch))[0] for batch in windows])[windows.order]
        if len(logits) == len(windows.counts):
            return logits
        return torch.stack([part.mean(0) for part in logits.split(windows.counts)])

    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        if self.training:
            self.eval()
        return super().run(graph, *arrays)

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        return {"read": SAMPLE}

    @property
    def training_tokens(self) -> int:
        """The token places in a batch. An LSTM, which has no window, keeps little for each."""
        return TOKEN_BUDGET * (8 if self.encoder.window is None else 4 if self.device.type == "cuda" else 1)

    def for_training(self, config: Config) -> Self:
        self.dropout_rate = config.dropout
        self.word_dropout = 0.0 if config.pretrained else config.word_dropout
        table = self.encoder.word_table().requires_grad_(not config.pretrained or config.tune_word_vectors)
        # Updating all of a large table at every step would make an epoch grow faster than the data.
        table.sparse = not config.pretrained and table.num_embeddings > _LARGE_VOCABULARY
        return self


def restore_encoder(description: dict[str, Any]) -> Encoder:
    return _ENCODERS[description["kind"]](**description["arguments"])


def new_classifier(config: Config, classes: int, words: Sequence[str]) -> Classifier:
    """A classifier to train. `words`, commonest first, is the vocabulary of an encoder from scratch."""
    tokenizer: AnyTokenizer
    if config.pretrained:
        tokenizer, encoder = load_pretrained(config.encoder, config.dropout)
    else:
        tokenizer = WordTokenizer.learn(words[: config.vocabulary_size])
        encoder = _from_scratch(config, len(tokenizer))
    return Classifier(ClassifierModule(encoder, classes).for_training(config), tokenizer)


def _from_scratch(config: Config, words: int) -> Encoder:
    size = config.hidden_size
    if config.encoder == "lstm":
        shape = config.embedding_size, size, config.bidirectional, config.pooling
        return LstmEncoder(words, *shape, config.embedding_dropout)
    if size % _HEAD_SIZE:
        raise InputError(f"A transformer's hidden_size must be a multiple of {_HEAD_SIZE}, not {size}.")
    layers = config.layers, size // _HEAD_SIZE, 2 * size
    encoder = TransformerEncoder(words, size, *layers, _SCRATCH_WINDOW, 1e-5, config.dropout)
    encoder.randomise()
    return encoder
