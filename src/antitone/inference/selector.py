"""The keep/delete policy of Ji (2019): an LSTM over pretrained word embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from antitone.nn.dropout import dropout
from antitone.nn.embeddings import Embedded, Embeddings
from antitone.nn.policy import Policy
from antitone.nn.probe import Probe
from antitone.nn.word_batch import WordBatch, word_batches
from antitone.text.passages import Passages

_SURE = 4.0  # the margin, in logits, past which a text counts as no easier
_GAIN = 3.0  # an LSTM's states are small, and a policy should be able to commit
_PROBE_GAIN = 0.3  # the probe has many inputs, so each step moves it far


@dataclass
class View:
    """What the selector makes of a batch."""

    vectors: Tensor  # [words, size] of each word by itself
    states: Tensor  # [words, width] s_t
    verdict: Tensor  # [texts, classes] the policy's own guess at the label
    logits: Tensor  # [words, 2] of keeping a word, after a deleted word and after a kept one


class Selector(nn.Module):
    """P(keep) is sigmoid(W s_t + b), with another W and b added where the word before was kept.

    `thrift` lowers it in a text whose label the policy is sure of, which leaves more words for hard texts.
    """

    thrift: Tensor
    threshold: Tensor

    def __init__(self, embeddings: Embeddings, size: int, classes: int) -> None:
        super().__init__()
        self.embeddings, self.size = embeddings, size
        self.policy = Policy(nn.Linear(embeddings.width, 2 * size), 2 * size, size, options=2, both_ways=True)
        self.verdict = nn.Linear(self.policy.width, classes)
        # A text's gist reaches the LSTM only as a guess at the label, which leaves it little to memorise.
        self.probe = Probe(embeddings.encoder.width, classes) if embeddings.encoder else None
        self.hint = nn.Linear(classes, 2 * size, bias=False) if self.probe else None
        self.register_buffer("thrift", torch.zeros(()))
        self.register_buffer("threshold", torch.zeros(()))  # the logit above which a word is kept

    def forward(self, batch: WordBatch, embedded: Embedded, noise: float = 0.0) -> View:
        """`noise` is the rate of dropout."""
        vectors = batch.grid(
            self.policy.embedding(dropout(embedded.words[batch.forms], noise, training=True))
        )
        inputs, guess = dropout(vectors, noise / 2, training=True), 0.0
        if self.probe and self.hint and embedded.gists is not None:
            guess = _PROBE_GAIN * self.probe(embedded.gists[batch.rows], noise / 4)
            inputs = (
                inputs + _GAIN * self.hint(guess.detach().softmax(1) - 1 / self.verdict.out_features)[:, None]
            )
        grid = self.policy.states(inputs, batch.mask)
        verdict = guess + self.verdict(grid.masked_fill(~batch.mask[..., None], -1).max(1).values)
        best, second = verdict.detach().topk(2).values.unbind(1)
        sureness = _SURE * ((best - second) / _SURE).tanh()
        states = batch.flat(grid)
        logits = _GAIN * self.policy.logits(states, torch.arange(2, device=states.device)).cumsum(1)
        return View(batch.flat(vectors), states, verdict, logits - self.thrift * sureness[batch.owner, None])

    @torch.no_grad()
    def logits(self, embedded: Embedded) -> np.ndarray:
        """`View.logits` of every word of the texts, text after text."""
        parts: dict[int, np.ndarray] = {}
        device = self.threshold.device
        with torch.autocast(device.type, enabled=False):  # rounding would change what is kept
            for batch in word_batches(embedded.passages, device):
                parts |= batch.by_row(self(batch, embedded).logits)
        return np.concatenate([parts[row] for row in range(len(parts))])

    def shift(self, amount: float) -> None:
        """Add to every logit."""
        self.policy.output_bias.weight.data[0] += amount / _GAIN

    def select(self, texts: Sequence[str]) -> tuple[Passages, list[np.ndarray]]:
        """The texts' words, and the places of those that each keeps."""
        embedded = self.embeddings(texts)
        logits, lengths = self.logits(embedded), embedded.passages.lengths
        return embedded.passages, kept_places(
            follow(logits > float(self.threshold), lengths), logits, lengths
        )

    def describe(self) -> dict[str, Any]:
        return {
            "embeddings": self.embeddings.describe(),
            "size": self.size,
            "classes": self.verdict.out_features,
        }

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Selector":
        return cls(Embeddings.restore(description["embeddings"]), description["size"], description["classes"])


def openings(lengths: np.ndarray) -> np.ndarray:
    """Where each text that has words begins, in a flat run of them."""
    return (lengths.cumsum() - lengths)[lengths > 0]


def follow(choices: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each word's action, from what it would be [words, 2] after a deleted word and after a kept one.

    Where the two agree, or a text opens, the past is forgotten. From there on each word either repeats the
    last action or reverses it, so counting reversals takes the place of a loop over the words.
    """
    after_deleted, after_kept = choices.T
    forgets = after_deleted == after_kept
    forgets[openings(lengths)] = True
    anchor = np.maximum.accumulate(np.where(forgets, np.arange(len(choices)), 0))
    reversals = (after_deleted & ~after_kept).cumsum()
    return after_deleted[anchor] ^ ((reversals - reversals[anchor]) % 2 == 1)


def kept_places(actions: np.ndarray, logits: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """The places that each text keeps. One that would lose every word keeps its likeliest."""
    places = []
    for end, length in zip(lengths.cumsum().tolist(), lengths.tolist(), strict=True):
        kept = actions[end - length : end].nonzero()[0]
        places.append(
            kept if len(kept) or not length else logits[end - length : end, 0].argmax(0, keepdims=True)
        )
    return places
