"""What the phases of one training run share: settings, device, random streams, curves and the display."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from antitone.config import Config
from antitone.model.model import Model
from antitone.networks.modules.hardware import computing_in
from antitone.progress import Display
from antitone.text.candidates import Candidates
from antitone.training.checkpoints import Checkpoints


@dataclass
class Run:
    config: Config
    device: torch.device
    candidates: Candidates
    display: Display = field(default_factory=Display)
    words: dict[str, int] = field(default_factory=dict)  # those that a model may hold, commonest first
    english: bool = True  # whether most of the training texts are
    open_start: Callable[[], Model] | None = None  # gives the ready or saved model to carry on from
    checkpoints: Checkpoints | None = None
    curves: list[dict[str, Any]] = field(default_factory=list)  # one row for each epoch of each phase
    shared: dict[Any, Any] = field(default_factory=dict)  # work that other runs on this data can reuse

    @contextmanager
    def seeded(self, name: str) -> Iterator[np.random.Generator]:
        """Random streams that depend on the seed and `name` alone, and leave the caller's untouched."""
        random = np.random.default_rng([self.config.seed, zlib.crc32(name.encode())])
        seed, kind = int(random.integers(2**63)), self.device.type
        devices = [] if kind == "cpu" else list(range(getattr(torch, kind).device_count()))
        with torch.random.fork_rng(devices, device_type=kind):
            # torch.manual_seed also reseeds GPUs, whose state a run on the CPU has not saved.
            (torch.manual_seed if devices else torch.default_generator.manual_seed)(seed)
            yield random

    def precision(self) -> AbstractContextManager[object]:
        return computing_in(self.config.precision, self.device)
