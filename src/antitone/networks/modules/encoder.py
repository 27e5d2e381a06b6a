"""What every encoder offers."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from antitone.networks.batches import padded

SAMPLE = padded([np.arange(3, 8) % 3, np.arange(2), np.arange(3)])  # ids and a mask, to trace on


class Encoder(nn.Module):
    kind: ClassVar[str]  # its name in a saved model
    arguments: dict[str, Any]  # JSON values that build the same shape again
    width: int  # of its output
    window: int | None  # the most tokens that it reads at once, special ones included

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """One vector [batch, width] for each row of `ids`, whatever stands where `mask` is false."""
        raise NotImplementedError

    def mean_state(self, ids: Tensor, mask: Tensor) -> Tensor:
        """As `forward`, but the mean over the tokens, which tells more before any fine-tuning."""
        return self(ids, mask)

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[batch, tokens, width]"""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        return {"kind": self.kind, "arguments": self.arguments}

    def word_table(self) -> nn.Embedding:
        """The vector of each token, before any context."""
        assert isinstance(self.embedding, nn.Embedding)
        return self.embedding


def exporting() -> bool:
    """Whether a graph is being traced, which must take no short cut that depends on the batch or machine."""
    return torch.jit.is_tracing()  # type: ignore[attr-defined]


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
