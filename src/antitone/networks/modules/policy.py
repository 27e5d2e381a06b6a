"""The policy network: an LSTM that picks, for each word, one option from a short list."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from antitone.networks.modules.lstm import run_backwards, run_lstm, word_embedding


class Policy(nn.Module):
    """`embedding` gives each word a vector of `inputs` numbers. There are `options` rows to choose among."""

    def __init__(self, embedding: nn.Module, inputs: int, size: int, options: int, both_ways: bool) -> None:
        super().__init__()
        self.embedding, self.width = embedding, size * (1 + both_ways)
        self.lstm = nn.LSTM(inputs, size, batch_first=True)
        self.backward_lstm = nn.LSTM(inputs, size, batch_first=True) if both_ways else None
        # RCDA's Eq. 1 has one binary classifier for each option: W_j and b_j are row j of these.
        self.output_weight = word_embedding(options, self.width)
        self.output_bias = nn.Embedding(options, 1)
        nn.init.zeros_(self.output_bias.weight)

    def states(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        """h_t, [batch, words, width]. Reading both ways needs the `mask` of the real words."""
        forward = run_lstm(self.lstm, vectors)
        if self.backward_lstm is None or mask is None:
            return forward
        return torch.cat([forward, run_backwards(self.backward_lstm, vectors, mask)], 2)

    def logits(self, states: Tensor, options: Tensor) -> Tensor:
        """Eq. 1 before the logistic, for each slot's own options [slots, K] alone."""
        return (self.output_weight(options) * states[..., None, :]).sum(-1) + self.output_bias(options)[
            ..., 0
        ]

    def log_probs(self, states: Tensor, options: Tensor, valid: Tensor) -> Tensor:
        """The log of Eq. 2 [slots, K]: the options' probabilities, normalised to sum to 1."""
        scores = functional.logsigmoid(self.logits(states, options))
        return scores.masked_fill(~valid, float("-inf")).log_softmax(1)


def either_or(logits: Tensor) -> Tensor:
    """Log-probabilities [..., 2] of no and yes, where yes has the probability sigmoid(logits)."""
    return functional.logsigmoid(torch.stack([-logits, logits], -1))
