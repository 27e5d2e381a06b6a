"""A trained model: a predictor with its labels, its settings and the record of its training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from antitone.config import PRECISIONS
from antitone.data.labels import LabelScale
from antitone.errors import InputError
from antitone.model.structure import networks
from antitone.networks.network import Engine
from antitone.networks.predictor import Decisions, Predictor
from antitone.text.candidates import Candidates

_CHUNK_CHARACTERS = 2_000_000  # of text in hand at once: enough to sort into tight batches


@dataclass(frozen=True)
class Prediction:
    text: str
    label: str
    probabilities: dict[str, float]  # most negative label first
    side: str | None = None  # of a dual model: "original" or "antonymous", whichever decided
    antonymous_text: str | None = None  # what the antonymous side read; not a checked counterfactual


@dataclass(frozen=True)
class Neutralised:
    """A shortcut that `robust` trained a model to ignore."""

    term: str
    label: str  # that it went with
    count: int  # of the training texts that had it


@dataclass
class Model:
    predictor: Predictor
    scale: LabelScale
    candidates: Candidates
    settings: dict[str, Any]
    curves: list[dict[str, Any]] = field(default_factory=list)
    dev_scores: dict[str, Any] = field(default_factory=dict)
    label_values: list[Any] | None = None  # the labels as Python was given them, where they were not text
    neutralised: list[Neutralised] = field(default_factory=list)
    # bfloat16 rounds differently in batches of different shapes, so prediction uses it only when asked.
    precision: str = "float32"
    engine: str = "torch"  # or, once exported, "onnx" or "onnx-int8"

    @property
    def device(self) -> str:
        return self._engine.device_name

    @property
    def _engine(self) -> Engine:
        return next(networks(self.predictor))[1].engine

    def placed(self, device: str, precision: str) -> Self:
        """Ready to predict there."""
        if precision not in PRECISIONS:
            raise InputError(f"The precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
        for _, network in networks(self.predictor):
            network.engine.place(device)
        self.precision = precision
        return self

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, classes], most negative class first."""
        parts = [decisions.log_probs for _, decisions in self.decide(texts)]
        return np.concatenate([np.empty((0, len(self.scale.names))), *parts])

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return np.exp(self.log_probs(texts))

    def predictions(self, texts: Sequence[str], with_rewrites: bool = True) -> list[Prediction]:
        return [each for decided in self.decide(texts) for each in self.named(*decided, with_rewrites)]

    def named(
        self, texts: Sequence[str], decisions: Decisions, with_rewrites: bool = True
    ) -> list[Prediction]:
        names, results = self.scale.names, []
        rewrites, best = decisions.rewrites, decisions.log_probs.argmax(1).tolist()
        for row, values in enumerate(np.exp(decisions.log_probs).tolist()):
            side = None if rewrites is None else "antonymous" if row in rewrites else "original"
            rewrite = rewrites[row]() if with_rewrites and rewrites and row in rewrites else None
            results.append(
                Prediction(texts[row], names[best[row]], dict(zip(names, values, strict=True)), side, rewrite)
            )
        return results

    def decide(
        self, texts: Sequence[str], characters: int = _CHUNK_CHARACTERS
    ) -> Iterator[tuple[Sequence[str], Decisions]]:
        """The texts in chunks of about so many `characters`, each with the predictor's decisions."""
        for chunk in chunks(texts, characters):
            with self._engine.computing(self.precision):
                decisions = self.predictor.decide(chunk)
            yield chunk, decisions


def chunks(texts: Sequence[str], characters: int) -> Iterator[Sequence[str]]:
    start, size = 0, 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 1
        if size >= characters or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
