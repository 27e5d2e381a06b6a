"""What the selector's phases share: sampling its actions, and holding it to the share of words to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from antitone.data.examples import Examples
from antitone.methods.selector.embeddings import Embedded, Embeddings
from antitone.methods.selector.module import View
from antitone.methods.selector.predictor import ForwardSelector, Selector, follow, text_starts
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


@dataclass
class Drawn:
    """One sampled selection from each text of a batch."""

    view: View
    actions: Tensor  # [words]
    applying: Callable[[Tensor], Tensor]  # picks from [words, 2] what applies after the action before
    again: Callable[[], View]  # of the same actions, with the latest weights


def draw(selector: Selector, batch: WordBatch, source: EmbeddedExamples, noise: float = 0.0) -> Drawn:
    module = selector.module
    if not isinstance(selector, ForwardSelector):
        look = partial(module, batch, source.words, source.text_vectors, noise)
        view = look()
        return Drawn(view, *draw_actions(view.logits, batch), look)
    # A logit passes a bar of logistic noise with the probability sigmoid(logit).
    bars = torch.rand(len(batch.owner)).logit().numpy() - float(module.threshold)
    actions, applying = _taken(selector.walk(source.embedded.words, batch.source, bars) > 0, batch)
    look = partial(module, batch, source.words, actions, noise)
    return Drawn(look(), actions, applying, look)


def draw_actions(logits: Tensor, batch: WordBatch) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    """`Drawn.actions` and `Drawn.applying`, from the logits after a deleted word and after a kept one."""
    choices = sample(either_or(logits.flatten()), 1).view(-1, 2)
    return _taken(follow(choices.bool().cpu().numpy(), batch.lengths), batch)


def _taken(kept: np.ndarray, batch: WordBatch) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
    actions, device = kept.astype(np.int64), batch.owner.device
    before = np.roll(actions, 1)
    before[text_starts(batch.lengths)] = 0
    previous = torch.from_numpy(before).to(device)[:, None]
    return torch.from_numpy(actions).to(device), lambda both: both.gather(1, previous)[:, 0]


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


def set_threshold(selector: Selector, embedded: Embedded, share: float) -> np.ndarray:
    """To the lowest at which the texts keep no more than `share`. At 1 the policy has its way.

    Returns the margins there.
    """
    threshold, lengths = selector.module.threshold.zero_(), embedded.passages.lengths
    logits = selector.margins(embedded)
    if share == 1:
        return logits

    def margins_at(value: float) -> np.ndarray:
        threshold.fill_(value)
        # Another threshold sends the forward policy along another path, with other logits.
        return selector.margins(embedded) if isinstance(selector, ForwardSelector) else logits - value

    low, high = float(logits.min(initial=0)), float(logits.max(initial=0))
    for _ in range(20):
        middle = (low + high) / 2
        if kept_share(follow(margins_at(middle) > 0, lengths), lengths) > share:
            low = middle
        else:
            high = middle
    return margins_at(high)
