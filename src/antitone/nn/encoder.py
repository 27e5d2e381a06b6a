"""What every encoder offers."""

from typing import Any, ClassVar

from torch import Tensor, nn


class Encoder(nn.Module):
    kind: ClassVar[str]  # its name in a saved model
    arguments: dict[str, Any]  # JSON values that build the same shape again
    width: int  # of its output
    window: int | None  # the most tokens that it reads at once, special ones included

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """One vector [batch, width] for each row of `ids`, whatever stands where `mask` is false."""
        raise NotImplementedError
