"""The Word Sentiment Network's two forms of training. Both see only each text's label."""

from collections.abc import Callable, Iterable
from itertools import starmap

import numpy as np
import torch
from torch import Tensor

from antitone.data.examples import Examples
from antitone.methods.word_sentiment.module import WordReadings
from antitone.networks.modules.policy import either_or
from antitone.networks.modules.word_batch import WordBatch, Words
from antitone.training.loop import Figures
from antitone.training.losses import BalancedLoss
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, sample, update_policy
from antitone.training.run import Run

_ENTROPY_BONUS = 0.5  # without it words run towards 0 or 1, the neutral ones too


def distance(readings: WordReadings, batch: WordBatch) -> Tensor:
    """For each text, the mean square of P_forward - P_backward over its words."""
    forward, backward = readings.logits.sigmoid().unbind(1)
    return batch.mean((forward - backward) ** 2)


Read = Callable[[np.ndarray], Iterable[tuple[WordBatch, WordReadings]]]  # some rows, a piece at a time
Pool = Callable[[Words, Tensor, Tensor], Tensor]  # a scorer's `class_logits`


class WordLosses:
    def __init__(self, read: Read, pool: Pool, train: Examples, optimiser: Optimiser, run: Run) -> None:
        self.read, self.pool, self.labels, self.optimiser, self.run = read, pool, train.labels, optimiser, run
        self.loss_of = BalancedLoss(train.labels, run, train.weights)

    def supervised(self, rows: np.ndarray) -> Figures:
        """One update on distance - log Pr(y | forward) - log Pr(y | backward)."""
        total = gaps = 0.0
        for batch, readings in self.read(rows):
            both = self.pool(batch, readings.weights, readings.polarities).unbind(1)
            gap = distance(readings, batch).sum()
            loss = self.run.config.word_agreement * gap + sum(
                self.loss_of(logits, batch.rows) for logits in both
            )
            (loss / len(rows)).backward()
            total, gaps = total + loss.item(), gaps + gap.item()
        self.optimiser.step()
        return {"loss": total / len(rows), "distance": gaps / len(rows)}

    def policy_gradient(self, rows: np.ndarray) -> Figures:
        """One update from sampled polarities, for -distance + Pr(y | forward) + Pr(y | backward)."""
        return update_policy(
            self.optimiser, starmap(self._roll_out, self.read(rows)), len(rows), Algorithm("group")
        )

    def _roll_out(self, batch: WordBatch, readings: WordReadings) -> Rollout:
        config = self.run.config
        log_probs = either_or(readings.logits.flatten())  # a slot for each word and direction
        picks = sample(log_probs, config.word_samples)
        polarities = 2.0 * picks.view(-1, 2, config.word_samples) - 1
        logits = self.pool(batch, readings.weights[..., None], polarities)  # [texts, 2, M, classes]
        labels = torch.as_tensor(self.labels[batch.rows], device=logits.device)
        right = (
            logits.softmax(3)[torch.arange(len(batch)), :, :, labels].sum(1)
            * self.loss_of.weights[batch.rows][:, None]
        )
        rewards = right - config.word_agreement * distance(readings, batch)[:, None]
        # The distance and the pooling depend on the weights directly, and not only through the samples.
        spread = batch.mean(-(log_probs.exp() * log_probs).view(-1, 4).sum(1) / 2)
        forecast = Forecast(log_probs, penalty=-(rewards.mean(1) + _ENTROPY_BONUS * spread).sum())
        return Rollout(forecast, picks, batch.owner.repeat_interleave(2), rewards.detach())
