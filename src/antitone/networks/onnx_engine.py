"""The engine of an exported network: its ONNX graphs, as functions of arrays."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from antitone.errors import InputError, needing
from antitone.networks.batches import TOKEN_BUDGET

Batch = TypeVar("Batch")
Result = TypeVar("Result")


class Graph:
    """Its inputs are named by their places: "x0", "x1"... It need not use them all."""

    def __init__(self, content: bytes) -> None:
        with needing("onnx"):
            import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # see `OnnxEngine.map`
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        self.content = content
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._places = {each.name: int(each.name[1:]) for each in self._session.get_inputs()}

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, {name: arrays[place] for name, place in self._places.items()})

    def __reduce__(self) -> tuple[type["Graph"], tuple[bytes]]:
        return Graph, (self.content,)


@dataclass
class OnnxEngine:
    graphs: dict[str, Graph]
    shape: dict[str, Any]
    device_name = "cpu"

    def batch_tokens(self, window: int | None) -> int:
        """Few, so that even a server's handful of texts fills the cores. An LSTM needs many rows."""
        return 256 if window else TOKEN_BUDGET

    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        return self.graphs[graph](*arrays)

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        """A core for each batch, which is faster than sharing each operator among the cores."""
        limit = os.environ.get("OMP_NUM_THREADS", "")
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = min(len(batches), int(limit) if limit.isdecimal() else cores)
        if threads <= 1:
            return list(map(work, batches))
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, batches))

    def place(self, device: str) -> None:
        if device.lower() not in ("auto", "cpu"):
            raise InputError(
                f"An exported model runs on the CPU. For {device}, use the model that it came from."
            )

    def computing(self, precision: str) -> AbstractContextManager[object]:
        return nullcontext()
