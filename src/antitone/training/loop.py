"""The one training loop: epochs, validation, early stopping, the best weights and checkpoints."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Protocol

import numpy as np

from antitone.errors import InputError
from antitone.training import distributed
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

Figures = dict[str, float]


class Stateful(Protocol):
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


@dataclass
class Phase:
    name: str
    epochs: int
    batches: Batches
    optimisers: Sequence[Optimiser]
    step: Callable[[np.ndarray], Figures]  # learn from these rows
    validate: Callable[[], Figures] = dict  # the epoch with the lowest "dev_loss" is kept, else the last
    state: Sequence[Stateful] = ()  # whatever else one epoch hands to the next


def train(phase: Phase, run: Run) -> None:
    """Run the phase, and leave its optimisers with their best weights."""
    keeper = None if distributed.rank() else run.checkpoints
    saved = distributed.agreed(keeper.read(phase.name) if keeper else None)
    saved = saved or {"rows": [], "best": [], "parts": []}
    rows, best, parts = saved["rows"], saved["best"], [*phase.optimisers, *phase.state]
    for part, state in zip(parts, saved.pop("parts"), strict=False):
        part.load_state_dict(state)
    if rows:
        run.display.say(f"{phase.name}: resuming after epoch {len(rows)}")

    def finished() -> bool:
        return len(rows) >= phase.epochs or 0 < run.config.patience <= _epochs_since_best(rows)

    while not finished():
        title, started = f"{phase.name} {len(rows) + 1}/{phase.epochs}", time.perf_counter()
        figures = _epoch(phase, run, title, len(rows))
        with ExitStack() as stack:
            for optimiser in phase.optimisers:
                stack.enter_context(optimiser.averaged())
            figures |= _finite(distributed.agreed(phase.validate()), title)
            figures["seconds"] = time.perf_counter() - started
            rows.append({"phase": phase.name, "epoch": len(rows) + 1} | figures)
            if not _epochs_since_best(rows):
                best = [optimiser.snapshot() for optimiser in phase.optimisers]
        if keeper:
            states = [] if finished() else [part.state_dict() for part in parts]
            keeper.write(phase.name, {"rows": rows, "best": best, "parts": states})
        run.display.epoch(title, figures)
    for optimiser, weights in zip(phase.optimisers, best, strict=False):
        optimiser.restore(weights)
    run.curves += rows


def _epoch(phase: Phase, run: Run, title: str, done: int) -> Figures:
    seen, steps = defaultdict(list), len(phase.batches)
    # Each epoch has its own random stream, so a checkpoint needs to hold none.
    with (
        run.seeded(f"{phase.name} {done}") as random,
        run.display.bar(title, done * steps, phase.epochs * steps) as advance,
    ):
        batches = phase.batches.draw(random)
        with run.seeded(f"{phase.name} {done} {distributed.rank()}") if distributed.rank() else nullcontext():
            for rows in batches:
                for name, value in _finite(phase.step(distributed.share(rows)), title).items():
                    seen[name].append(value)
                advance()
    everyones = distributed.gathered(seen)
    return {name: fmean(value for each in everyones for value in each[name]) for name in seen}


def _epochs_since_best(rows: list[dict[str, Any]]) -> int:
    losses = [row.get("dev_loss", 0.0) for row in reversed(rows)]
    return losses.index(min(losses)) if losses else 0


def _finite(figures: Figures, title: str) -> Figures:
    for name, value in figures.items():
        if not math.isfinite(value):
            raise InputError(
                f"Training diverged in {title}: the {name} is {value}. Set a lower learning_rate."
            )
    return {name: float(value) for name, value in figures.items()}
