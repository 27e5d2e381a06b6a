"""Progress on standard error: a bar with the time left, and a line for each finished epoch."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_LOG_SECONDS = 10


class Display:
    def __init__(self, verbose: bool = False) -> None:
        self._console = Console(stderr=True, quiet=not verbose, markup=False, highlight=False, emoji=False)

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)

    def epoch(self, title: str, figures: Mapping[str, float]) -> None:
        said = (f"{name.replace('_', ' ')} {v:{'.3g' if v < 100 else '.0f'}}" for name, v in figures.items())
        self.say(f"{title}: {', '.join(said)}")

    @contextmanager
    def job(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        """A bar, or in a log a line now and then."""
        done, said = 0, time.monotonic()

        def advance(steps: int) -> None:
            nonlocal done, said
            move(steps)
            done += steps
            if not self._draws and time.monotonic() > said + _LOG_SECONDS:
                said = time.monotonic()
                self.say(f"{title}: {done / total:.0%}")

        with self.bar(title, 0, total, "left") as move:
            yield advance

    @property
    def _draws(self) -> bool:
        return not self._console.quiet and (self._console.is_terminal or self._console.is_jupyter)

    @contextmanager
    def bar(
        self, title: str, done: int, total: int, left: str = "left at most"
    ) -> Iterator[Callable[..., None]]:
        """Yields the function that counts steps. `total` runs to the end of the phase's last epoch."""
        columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), left
        with Progress(
            *columns, console=self._console, transient=True, disable=not self._draws, refresh_per_second=2
        ) as bars:
            task = bars.add_task(title, total=total, completed=done)
            yield partial(bars.advance, task)
