"""The LSTM encoder."""

import torch
from torch import Tensor, nn

from antitone.nn.dropout import dropout
from antitone.nn.encoder import Encoder
from antitone.nn.tokenizers import UNKNOWN


def word_embedding(count: int, size: int) -> nn.Embedding:
    """Small initial vectors, so that what a rare word learns outweighs what it started with."""
    embedding = nn.Embedding(count, size)
    with torch.no_grad():
        embedding.weight.mul_(0.01)[UNKNOWN] = 0
    return embedding


def run_lstm(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    """States [batch, words, size] over padded rows, which unlike packed ones get a fused CPU kernel."""
    with torch.autocast(inputs.device.type, enabled=False):
        return lstm(inputs)[0]


def reverse_rows(ids: Tensor, mask: Tensor) -> Tensor:
    """Each row's real ids backwards, with its padding still last."""
    positions = mask.sum(1, keepdim=True) - 1 - torch.arange(ids.shape[1], device=ids.device)
    return ids.gather(1, positions % ids.shape[1])


class LstmEncoder(Encoder):
    kind = "lstm"
    window = None

    def __init__(
        self,
        words: int,
        embedding_size: int,
        size: int,
        bidirectional: bool,
        pooling: str,
        input_dropout: float,
    ) -> None:
        super().__init__()
        self.arguments = {
            "words": words,
            "embedding_size": embedding_size,
            "size": size,
            "bidirectional": bidirectional,
            "pooling": pooling,
            "input_dropout": input_dropout,
        }
        self.pooling, self.input_dropout = pooling, input_dropout
        self.embedding = word_embedding(words, embedding_size)
        self.directions = nn.ModuleList(
            nn.LSTM(embedding_size, size, batch_first=True) for _ in range(1 + bidirectional)
        )
        self.width = size * len(self.directions)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        pooled = []
        for backward, lstm in enumerate(self.directions):
            assert isinstance(lstm, nn.LSTM)
            inputs = self.embedding(reverse_rows(ids, mask) if backward else ids)
            states = run_lstm(lstm, dropout(inputs, self.input_dropout, self.training))
            if self.pooling == "max":
                pooled.append(states.masked_fill(~mask[..., None], -1).max(1).values)  # states exceed -1
            else:
                pooled.append(states[torch.arange(len(ids), device=ids.device), mask.sum(1) - 1])
        return torch.cat(pooled, 1)
