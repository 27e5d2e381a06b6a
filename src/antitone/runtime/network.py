"""What a predictor needs of a network, whether torch or ONNX Runtime does its arithmetic."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, Self

import numpy as np

from antitone.errors import InputError
from antitone.runtime.graphs import Batch, Graph, Result, side_by_side
from antitone.text.candidates import Candidates


class Network:
    """Each kind's class here batches texts and calls `run`. Its subclass in `antitone.nn` holds the weights.

    An exported network is the class here, with ONNX `graphs` in place of the subclass's methods.
    """

    kind: ClassVar[str]  # its name in a saved model
    graphs: Mapping[str, Graph]
    description: dict[str, Any]

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> Self:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        return self.description

    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        return self.graphs[graph](*arrays)

    def each(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        return side_by_side(work, batches)

    def reading_budget(self) -> int:
        """The token places in a batch: few, so that even a server's handful of texts fills the cores."""
        return 256

    @property
    def whereabouts(self) -> str:
        """The name of its device."""
        return "cpu"

    def place(self, device: str) -> None:
        if device.lower() not in ("auto", "cpu"):
            raise InputError(
                f"An exported model runs on the CPU. For {device}, use the model that it came from."
            )

    def computing(self, precision: str) -> AbstractContextManager[object]:
        return nullcontext()
