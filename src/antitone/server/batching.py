"""Share one thread among many requests: small ones are gathered into batches, and pass large ones."""

import asyncio
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import partial
from math import inf, log
from typing import Any

from antitone.model.model import chunks

Work = Callable[[list[str], Any], Sequence[Any]]  # from texts and their options to a result for each

_SMALL = 1000  # characters: all requests below this are of tier 0
_GROWTH = 4  # from each later tier to the next
_pause: ContextVar[Callable[[], None]] = ContextVar("pause", default=lambda: None)


def pause() -> None:
    """Work calls this between its steps. It runs a smaller batch, or raises if nobody awaits this one."""
    _pause.get()()


class Overloaded(Exception):
    pass


@dataclass(eq=False)
class _Job:
    texts: list[str]
    options: Hashable
    size: int  # characters
    tier: int
    answer: Future[Sequence[Any]] = field(default_factory=Future)


class Batcher:
    """A batch is whatever came while the last one ran, so a lone request never waits for company.

    At each `pause`, one batch of a lower tier runs inside the present one. So at most one of each tier is
    half done and holds memory, and a stream of small requests slows a large one but never stops it.
    """

    def __init__(self, work: Work, most_waiting: int, characters: int) -> None:
        """A batch stops growing at `characters`, and `work` gets about so many at a time."""
        self._work, self._most_waiting, self._characters = work, most_waiting, characters
        self._waiting: list[_Job] = []
        self._lock, self._thread = threading.Lock(), ThreadPoolExecutor(1)
        self.busy = False

    async def answer(self, texts: list[str], options: Hashable = None, effort: float = 1) -> Sequence[Any]:
        """`effort` is the work for each character, where 1 is usual. To cancel the call drops the work."""
        size = sum(map(len, texts)) + len(texts)
        tier = 0 if size * effort < _SMALL else 1 + int(log(size * effort / _SMALL, _GROWTH))
        job = _Job(texts, options, size, tier)
        with self._lock:
            if len(self._waiting) >= self._most_waiting:
                raise Overloaded
            self._waiting.append(job)
            if not self.busy:
                self.busy = True
                asyncio.get_running_loop().call_soon(self._thread.submit, self._drain)
        try:
            return await asyncio.wrap_future(job.answer)
        finally:
            with self._lock, suppress(ValueError):
                self._waiting.remove(job)

    def _drain(self) -> None:
        while True:
            with self._lock:
                if not (jobs := self._take(inf)):
                    self.busy = False
                    return
            self._run(jobs)

    def _take(self, below: float) -> list[_Job]:
        """The oldest job below that tier, and the later ones that are like it."""
        jobs: list[_Job] = []
        size = 0
        for job in self._waiting:
            fits = (job.tier, job.options) == (jobs[0].tier, jobs[0].options) if jobs else job.tier < below
            if fits and size < self._characters:
                jobs.append(job)
                size += job.size
        for job in jobs:
            self._waiting.remove(job)
        return jobs

    def _run(self, jobs: list[_Job]) -> None:
        try:
            results = copy_context().run(self._results, jobs)
        except Exception as error:
            if len(jobs) > 1:  # one request's fault must not fail its batch mates
                for job in jobs:
                    self._run([job])
            else:
                with suppress(InvalidStateError):  # it was cancelled
                    jobs[0].answer.set_exception(error)
            return
        start = 0
        for job in jobs:
            with suppress(InvalidStateError):
                job.answer.set_result(results[start : start + len(job.texts)])
            start += len(job.texts)

    def _results(self, jobs: list[_Job]) -> list[Any]:
        _pause.set(partial(self._give_way, jobs))
        results: list[Any] = []
        for chunk in chunks([text for job in jobs for text in job.texts], self._characters):
            pause()
            results += self._work(list(chunk), jobs[0].options)
        return results

    def _give_way(self, jobs: list[_Job]) -> None:
        with self._lock:
            smaller = self._take(jobs[0].tier)
        if smaller:
            self._run(smaller)
        if all(job.answer.cancelled() for job in jobs):
            raise CancelledError
