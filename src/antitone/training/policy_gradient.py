"""The one policy-gradient update, for any policy that makes one choice for each of a text's slots.

RCDA's update, vanilla policy gradient, actor-critic and PPO differ in three settings: see `Algorithm`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor

from antitone.training.optimiser import Optimiser

_KL_EVERY = 4  # batches; measuring it costs a forward pass


@dataclass(frozen=True)
class Algorithm:
    # What a reward is measured against: its text's other samples, the other texts, a learnt V(t), or nothing.
    baseline: Literal["group", "batch", "critic", "none"] = "group"
    clip: float | None = None  # how far a slot's probability ratio may move from 1 and still gain
    passes: int = 1  # updates from each batch of samples


@dataclass
class Forecast:
    """What the policy makes of some texts."""

    log_probs: Tensor  # [slots, K]
    values: Tensor | None = None  # [slots] the critic's V(t)
    penalty: Tensor | float = 0.0  # any loss that needs no samples, summed over the texts


@dataclass
class Rollout:
    """Samples drawn from a forecast, and what they earned."""

    forecast: Forecast
    picks: Tensor  # [slots, M]
    owner: Tensor  # [slots] the text that each is in
    rewards: Tensor  # [texts, M], paid at the end
    again: Callable[[], Forecast] | None = None  # with the latest weights; later passes and the KL need it


def sample(log_probs: Tensor, count: int) -> Tensor:
    """Eq. 3: `count` picks [slots, count] from each slot's distribution [slots, K]."""
    probabilities = log_probs.detach().exp()
    # The last bound is exactly 1 and each draw is below it, so an option of no probability is never picked.
    bounds = probabilities.cumsum(1)
    bounds = bounds / bounds[:, -1:]
    draws = torch.rand(len(log_probs), count, device=log_probs.device)
    return torch.searchsorted(bounds, draws, right=True)


def advantages(rollout: Rollout, baseline: str) -> Tensor:
    """[slots, M]. log P(picks | text) is a sum over the text's slots, so each takes its text's reward."""
    rewards, values = rollout.rewards, rollout.forecast.values
    if baseline == "none":
        return rewards[rollout.owner]
    if baseline == "critic":
        assert values is not None
        return rewards[rollout.owner] - values.detach()[:, None]
    expected = rewards.mean(1, keepdim=True) if baseline == "group" else rewards.mean()  # the first is Eq. 7
    return (rewards - expected)[rollout.owner]


def policy_loss(forecast: Forecast, rollout: Rollout, algorithm: Algorithm) -> Tensor:
    """A mean over the M samples and a sum over the texts. At a ratio of 1 its gradient is that of Eq. 8."""
    advantage, sampled_from = advantages(rollout, algorithm.baseline), rollout.forecast.log_probs.detach()
    ratio = (forecast.log_probs.gather(1, rollout.picks) - sampled_from.gather(1, rollout.picks)).exp()
    gain = ratio * advantage
    if algorithm.clip is not None:
        gain = gain.minimum(ratio.clamp(1 - algorithm.clip, 1 + algorithm.clip) * advantage)
    loss = forecast.penalty - gain.mean(1).sum()
    if algorithm.baseline == "critic":
        assert forecast.values is not None
        error = forecast.values[:, None] - rollout.rewards[rollout.owner]
        loss = loss + error.square().sum() * len(rollout.rewards) / max(1, error.numel())
    return loss


def update_policy(
    optimiser: Optimiser, rollouts: Iterable[Rollout], texts: int, algorithm: Algorithm
) -> dict[str, float]:
    """Update the policy from one batch of `texts` texts, which come in as many rollouts as memory needs.

    Returns the mean reward, a slot's mean entropy and, now and then, how far the update moved a slot (KL).
    """
    done, watched = [], optimiser.steps % (_KL_EVERY * algorithm.passes) == 0
    for rollout in rollouts:
        (policy_loss(rollout.forecast, rollout, algorithm) / texts).backward()
        done.append(rollout)
    optimiser.step()
    repeatable = [(rollout, rollout.again) for rollout in done if rollout.again]
    for _ in range(1, algorithm.passes):
        for rollout, again in repeatable:
            (policy_loss(again(), rollout, algorithm) / texts).backward()
        optimiser.step()
    with torch.no_grad():
        before = torch.cat([rollout.forecast.log_probs for rollout in done])
        figures = {"reward": torch.cat([rollout.rewards for rollout in done]), "entropy": entropy(before)}
        if repeatable and watched:
            after = torch.cat([again().log_probs for _, again in repeatable])
            figures["kl"] = (before.exp() * (before - after)).nan_to_num().sum(1)
        return {name: float(values.mean().nan_to_num()) for name, values in figures.items()}


def entropy(log_probs: Tensor) -> Tensor:
    """Of each slot's distribution, in nats. Near zero, the policy has stopped exploring."""
    return -(log_probs.exp() * log_probs).detach().nan_to_num().sum(1)
