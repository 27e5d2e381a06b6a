"""The LSTM encoder."""

import torch
from torch import Tensor, nn

from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.encoder import Encoder, exporting
from antitone.networks.modules.lstm.prefix_tree import pooled_states
from antitone.networks.tokenizers import UNKNOWN

# With fewer rows than this, or on a GPU, the fused kernel beats a loop over words.
_MANY_ROWS = 32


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


def run_backwards(lstm: nn.LSTM, inputs: Tensor, mask: Tensor) -> Tensor:
    """As `run_lstm`, reading each row from its last real word. The states stay in the words' order."""
    order = reverse_rows(
        mask.new_ones(mask.shape, dtype=torch.int64).flatten().cumsum(0).view_as(mask) - 1, mask
    ).flatten()

    def turned(rows: Tensor) -> Tensor:
        return rows.flatten(0, 1).index_select(0, order).view_as(rows)

    return turned(run_lstm(lstm, turned(inputs)))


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
            pooled.append(self._pool(lstm, reverse_rows(ids, mask) if backward else ids, mask))
        return torch.cat(pooled, 1)

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        vectors, states = dropout(self.embedding(ids), self.input_dropout, self.training), []
        for backward, lstm in enumerate(self.directions):
            assert isinstance(lstm, nn.LSTM)
            states.append(run_backwards(lstm, vectors, mask) if backward else run_lstm(lstm, vectors))
        return torch.cat(states, 2)

    def _pool(self, lstm: nn.LSTM, ids: Tensor, mask: Tensor) -> Tensor:
        frozen = not (self.training or torch.is_grad_enabled() or exporting())
        if frozen and ids.is_cpu and len(ids) >= _MANY_ROWS:
            return pooled_states(self.embedding, lstm, ids, mask, self.pooling)
        states = run_lstm(lstm, dropout(self.embedding(ids), self.input_dropout, self.training))
        if self.pooling == "max":
            return states.masked_fill(~mask[..., None], -1).max(1).values  # states exceed -1
        return states[torch.arange(ids.shape[0], device=ids.device), mask.sum(1) - 1]
