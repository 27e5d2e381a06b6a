"""The Word Sentiment Network of Ji (2019): each word's probability of being positive, read both ways."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.policy import Policy
from antitone.networks.modules.scaled_linear import ScaledLinear
from antitone.networks.modules.word_batch import SAMPLE, Words


class Codes(NamedTuple):
    features: Tensor  # [forms, width]
    polarities: Tensor  # [forms]
    worded: Tensor  # [forms] 0 for punctuation, which stays at a probability of one half
    steers: Tensor  # [texts] the polarity of each whole text


@dataclass
class WordReadings:
    logits: Tensor  # [words, forward and backward] of P(positive)
    weights: Tensor  # [words, forward and backward], which sum to 1 over a text

    @property
    def polarities(self) -> Tensor:
        """2 P(positive) - 1."""
        return (self.logits / 2).tanh()


class WordScorerModule(TorchEngine):
    """Two LSTMs correct each word's own polarity, one from the words before it and one from those after.

    A text's label comes from a weighted mean of its words. Only the weights may look at the whole text.
    """

    def __init__(self, width: int, size: int, classes: int, steering: bool) -> None:
        super().__init__()
        self.shape = {"width": width, "size": size, "classes": classes, "steering": steering}
        self.policy = Policy(ScaledLinear(width, size), size, size, options=2, both_ways=True)
        self.correction = nn.Parameter(torch.zeros(2, size))
        self.neutral = nn.Parameter(torch.zeros(()))  # the polarity that the encoder gives a plain word
        self.log_steering = nn.Parameter(torch.tensor(1.0)) if steering else None
        # Each class has a place on the scale, and its logit falls with the distance from there.
        self.places = nn.Parameter(torch.linspace(-0.8, 0.8, classes))
        self.log_sharpness = nn.Parameter(torch.tensor(classes - 1.0).log())

    def forward(self, batch: Words, encoded: Codes, noise: float = 0.0) -> WordReadings:
        """`noise` is the rate of dropout, and of texts left unsteered, whose words must do the work."""
        vectors = batch.grid(self.policy.embedding(encoded.features[batch.forms], noise))
        states = batch.flat(self.policy.states(vectors, batch.mask))
        own, worded = (batch.spread(values) for values in (encoded.polarities - self.neutral, encoded.worded))
        logits = worded[:, None] * (
            own[:, None] + (states.view(-1, *self.correction.shape) * self.correction).sum(2)
        )
        attention = self.policy.logits(states, torch.arange(2, device=states.device))
        if self.log_steering is not None:
            steers = encoded.steers[batch.texts] * self.log_steering.exp()
            if noise:
                steers = steers * (torch.rand_like(steers) >= noise)
            attention = attention + steers[batch.owner][:, None] * (logits.detach() / 2).tanh()
        return WordReadings(logits, batch.softmax(attention))

    def class_logits(self, batch: Words, weights: Tensor, polarities: Tensor) -> Tensor:
        """[texts, ..., classes], from polarities [words, ...] between -1 and 1."""
        means = batch.total(weights * polarities)
        return -self.log_sharpness.exp() * (means[..., None] - self.places) ** 2

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        shapes = (7, self.shape["width"]), (7,), (7,), (3,)
        return {"score": (*(np.zeros(shape, np.float32) for shape in shapes), *SAMPLE.layout)}

    def score(self, *tensors: Tensor) -> tuple[Tensor, Tensor]:
        codes, batch = Codes(*tensors[:4]), Words(*tensors[4:])
        with torch.autocast(self.places.device.type, enabled=False):
            found = self(batch, codes)
            both = self.class_logits(batch, found.weights, found.polarities)
        return both.mean(1), torch.cat([found.logits, found.weights.mean(1, keepdim=True)], 1)
