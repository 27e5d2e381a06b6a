"""The one policy-gradient update, for any policy that makes one choice for each of a text's slots."""

import torch
from torch import Tensor


def sample(log_probs: Tensor, count: int) -> Tensor:
    """Eq. 3: `count` picks [slots, count] from each slot's distribution [slots, K]."""
    probabilities = log_probs.detach().exp()
    # The last bound is exactly 1 and each draw is below it, so an option of no probability is never picked.
    bounds = probabilities.cumsum(1)
    bounds = bounds / bounds[:, -1:]
    draws = torch.rand(len(log_probs), count, device=log_probs.device)
    return torch.searchsorted(bounds, draws, right=True)


def policy_loss(log_probs: Tensor, picks: Tensor, owner: Tensor, rewards: Tensor) -> Tensor:
    """Eq. 8, as a mean over the M samples and a sum over the texts.

    `log_probs` is [slots, K], `picks` [slots, M], `owner` [slots] and `rewards` [texts, M].
    """
    advantage = rewards - rewards.mean(1, keepdim=True)  # Eq. 7
    # log P(rewrite | text) is a sum over the text's slots, so each slot takes its text's advantage.
    return -(advantage[owner] * log_probs.gather(1, picks)).mean(1).sum()


def entropy(log_probs: Tensor) -> Tensor:
    """Of each slot's distribution, in nats. Near zero, the policy has stopped exploring."""
    return -(log_probs.exp() * log_probs).detach().nan_to_num().sum(1)
