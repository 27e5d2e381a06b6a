"""A trained model: a predictor with its labels, its settings and the record of its training."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from antitone.config import PRECISIONS
from antitone.data.labels import LabelScale
from antitone.errors import InputError
from antitone.model.reading import FOREIGN, WHY_UNREAD, Answer, Literacy
from antitone.model.structure import networks
from antitone.networks.classifier import Classifier
from antitone.networks.network import Engine
from antitone.networks.predictor import Decisions, Predictor
from antitone.networks.tokenizers import WordTokenizer
from antitone.text.candidates import Candidates

_CHUNK_CHARACTERS = 2_000_000  # of text in hand at once: enough to sort into tight batches


@dataclass(frozen=True)
class Prediction:
    text: str
    label: str | None
    probabilities: dict[str, float] | None  # most negative label first
    side: str | None = None  # of a dual model: "original" or "antonymous", whichever decided
    antonymous_text: str | None = None  # what the antonymous side read; not a checked counterfactual
    unread: str | None = None  # why there is no label: "empty" or "language"
    foreign: bool = False  # whether an English model labelled a text in another language

    @property
    def confidence(self) -> float:
        return max(self.probabilities.values()) if self.probabilities else 0.0

    @property
    def caution(self) -> str:
        """For a reader: why there is no label, or why it is unsure."""
        return f"No label. {WHY_UNREAD[self.unread]}" if self.unread else FOREIGN if self.foreign else ""


@dataclass(frozen=True)
class Neutralised:
    """A shortcut or a topic that `robust` trained a model to ignore."""

    term: str  # of a topic: its most telling words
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
    english: bool = True  # whether most of its training texts were
    class_sizes: list[float] | None = None  # in training
    scripts: list[str] | None = None  # that it knew before training; None: those of its tokenizer
    against_start: dict[str, Any] | None = None  # a `Comparison` with the model that it carried on from
    topics: list[Neutralised] = field(default_factory=list)
    account: list[str] = field(
        default_factory=list
    )  # of what was set aside; it quotes texts, so is not saved
    other_languages: Callable[[], "Model | None"] | None = None  # opens the model for what is not English

    @property
    def prior(self) -> np.ndarray:
        """Each class's probability, before a text is read."""
        sizes = np.array(self.class_sizes or [1] * len(self.scale.names))
        return sizes / sizes.sum()

    @property
    def classifier(self) -> Classifier:
        """The one that reads the texts first."""
        return next(each for _, each in networks(self.predictor) if isinstance(each, Classifier))

    @property
    def family(self) -> str:
        """Of its encoder: "lstm", "transformer" or "pretrained"."""
        from_scratch = isinstance(self.classifier.tokenizer, WordTokenizer)
        return self.classifier.engine.shape["encoder"]["kind"] if from_scratch else "pretrained"

    @cached_property
    def literacy(self) -> Literacy:
        return Literacy(self.classifier.tokenizer, self.candidates.counts, self.english, self.scripts)

    @property
    def device(self) -> str:
        return self._engine.device_name

    @property
    def _engine(self) -> Engine:
        return next(networks(self.predictor))[1].engine

    def __getstate__(self) -> dict[str, Any]:
        """A copy, like a saved model, is one model."""
        return vars(self) | {"other_languages": None, "account": []}

    def placed(self, device: str, precision: str) -> Self:
        """Ready to predict there."""
        if precision not in PRECISIONS:
            raise InputError(f"The precision must be one of {', '.join(PRECISIONS)}, not {precision!r}.")
        for _, network in networks(self.predictor):
            network.engine.place(device)
        self.precision = precision
        return self

    def log_probs(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, classes], most negative class first, whether or not the model can read the texts."""
        parts = [decisions.log_probs for _, decisions in self.decide(texts)]
        return np.concatenate([np.empty((0, len(self.scale.names))), *parts])

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        return np.exp(self.log_probs(texts))

    def predictions(self, texts: Sequence[str], with_rewrites: bool = True) -> list[Prediction]:
        def predict(model: Model, own: Sequence[str]) -> Iterator[Prediction]:
            return (each for decided in model.decide(own) for each in model.named(*decided, with_rewrites))

        return list(self.answers(texts, predict, lambda text, why: Prediction(text, None, None, unread=why)))

    def answers(
        self,
        texts: Sequence[str],
        work: Callable[["Model", Sequence[str]], Iterable[Answer]],
        blank: Callable[[str, str], Answer],
    ) -> Iterator[Answer]:
        """For each text, what `work` gives with the model that can read it, or else `blank(text, why)`."""
        unread = list(map(self.literacy.unread, texts))
        foreign = [
            why == "language" or (not why and self.literacy.foreign(text))
            for text, why in zip(texts, unread, strict=True)
        ]
        other = self.other_languages() if self.other_languages and any(foreign) else None
        rows = list(zip(texts, unread, foreign, strict=True))
        ours = iter(work(self, [text for text, why, strange in rows if not (why or (other and strange))]))
        theirs = other.answers([text for text, _, strange in rows if strange], work, blank) if other else None
        for text, why, strange in rows:
            if theirs and strange:
                yield next(theirs)
            elif why:
                yield blank(text, why)
            else:
                yield replace(next(ours), foreign=True) if strange else next(ours)  # type: ignore[type-var]

    def filled(self, predictions: Sequence[Prediction]) -> np.ndarray:
        """Their probabilities [texts, classes], with the prior for a text that was not read."""
        prior = self.prior.tolist()
        rows = [list(each.probabilities.values()) if each.probabilities else prior for each in predictions]
        return np.array(rows).reshape(-1, len(prior))

    def columns(self, predictions: Sequence[Prediction]) -> dict[str, list[Any]]:
        """What a labelled table gains."""
        columns: dict[str, list[Any]] = {"predicted_label": [each.label for each in predictions]}
        for name in self.scale.names:
            columns[f"probability_{name}"] = [
                each.probabilities and round(each.probabilities[name], 6) for each in predictions
            ]
        if self.predictor.has_sides:
            columns["deciding_side"] = [each.side for each in predictions]
        return columns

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
