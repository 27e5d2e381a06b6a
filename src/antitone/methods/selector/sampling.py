"""What the selector's phases share: sampling its actions, and holding it to the share of words to keep."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from antitone.data.examples import Examples
from antitone.methods.selector.embeddings import Embeddings
from antitone.methods.selector.predictor import follow, text_starts
from antitone.networks.modules.policy import either_or
from antitone.networks.modules.word_batch import WordBatch
from antitone.training.policy_gradient import sample
from antitone.training.run import Run

_STIFFNESS = 5.0


class EmbeddedExamples:
    """Embedded texts, with their labels and their vectors on the device."""

    def __init__(self, examples: Examples, embeddings: Embeddings, run: Run) -> None:
        with run.precision():
            self.embedded = embeddings.embed(examples.texts)
        self.passages, self.labels, self.weights = self.embedded.passages, examples.labels, examples.weights
        vectors = self.embedded.words, self.embedded.text_vectors
        self.words, self.text_vectors = embeddings.module.tensors(vectors)


def draw_actions(logits: Tensor, batch: WordBatch) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """Sampled actions [words], and the function that picks from [words, 2] what applies after each."""
    choices = sample(either_or(logits.flatten()), 1).view(-1, 2)
    actions = follow(choices.bool().cpu().numpy(), batch.lengths).astype(np.int64)
    before = np.roll(actions, 1)
    before[text_starts(batch.lengths)] = 0
    previous = torch.from_numpy(before).to(logits.device)[:, None]
    return torch.from_numpy(actions).to(logits.device), lambda both: both.gather(1, previous)[:, 0]


def share_penalty(chances: Tensor, batch: WordBatch, share: float) -> Tensor:
    """The cost of a batch's straying from `share`, summed over its texts. Keeping all is free at 1."""
    texts = max(1, int(np.count_nonzero(batch.lengths)))
    return (share < 1) * _STIFFNESS * texts * (batch.mean(chances).sum() / texts - share) ** 2


def kept_share(actions: np.ndarray, lengths: np.ndarray) -> float:
    """The mean over the texts that have words, each of which keeps one at least."""
    if not len(actions):
        return 0.0
    kept = np.add.reduceat(actions.astype(np.int64), text_starts(lengths))
    return float((kept.clip(1) / lengths[lengths > 0]).mean())


def threshold_for(logits: np.ndarray, lengths: np.ndarray, share: float) -> float:
    """The lowest threshold at which the texts keep no more than `share`. At 1 the policy has its way."""
    if share == 1:
        return 0.0
    low, high = float(logits.min(initial=0)), float(logits.max(initial=0))
    for _ in range(20):
        middle = (low + high) / 2
        if kept_share(follow(logits > middle, lengths), lengths) > share:
            low = middle
        else:
            high = middle
    return high
