"""A module with its optimiser, its learning-rate schedule and a running mean of its weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from antitone.training import team

_WARM_UP_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0


class Learner:
    def __init__(
        self,
        module: nn.Module,
        rate: float,
        weight_decay: float = 0.0,
        decay_steps: int | None = None,
        averaging_steps: float = 0.0,
    ) -> None:
        """With `decay_steps` the rate warms up and then falls to zero over that many steps."""
        self.rate, self.decay_steps, self.averaging_steps = rate, decay_steps, averaging_steps
        self.weights: list[Tensor] = [weight for weight in module.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.weights if weight.dim() > 1], "weight_decay": weight_decay},
            {"params": [weight for weight in self.weights if weight.dim() <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, rate, fused=True)
        self.means = [weight.detach().clone() for weight in self.weights] if averaging_steps > 1 else []
        self.steps = 0

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients gathered since the last step."""
        self.steps += 1
        if self.decay_steps:
            done = self.steps / (self.decay_steps + 1)
            for group in self.optimiser.param_groups:
                group["lr"] = self.rate * min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
        team.average_gradients(self.weights)
        gradients = [weight.grad for weight in self.weights if weight.grad is not None]
        norm = nn.utils.get_total_norm(gradients)
        if norm > _MAX_GRADIENT_NORM:
            nn.utils.clip_grads_with_norm_(self.weights, _MAX_GRADIENT_NORM, norm)
        self.optimiser.step()
        self.optimiser.zero_grad()
        for mean, weight in zip(self.means, self.weights, strict=False):
            mean.lerp_(weight, 1 / min(self.steps, self.averaging_steps))

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Let the module use its mean weights for a while."""
        if not self.means:
            yield
            return
        live = self.snapshot()
        self.restore(self.means)
        yield
        self.restore(live)

    def snapshot(self) -> list[Tensor]:
        return [weight.detach().to("cpu", copy=True) for weight in self.weights]

    @torch.no_grad()
    def restore(self, values: list[Tensor]) -> None:
        for weight, value in zip(self.weights, values, strict=True):
            weight.copy_(value)

    def state_dict(self) -> dict[str, Any]:
        weights = [weight.detach() for weight in self.weights]
        return {
            "weights": weights,
            "optimiser": self.optimiser.state_dict(),
            "means": self.means,
            "steps": self.steps,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.restore(state["weights"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.means = [mean.to(self.weights[0].device) for mean in state["means"]]
        self.steps = state["steps"]
