"""A model that pauses between its batches, so that even one long text is read in steps."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np

from antitone.model.model import Model
from antitone.networks.network import Engine, Network
from antitone.networks.onnx_engine import Batch, Result
from antitone.networks.predictor import Predictor
from antitone.server.batching import pause

_BATCHES = 8 * (os.cpu_count() or 1)  # in a step of an engine that spreads them over threads of its own


class _PausingEngine:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]:
        pause()
        return self._engine.run(graph, *arrays)

    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        results = []
        for start in range(0, len(batches), _BATCHES):
            pause()
            results += self._engine.map(work, batches[start : start + _BATCHES])
        return results


def pausing(part: Any) -> Any:
    """A copy of a model, or of a part of one, that shares its weights."""
    if isinstance(part, Network):
        part = copy(part)
        part.engine = _PausingEngine(part.engine)
    elif isinstance(part, Model | Predictor):
        part = copy(part)
        vars(part).update({name: pausing(value) for name, value in vars(part).items()})
    return part
