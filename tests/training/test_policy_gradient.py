"""VPG, actor-critic and PPO as settings of the one update."""

import pytest
import torch
from torch import nn

from antitone.networks.modules.policy import either_or
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import (
    Algorithm,
    Forecast,
    Rollout,
    advantages,
    policy_loss,
    sample,
    update_policy,
)

OWNER, REWARDS = torch.tensor([0, 0, 1]), torch.tensor([[1.0], [0.2]])
ALGORITHMS = {"vpg": Algorithm("batch"), "ac": Algorithm("critic"), "ppo": Algorithm("critic", 0.2, 3)}


def rollout(logits, values=None):
    return Rollout(Forecast(either_or(logits), values), torch.tensor([[1], [0], [1]]), OWNER, REWARDS)


def test_each_baseline_is_taken_from_the_delayed_reward():
    played = rollout(torch.zeros(3), torch.tensor([0.9, 0.5, 0.5]))
    assert advantages(played, "batch")[:, 0].tolist() == pytest.approx([0.4, 0.4, -0.4])
    assert advantages(played, "critic")[:, 0].tolist() == pytest.approx([0.1, 0.5, -0.3])


def test_ppos_first_pass_is_actor_critic():
    logits, values = torch.randn(3, requires_grad=True), torch.rand(3, requires_grad=True)
    gradients = []
    for name in ("ac", "ppo"):
        played = rollout(logits, values)
        loss = policy_loss(played.forecast, played, ALGORITHMS[name])
        gradients.append(torch.cat(torch.autograd.grad(loss, [logits, values])))
    torch.testing.assert_close(*gradients)
    reinforce = (values - REWARDS[OWNER, 0]) * (torch.tensor([1, 0, 1]) - logits.sigmoid())
    torch.testing.assert_close(gradients[0][:3], reinforce)


def test_ppo_clips_each_word_by_itself_and_only_where_it_would_gain():
    played = rollout(torch.zeros(3))  # the advantages are 0.4, 0.4 and -0.4
    moved = torch.tensor(
        [2.0, -0.1, 2.0], requires_grad=True
    )  # far the right way, a little, far the wrong way
    policy_loss(Forecast(either_or(moved)), played, Algorithm("batch", clip=0.2)).backward()
    assert (moved.grad != 0).tolist() == [False, True, True]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_each_algorithm_learns_which_word_to_keep(name):
    torch.manual_seed(0)
    model = nn.ParameterDict({"logits": torch.zeros(3), "critic": torch.zeros(3)})
    optimiser, owner, history = Optimiser(model, 0.05), torch.arange(16).repeat_interleave(3), []

    def forecast():
        return Forecast(either_or(model["logits"].repeat(16)), model["critic"].repeat(16))

    for _ in range(120):
        first = forecast()
        picks = sample(first.log_probs, 1)
        rewards = (picks.view(16, 3) == torch.tensor([0, 1, 0])).float().mean(1, keepdim=True)
        history.append(
            update_policy(optimiser, [Rollout(first, picks, owner, rewards, forecast)], 16, ALGORITHMS[name])
        )
    assert (model["logits"].sigmoid() - torch.tensor([0, 1, 0])).abs().max() < 0.1
    assert optimiser.steps == 120 * ALGORITHMS[name].passes
    assert history[0]["kl"] > 0
    assert history[-1]["entropy"] < 0.3 < history[0]["entropy"]
    assert (model["critic"].min() > 0.8) == (name != "vpg")
