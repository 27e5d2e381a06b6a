"""Gather the texts of many requests into one call of the model."""

import asyncio
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

Work = Callable[[list[str], Any], Sequence[Any]]  # from texts and their options to a result for each


class Overloaded(Exception):
    pass


@dataclass
class _Job:
    texts: list[str]
    options: Hashable
    answer: asyncio.Future[Sequence[Any]]


class Batcher:
    """A batch is whatever came while the last one ran, so a lone request never waits for company."""

    def __init__(self, work: Work, most_waiting: int, characters: int) -> None:
        """A batch stops growing at `characters`."""
        self._work, self._most_waiting, self._characters = work, most_waiting, characters
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    async def answer(self, texts: list[str], options: Hashable = None) -> Sequence[Any]:
        if len(self._waiting) >= self._most_waiting:
            raise Overloaded
        self._waiting.append(job := _Job(texts, options, asyncio.get_running_loop().create_future()))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await job.answer

    async def _drain(self) -> None:
        while self._waiting:
            jobs, size = [self._waiting.popleft()], 0
            while self._waiting and self._waiting[0].options == jobs[0].options:
                size += sum(map(len, jobs[-1].texts)) + len(jobs[-1].texts)
                if size >= self._characters:
                    break
                jobs.append(self._waiting.popleft())
            await self._run(jobs)

    async def _run(self, jobs: list[_Job]) -> None:
        texts, start = [text for job in jobs for text in job.texts], 0
        try:
            results = await asyncio.wrap_future(self._thread.submit(self._work, texts, jobs[0].options))
        except Exception as error:
            if len(jobs) > 1:  # one request's fault must not fail its batch mates
                for job in jobs:
                    await self._run([job])
            elif not jobs[0].answer.done():
                jobs[0].answer.set_exception(error)
            return
        for job in jobs:
            if not job.answer.done():
                job.answer.set_result(results[start : start + len(job.texts)])
            start += len(job.texts)
