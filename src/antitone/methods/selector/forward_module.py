"""The policy as Ji (2019) has it: one LSTM reads forward, and its state knows what it has kept so far."""

import numpy as np
import torch
from torch import Tensor, nn

from antitone.methods.selector.module import GAIN, View
from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.lstm import run_lstm
from antitone.networks.modules.word_batch import Words


class ForwardSelectorModule(TorchEngine):
    """s_t = LSTM(s_t-1, [word_t, a_t-1]), and P(keep) = sigmoid(W s_t + b)."""

    threshold: Tensor

    def __init__(self, width: int, size: int, classes: int) -> None:
        super().__init__()
        self.shape = {"width": width, "size": size, "classes": classes}
        self.size = self.state_width = size
        self.embedding = nn.Linear(width, 2 * size)
        self.lstm = nn.LSTM(2 * size + 1, size, batch_first=True)
        self.output = nn.Linear(size, 1)
        self.verdict = nn.Linear(size, classes)  # only a warm-up teaches it
        self.register_buffer("threshold", torch.zeros(()))  # the logit above which a word is kept

    def forward(self, batch: Words, words: Tensor, actions: Tensor, noise: float = 0.0) -> View:
        """All the steps in one pass, given the `actions` [words] that were taken."""
        vectors = batch.grid(self.embedding(dropout(words[batch.forms], noise, training=True)))
        taken = vectors.new_zeros(batch.mask.numel()).index_copy(0, batch.cells, actions.to(vectors.dtype))
        previous = nn.functional.pad(taken.view_as(batch.mask)[:, :-1], (1, 0))
        grid = run_lstm(self.lstm, torch.cat([vectors, previous[..., None]], 2))
        verdict = self.verdict(grid.masked_fill(~batch.mask[..., None], -1).max(1).values)
        states = batch.flat(grid)
        # The state has already seen the action before, so the view's two logits are one.
        return View(batch.flat(vectors), states, verdict, GAIN * self.output(states).expand(-1, 2))

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        shapes = (3, self.shape["width"]), (3,), (3, self.size), (3, self.size)
        return {"keep": tuple(np.zeros(shape, np.float32) for shape in shapes)}

    def keep(self, words: Tensor, previous: Tensor, state: Tensor, cell: Tensor) -> tuple[Tensor, ...]:
        """One step for each text: how far its word's logit is above the threshold, and the new state."""
        with torch.autocast(words.device.type, enabled=False):  # rounding would change what is kept
            inputs = torch.cat([self.embedding(words), previous[:, None]], 1)
            _, (state, cell) = self.lstm(inputs[:, None], (state[None], cell[None]))
            return GAIN * self.output(state[0])[:, 0] - self.threshold, state[0], cell[0]

    def shift(self, amount: float) -> None:
        """Add to every logit."""
        self.output.bias.data += amount / GAIN
