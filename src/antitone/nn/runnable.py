"""A network whose weights are torch's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from antitone.errors import InputError
from antitone.nn.hardware import choose_device, computing_in, memory_refusal
from antitone.runtime.batches import TOKEN_BUDGET, padded
from antitone.runtime.graphs import Batch, Result
from antitone.runtime.network import Network


class Runnable(nn.Module, Network):
    """Each of its graphs is a method, from tensors to one or several."""

    @classmethod
    def of(cls, network: Network) -> Self:
        if not isinstance(network, cls):
            raise InputError(
                "That is an exported model, which can only predict. Give the one that it came from."
            )
        return network

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        """Inputs on which to trace each graph. They have padding, so that the trace allows for it."""
        raise NotImplementedError

    @torch.no_grad()
    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        found = getattr(self, graph)(*self.tensors(arrays))
        return [each.float().cpu().numpy() for each in (found if isinstance(found, tuple) else [found])]

    def each(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        return list(map(work, batches))  # torch shares each operator among the cores

    def reading_budget(self) -> int:
        return TOKEN_BUDGET * 4 if self.device.type == "cuda" else TOKEN_BUDGET // 4

    def tensors(self, arrays: Iterable[np.ndarray]) -> list[Tensor]:
        device = self.device
        return [torch.as_tensor(array, device=device) for array in arrays]

    @property
    def device(self) -> torch.device:
        return next(self.parameters(), next(self.buffers(), torch.empty(0))).device

    @property
    def whereabouts(self) -> str:
        return str(self.device)

    def place(self, device: str) -> None:
        self.to(choose_device(device)).eval()

    @contextmanager
    def computing(self, precision: str) -> Iterator[None]:
        with memory_refusal(), computing_in(precision, self.device):
            yield


def pad(rows: Sequence[np.ndarray], device: torch.device, value: int = 0) -> tuple[Tensor, Tensor]:
    ids, mask = padded(rows, value)
    return torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device)
