"""Adam for one module, with its learning-rate schedule and a running mean of its weights."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from antitone.training import distributed

_WARM_UP_SHARE = 0.1
_MAX_GRADIENT_NORM = 1.0
_MEAN_OF = 300  # steps; a longer mean skips some, since each costs a pass over every weight


class Optimiser:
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
        tables = [each.weight for each in module.modules() if isinstance(each, nn.Embedding) and each.sparse]
        dense = [weight for weight in self.weights if not any(weight is table for table in tables)]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in dense if weight.dim() > 1], "weight_decay": weight_decay},
            {"params": [weight for weight in dense if weight.dim() <= 1], "weight_decay": 0.0},
        ]
        self._adams: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, rate, fused=True)]
        self._adams += [torch.optim.SparseAdam(tables, rate)] if tables else []
        self.means = [weight.detach().clone() for weight in self.weights] if averaging_steps > 1 else []
        self.steps = 0

    @torch.no_grad()
    def step(self) -> None:
        """Apply the gradients gathered since the last step."""
        self.steps += 1
        if self.decay_steps:
            done = self.steps / (self.decay_steps + 1)
            for group in (group for each in self._adams for group in each.param_groups):
                group["lr"] = self.rate * min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
        distributed.average_gradients(self.weights)
        gradients = []
        for weight in self.weights:
            if weight.grad is not None:
                weight.grad = weight.grad.coalesce() if weight.grad.is_sparse else weight.grad
                gradients.append(weight.grad.values() if weight.grad.is_sparse else weight.grad)
        norm = nn.utils.get_total_norm(gradients)
        if norm > _MAX_GRADIENT_NORM:
            scale = _MAX_GRADIENT_NORM / (norm + 1e-6)
            for gradient in gradients:
                gradient.mul_(scale)
        for adam in self._adams:
            adam.step()
            adam.zero_grad()
        stride = 1 + int(min(self.steps, self.averaging_steps)) // _MEAN_OF
        if self.steps % stride == 0:
            for mean, weight in zip(self.means, self.weights, strict=False):
                mean.lerp_(weight, stride / min(self.steps, self.averaging_steps))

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
            "optimisers": [each.state_dict() for each in self._adams],
            "means": self.means,
            "steps": self.steps,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.restore(state["weights"])
        for adam, saved in zip(self._adams, state["optimisers"], strict=True):
            adam.load_state_dict(saved)
        self.means = [mean.to(self.weights[0].device) for mean in state["means"]]
        self.steps = state["steps"]
