"""Teach the editor by example: to write each pair's rewrite, and to mark the tokens that are wrong."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

import numpy as np
import torch
from editor.lessons import UNKNOWN, Lesson, Teacher
from editor.pairs import Pair
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from antitone.rewriting.editor.network import EditorNetwork, Reading
from antitone.rewriting.editor.prompts import Prompter
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

_KEPT, _CHECKED, _SPOILT = 100, 350, 450  # in each epoch: copied whole, marked as sound, marked as odd
_BATCH = 20
_MARK_WEIGHT = 0.7


def loss(network: EditorNetwork, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
    """Of the writing and of the marks, in nats for each lesson."""
    reading = network.read([lesson.ids for lesson in lessons])
    marks = pad_sequence([torch.from_numpy(each.marks) for each in lessons], True, UNKNOWN)
    marks = marks.to(reading.marks.device)
    marking = functional.binary_cross_entropy_with_logits(
        reading.marks[marks >= 0], marks[marks >= 0], reduction="sum"
    )
    rows = [row for row, lesson in enumerate(lessons) if lesson.output is not None]
    written = Reading(*(part[rows] for part in reading))
    writing = -network.score(written, [[lessons[row].output] for row in rows]).sum() if rows else marking * 0
    return writing / len(lessons), _MARK_WEIGHT * marking / len(lessons)


@dataclass(frozen=True)
class _Fresh(Batches):
    """Each epoch has lessons of its own."""

    make: Callable[[Random], list[Lesson]] | None = None
    lessons: list[Lesson] = field(default_factory=list)

    def draw(self, random: np.random.Generator) -> list[np.ndarray]:
        self.lessons[:] = self.make(Random(int(random.integers(2**63))))
        return Batches(np.array([len(each.ids) for each in self.lessons]), self.size).draw(random)[
            : len(self)
        ]


@dataclass(frozen=True)
class Course:
    name: str
    human: list[Pair]
    ours: list[Pair]
    epochs: list[tuple[int, int]]  # how many of each kind of pair. The sum is the same in every epoch.
    rate: float
    joined: float  # the share of our sentences that are run together with another


def warm_up(network: EditorNetwork, prompter: Prompter, course: Course, dev: list[Pair], run: Run) -> None:
    order, pools = Random(0), (course.human, course.ours)
    queues = [[pair for _ in range(9) for pair in order.sample(pairs, len(pairs))] for pairs in pools]
    opinions, writable = [pair for pair in course.ours if pair.side], set(network.writable.tolist())
    size = sum(course.epochs[0]) + _KEPT + _CHECKED + _SPOILT
    steps = len(Batches(np.zeros(size), _BATCH))
    optimiser = Optimiser(network, course.rate, decay_steps=steps * len(course.epochs))

    def make(random: Random) -> list[Lesson]:
        epoch, teacher = (
            optimiser.steps // steps,
            Teacher(prompter, writable, course.ours, course.joined, random),
        )
        theirs, own = (
            queue[sum(counts[:epoch]) :][: counts[epoch]]
            for queue, counts in zip(queues, zip(*course.epochs, strict=True), strict=True)
        )
        return [
            *(teacher.rewriting(pair, vary=False) for pair in theirs),
            *map(teacher.rewriting, own),
            *(teacher.keeping(pair, writes=True) for pair in random.sample(opinions, _KEPT)),
            *(teacher.keeping(pair, writes=False) for pair in random.sample(opinions, _CHECKED)),
            *map(teacher.spoilt, random.sample(opinions, _SPOILT)),
        ]

    batches = _Fresh(np.zeros(size), _BATCH, make=make)

    def step(rows: np.ndarray) -> loop.Figures:
        with learning(run):
            writing, marking = loss(network, [batches.lessons[row] for row in rows])
        (writing + marking).backward()
        optimiser.step()
        return {"writing": writing.item(), "marking": marking.item()}

    @torch.no_grad()
    def validate() -> loop.Figures:
        teacher = Teacher(prompter, writable, course.ours, 0, Random(0))
        with learning(run):
            writing, marking = loss(network, [teacher.rewriting(pair, vary=False) for pair in dev])
        return {"held_out_writing": float(writing), "held_out_marking": float(marking)}

    loop.train(loop.Phase(course.name, len(course.epochs), batches, [optimiser], step, validate), run)


@contextmanager
def learning(run: Run) -> Iterator[None]:
    """On a CPU, the fused attention's backward pass takes a quarter of a step with sentences this short."""
    with run.precision(), sdpa_kernel(SDPBackend.MATH):
        yield
