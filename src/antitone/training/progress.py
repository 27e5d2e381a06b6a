"""Progress on standard error: a bar with the time left, and a line for each finished epoch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


class Display:
    def __init__(self, verbose: bool = False) -> None:
        self._console = Console(stderr=True, quiet=not verbose, markup=False, highlight=False, emoji=False)

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)

    def epoch(self, title: str, figures: Mapping[str, float]) -> None:
        said = (f"{name.replace('_', ' ')} {v:{'.3g' if v < 100 else '.0f'}}" for name, v in figures.items())
        self.say(f"{title}: {', '.join(said)}")

    @contextmanager
    def bar(self, title: str, done: int, total: int) -> Iterator[Callable[..., None]]:
        """Yields the function that counts steps. `total` runs to the end of the phase's last epoch."""
        columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left at most"
        shown = not self._console.quiet and (self._console.is_terminal or self._console.is_jupyter)
        with Progress(
            *columns, console=self._console, transient=True, disable=not shown, refresh_per_second=2
        ) as bars:
            task = bars.add_task(title, total=total, completed=done)
            yield partial(bars.advance, task)
