"""The policy network: an LSTM that picks, for each word, one option from a short list."""

from torch import Tensor, nn
from torch.nn import functional

from antitone.nn.lstm import run_lstm, word_embedding


class Policy(nn.Module):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.embedding = word_embedding(words, size)
        self.lstm = nn.LSTM(size, size, batch_first=True)
        # Eq. 1 has one binary classifier for each word of the vocabulary: W_j and b_j are row j of these.
        self.output_weight = word_embedding(words, size)
        self.output_bias = nn.Embedding(words, 1)
        nn.init.zeros_(self.output_bias.weight)

    def states(self, ids: Tensor) -> Tensor:
        """h_t, [batch, words, size]."""
        return run_lstm(self.lstm, self.embedding(ids))

    def logits(self, states: Tensor, options: Tensor) -> Tensor:
        """Eq. 1 before the logistic, for each slot's own options [slots, K] alone."""
        return (self.output_weight(options) * states[:, None]).sum(2) + self.output_bias(options)[..., 0]

    def log_probs(self, states: Tensor, options: Tensor, valid: Tensor) -> Tensor:
        """The log of Eq. 2 [slots, K]: the options' probabilities, normalised to sum to 1."""
        scores = functional.logsigmoid(self.logits(states, options))
        return scores.masked_fill(~valid, float("-inf")).log_softmax(1)
