"""Data-parallel training, when `accelerate launch` has started several processes.

Each takes a share of every batch, and all apply the mean gradient, so their weights stay equal. Alone, the
functions that share work do nothing.
"""

import os
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

from antitone.errors import InputError, needing

Value = TypeVar("Value")
_SIZES = ("WORLD_SIZE", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE")  # as torch's launcher and MPI's give it
_RANKS = ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK")
_state: list[Any] = []  # Accelerate's, once joined


def launched() -> bool:
    return any(os.environ.get(name, "1") not in ("", "1") for name in _SIZES)


def is_first() -> bool:
    """Whether `rank` will be 0, before the processes have joined."""
    return not launched() or all(os.environ.get(name, "0") in ("", "0") for name in _RANKS)


def join(device: torch.device, job: str) -> torch.device:
    """A launched process's device. `job` stands for the data and settings, which all must share."""
    with needing("cluster"):
        from accelerate import PartialState

    state = PartialState(cpu=device.type != "cuda")
    if state.num_processes == 1:  # Accelerate reads MPI's variables only on the CPU
        raise InputError(
            "Several processes were started, but on GPUs each would train alone. Start them with "
            "`accelerate launch` or `torchrun`, or use --device cpu."
        )
    _state[:] = [state]
    if len(set(gathered(job))) > 1:
        raise InputError("The processes of this launch have different data or settings. Give each the same.")
    return _state[0].device


def size() -> int:
    return _state[0].num_processes if _state else 1


def rank() -> int:
    return _state[0].process_index if _state else 0


def share(rows: np.ndarray) -> np.ndarray:
    """Of a batch, which wraps round so that the shares are equal, and so are their numbers of updates."""
    return np.resize(rows, -(-len(rows) // size()) * size())[rank() :: size()]


def average_gradients(weights: Sequence[Tensor]) -> None:
    if size() == 1:
        return
    sparse = [each.grad is not None and each.grad.is_sparse for each in weights]
    gradients = [torch.zeros_like(each) if each.grad is None else each.grad.to_dense() for each in weights]
    flat = torch.cat([each.flatten() for each in gradients]).to(_state[0].device)
    distributed.all_reduce(flat)
    parts = flat.div_(size()).split([each.numel() for each in weights])
    for weight, part, by_row in zip(weights, parts, sparse, strict=True):
        gradient = part.view_as(weight).to(weight.device)
        weight.grad = gradient.to_sparse(1) if by_row else gradient


def gathered(value: Value) -> list[Value]:
    """Every process's, in order."""
    values = [value] * size()
    if size() > 1:
        distributed.all_gather_object(values, value)
    return values


def agreed(value: Value) -> Value:
    """The first process's. A GPU's rounding varies, and a decision must not."""
    values = [value]
    if size() > 1:
        distributed.broadcast_object_list(values)
    return values[0]
