"""The Word Sentiment Network of Ji (2019): each word's probability of being positive, read both ways."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from antitone.nn.policy import Policy
from antitone.nn.probe import Probe
from antitone.nn.word_batch import WordBatch, word_batches
from antitone.text.passages import Passages


@dataclass
class Encoded:
    """What the encoder makes of some texts. It reads each word by itself, so no word sees its sentence."""

    passages: Passages
    features: Tensor  # [forms, width]
    polarities: Tensor  # [forms]
    worded: Tensor  # [forms] false for punctuation, which stays at a probability of one half
    steers: Tensor  # [texts] the polarity of each whole text


@dataclass
class WordReadings:
    logits: Tensor  # [words, forward and backward] of P(positive)
    weights: Tensor  # [words, forward and backward], which sum to 1 over a text

    @property
    def polarities(self) -> Tensor:
        """2 P(positive) - 1."""
        return (self.logits / 2).tanh()


class WordScorer(nn.Module):
    """Two LSTMs correct each word's own polarity, one from the words before it and one from those after.

    A text's label comes from a weighted mean of its words. Only the weights may look at the whole text.
    """

    def __init__(self, width: int, size: int, classes: int, steering: bool) -> None:
        super().__init__()
        self.arguments = {"width": width, "size": size, "classes": classes, "steering": steering}
        self.policy = Policy(Probe(width, size), size, size, options=2, both_ways=True)
        self.correction = nn.Parameter(torch.zeros(2, size))
        self.neutral = nn.Parameter(torch.zeros(()))  # the polarity that the encoder gives a plain word
        self.log_steering = nn.Parameter(torch.tensor(1.0)) if steering else None
        # Each class has a place on the scale, and its logit falls with the distance from there.
        self.places = nn.Parameter(torch.linspace(-0.8, 0.8, classes))
        self.log_sharpness = nn.Parameter(torch.tensor(classes - 1.0).log())

    def forward(self, batch: WordBatch, encoded: Encoded, noise: float = 0.0) -> WordReadings:
        """`noise` is the rate of dropout, and of texts left unsteered, whose words must do the work."""
        vectors = batch.grid(self.policy.embedding(encoded.features[batch.forms], noise))
        states = batch.flat(self.policy.states(vectors, batch.mask))
        own, worded = (batch.spread(values) for values in (encoded.polarities - self.neutral, encoded.worded))
        logits = worded[:, None] * (own[:, None] + (states.unflatten(1, (2, -1)) * self.correction).sum(2))
        attention = self.policy.logits(states, torch.arange(2, device=states.device))
        if self.log_steering is not None:
            steers = encoded.steers[batch.rows] * self.log_steering.exp()
            if noise:
                steers = steers * (torch.rand_like(steers) >= noise)
            attention = attention + steers[batch.owner, None] * (logits.detach() / 2).tanh()
        return WordReadings(logits, batch.softmax(attention))

    def class_logits(self, batch: WordBatch, weights: Tensor, polarities: Tensor) -> Tensor:
        """[texts, ..., classes], from polarities [words, ...] between -1 and 1."""
        means = batch.total(weights * polarities)
        return -self.log_sharpness.exp() * (means[..., None] - self.places) ** 2

    @torch.no_grad()
    def read(self, encoded: Encoded) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each text's class logits, and a table of its words: the two logits and the mean weight."""
        logits = np.empty((len(encoded.passages.texts), len(self.places)), np.float32)
        words: dict[int, np.ndarray] = {}
        with torch.autocast(self.places.device.type, enabled=False):
            for batch in word_batches(encoded.passages, self.places.device):
                found = self(batch, encoded)
                both = self.class_logits(batch, found.weights, found.polarities)
                logits[batch.rows] = both.mean(1).cpu().numpy()
                words |= batch.by_row(torch.cat([found.logits, found.weights.mean(1, keepdim=True)], 1))
        return logits, [words[row] for row in range(len(words))]
