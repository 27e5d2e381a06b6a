"""The keep/delete policy of Ji (2019): an LSTM over pretrained word embeddings."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.policy import Policy
from antitone.networks.modules.scaled_linear import ScaledLinear
from antitone.networks.modules.word_batch import SAMPLE, Words

_SURE = 4.0  # the margin, in logits, past which a text counts as no easier
GAIN = 3.0  # an LSTM's states are small, and a policy should be able to commit
_PROBE_GAIN = 0.3  # the probe has many inputs, so each step moves it far


@dataclass
class View:
    """What the selector makes of a batch."""

    vectors: Tensor  # [words, size] of each word by itself
    states: Tensor  # [words, width] s_t
    verdict: Tensor  # [texts, classes] the policy's own guess at the label
    logits: Tensor  # [words, 2] of keeping a word, after a deleted word and after a kept one


class SelectorModule(TorchEngine):
    """P(keep) is sigmoid(W s_t + b), with another W and b added where the word before was kept.

    `thrift` lowers it in a text whose label the policy is sure of, which leaves more words for hard texts.
    """

    thrift: Tensor
    threshold: Tensor

    def __init__(self, width: int, gist_width: int, size: int, classes: int) -> None:
        super().__init__()
        self.shape = {"width": width, "gist_width": gist_width, "size": size, "classes": classes}
        self.size = size
        self.policy = Policy(nn.Linear(width, 2 * size), 2 * size, size, options=2, both_ways=True)
        self.state_width = self.policy.width
        self.verdict = nn.Linear(self.state_width, classes)
        # A text's vector reaches the LSTM only as a guess at the label, which leaves little to memorise.
        self.probe = ScaledLinear(gist_width, classes) if gist_width else None
        self.hint = nn.Linear(classes, 2 * size, bias=False) if self.probe else None
        self.register_buffer("thrift", torch.zeros(()))
        self.register_buffer("threshold", torch.zeros(()))  # the logit above which a word is kept

    def forward(self, batch: Words, words: Tensor, text_vectors: Tensor, noise: float = 0.0) -> View:
        """`noise` is the rate of dropout."""
        vectors = batch.grid(self.policy.embedding(dropout(words[batch.forms], noise, training=True)))
        inputs, guess = dropout(vectors, noise / 2, training=True), 0.0
        if self.probe and self.hint:
            guess = _PROBE_GAIN * self.probe(text_vectors[batch.texts], noise / 4)
            inputs = (
                inputs + GAIN * self.hint(guess.detach().softmax(1) - 1 / self.verdict.out_features)[:, None]
            )
        grid = self.policy.states(inputs, batch.mask)
        verdict = guess + self.verdict(grid.masked_fill(~batch.mask[..., None], -1).max(1).values)
        best, second = verdict.detach().topk(2).values.unbind(1)
        sureness = _SURE * ((best - second) / _SURE).tanh()
        states = batch.flat(grid)
        logits = GAIN * self.policy.logits(states, torch.arange(2, device=states.device)).cumsum(1)
        return View(
            batch.flat(vectors), states, verdict, logits - self.thrift * sureness[batch.owner][:, None]
        )

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        shapes = (7, self.shape["width"]), (3, self.shape["gist_width"])
        return {"keep": (*(np.zeros(shape, np.float32) for shape in shapes), *SAMPLE.layout)}

    def keep(self, words: Tensor, text_vectors: Tensor, *layout: Tensor) -> Tensor:
        with torch.autocast(words.device.type, enabled=False):  # rounding would change what is kept
            return self(Words(*layout), words, text_vectors).logits - self.threshold

    def shift(self, amount: float) -> None:
        """Add to every logit."""
        self.policy.output_bias.weight.data[0] += amount / GAIN
