"""A linear map of frozen features, which it first brings to a common scale."""

import torch
from torch import Tensor, nn

from antitone.networks.modules.dropout import dropout


class ScaledLinear(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(inputs))

    def fit_scale(self, features: Tensor) -> None:
        """From the training set's features [rows, inputs]."""
        spread, centre = torch.std_mean(features, 0, correction=0)
        self.centre.copy_(centre)
        self.spread.copy_(spread + 0.1 * spread.mean() + 1e-6)  # a feature that never varied must not blow up

    def forward(self, features: Tensor, noise: float = 0.0) -> Tensor:
        """`noise` is the rate of dropout."""
        return self.linear(dropout((features - self.centre) / self.spread, noise, training=True))
