"""The engine of a network that can train: a torch module."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from antitone.networks.batches import TOKEN_BUDGET, padded
from antitone.networks.modules.hardware import choose_device, computing_in, memory_refusal
from antitone.networks.onnx_engine import Batch, Result


class TorchEngine(nn.Module):
    """Each of its graphs is a method, from tensors to one or several."""

    shape: dict[str, Any]

    @classmethod
    def restore(cls, description: dict[str, Any]) -> Self:
        return cls(**description)

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        """Inputs on which to trace each graph. They have padding, so that the trace allows for it."""
        raise NotImplementedError

    @torch.no_grad()
    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        found = getattr(self, graph)(*self.tensors(arrays))
        return [each.float().cpu().numpy() for each in (found if isinstance(found, tuple) else [found])]

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        return list(map(work, batches))  # torch shares each operator among the cores

    def batch_tokens(self, window: int | None) -> int:
        """The token places in a batch. An LSTM, which has no window, is quick only with many rows."""
        if window is None:
            return TOKEN_BUDGET * 32
        return TOKEN_BUDGET * 4 if self.device.type == "cuda" else TOKEN_BUDGET // 4

    def tensors(self, arrays: Iterable[np.ndarray]) -> list[Tensor]:
        device = self.device
        return [torch.as_tensor(array, device=device) for array in arrays]

    @property
    def device(self) -> torch.device:
        return next(self.parameters(), next(self.buffers(), torch.empty(0))).device

    @property
    def device_name(self) -> str:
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
