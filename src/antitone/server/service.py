"""A model behind queues, with limits on what one request may ask."""

import asyncio
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from fastapi import HTTPException

from antitone.data.in_memory import as_texts
from antitone.errors import InputError
from antitone.explain.explaining import explain
from antitone.model.model import Model
from antitone.rewriting.flipping import Writer, check_count, flip, open_filler
from antitone.server.batching import Batcher, Overloaded, pause
from antitone.server.pausing import pausing

# The most texts and characters in a request. Explaining and rewriting cost far more than predicting.
SIZES = {"predict": (10_000, 2_000_000), "explain": (1000, 100_000), "flip": (1000, 100_000)}
_MOST_FILES = 8  # that wait to be labelled, and as many for their themes
Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    body: int  # bytes
    queue: int  # requests that wait, for each action


class FlipOptions(NamedTuple):
    n: int = 1
    to: str | None = None
    protect: tuple[str, ...] = ()

    @property
    def effort(self) -> float:
        """The search reads a text up to about twenty times over, and twice more for each rewrite."""
        return (10 + self.n) / 11


class _StillOpening(Exception):
    pass


class Service:
    """Each action has a queue and a thread of its own, so that a slow one does not hold up a prediction."""

    def __init__(self, model: Model, infill: str | None, limits: Limits, note: Callable[[str], None]) -> None:
        self._open_other, model = model.other_languages, pausing(model)
        if self._open_other:
            model.other_languages = self._other_model
        self.model, self.limits, self._infill, self._note = model, limits, infill, note
        self._other: Future[Model | None] | None = None
        self._batchers = {
            "predict": Batcher(lambda texts, _: model.predictions(texts), limits.queue, 100_000),
            "explain": Batcher(lambda texts, _: list(explain(model, texts)), limits.queue, 5000),
            "flip": Batcher(self._flip, limits.queue, 5000),
            "labels": Batcher(lambda _, job: [job()], _MOST_FILES, 1),
            "themes": Batcher(lambda _, job: [job()], _MOST_FILES, 1),
        }

    @property
    def busy(self) -> bool:
        return any(batcher.busy for batcher in self._batchers.values()) or bool(
            self._other and not self._other.done()
        )

    @cached_property
    def filler(self) -> Writer:
        return open_filler(self._infill, self.model, self._note)

    def _other_model(self) -> Model | None:
        """No queue waits for this model, whose download can take minutes: the request steps out of line."""
        if not (self._other and self._other.done()):
            raise _StillOpening
        return self._other.result()

    def _flip(self, texts: list[str], how: FlipOptions) -> Sequence[Any]:
        return list(flip(self.model, texts, how.n, how.to, how.protect, self.filler, pause))

    async def answer(
        self, action: str, texts: list[str], options: FlipOptions | None = None
    ) -> Sequence[Any]:
        most_texts, most_characters = SIZES[action]
        try:
            if len(texts) > most_texts or sum(map(len, texts)) > most_characters:
                raise InputError(
                    f"A request to {action} takes at most {most_texts:,} texts and {most_characters:,} "
                    "characters. Send fewer at a time."
                )
            texts = as_texts(texts)
        except InputError as error:
            raise HTTPException(413, str(error)) from None
        with _refusing():
            if options:
                check_count(options.n)
                if options.to is not None:
                    self.model.scale.index(options.to)
            return await self._queued(action, texts, options, options.effort if options else 1)

    async def run(self, queue: str, job: Callable[[], Result], size: int) -> Result:
        """Work on a file of so many bytes."""
        with _refusing():
            return (await self._queued(queue, [""], job, size))[0]

    async def _queued(self, queue: str, texts: list[str], options: Hashable, effort: float) -> Sequence[Any]:
        with suppress(_StillOpening):
            return await self._batchers[queue].answer(texts, options, effort)
        if self._other is None:  # only the event loop's thread comes here
            self._other = ThreadPoolExecutor(1).submit(
                lambda: self._open_other and pausing(self._open_other())
            )
        await asyncio.shield(asyncio.wrap_future(self._other))
        return await self._batchers[queue].answer(texts, options, effort)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if isinstance(error.__cause__, MemoryError | RuntimeError):
            raise HTTPException(503, "The server has too little memory for this request.") from None
        raise HTTPException(422, str(error)) from None
    except Overloaded:
        raise HTTPException(503, "The server is busy. Try again shortly.", {"Retry-After": "1"}) from None
