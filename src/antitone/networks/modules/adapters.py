"""Low-rank adapters (Hu et al. 2022): small changes to a hub model's weights, which ship in the package."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional


class LowRankLinear(nn.Module):
    """A frozen matrix plus the product `up @ down`, which learns."""

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen, self.bias = linear.weight.requires_grad_(False), linear.bias
        self.down = nn.Parameter(torch.randn(rank, linear.in_features) * linear.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, rank))
        # Autocast would round the frozen matrix again at every step.
        self.register_buffer("rounded", self.frozen.bfloat16(), persistent=False)

    @property
    def weight(self) -> Tensor:
        return self.frozen + self.up @ self.down

    def forward(self, states: Tensor) -> Tensor:
        rounding = torch.is_autocast_enabled(states.device.type)
        states, frozen = (
            (states.bfloat16(), self.get_buffer("rounded")) if rounding else (states, self.frozen)
        )
        change = functional.linear(functional.linear(states, self.down), self.up)
        return functional.linear(states, frozen, self.bias) + change


def attach_adapter(module: nn.Module, rank: int) -> None:
    """Freeze the matrices of `module`, and adapt each linear layer. Biases and norms still learn."""
    for weight in module.parameters():
        weight.requires_grad_(weight.dim() == 1)
    for name, part in list(module.named_modules()):
        if isinstance(part, nn.Linear):
            module.set_submodule(name, LowRankLinear(part, rank))


def extract_adapter(module: nn.Module) -> dict[str, Tensor]:
    """All that learnt, in half precision."""
    return {
        name: each.detach().half().cpu() for name, each in module.named_parameters() if each.requires_grad
    }


@torch.no_grad()
def merge_adapter(module: nn.Module, adapter: Mapping[str, Tensor]) -> None:
    """Add an extracted adapter to the weights of a module that has none, so it costs nothing to run."""
    for name, value in adapter.items():
        layer, _, part = name.rpartition(".")
        if part == "up":
            module.get_parameter(f"{layer}.weight").addmm_(value.float(), adapter[f"{layer}.down"].float())
        elif part != "down":
            module.get_parameter(name).copy_(value)
