"""Dropout that draws one random byte a value: on a CPU, torch's own spends most of its time drawing."""

import torch
from torch import Tensor


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """As `torch.nn.functional.dropout`, with the rate rounded to a multiple of 1/256 on a CPU."""
    if not training or not rate:
        return values
    if values.device.type != "cpu":
        return torch.nn.functional.dropout(values, rate)
    dropped = round(rate * 256)
    draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    scale = draws.view(torch.uint8)[: values.numel()].view(values.shape).to(values.dtype)
    return values * scale.ge_(dropped).mul_(256 / (256 - dropped))
