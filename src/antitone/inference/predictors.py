"""The four ways to predict: one classifier, two sides, selected words, or word by word."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor, nn

from antitone.inference.generator import Generator
from antitone.inference.polarity import polarity
from antitone.inference.rewrite_reader import RewriteReader
from antitone.inference.selector import Selector
from antitone.inference.word_scorer import Encoded, WordScorer
from antitone.nn.classifier import Classifier
from antitone.text.antonym_rules import reverse_by_rule
from antitone.text.candidates import Candidates
from antitone.text.moves import mirror
from antitone.text.passages import Passages


@dataclass(frozen=True)
class Calibration:
    scale: float = 1.0  # one over the temperature
    bias: Sequence[float] = (0.0,)

    def log_probs(self, logits: np.ndarray) -> np.ndarray:
        return log_softmax(self.scale * logits.astype(np.float64) + self.bias, axis=1)


@dataclass
class Decisions:
    log_probs: np.ndarray  # [texts, classes], most negative class first
    # From a dual predictor: for each text that the antonymous side decided, how to spell out what it read.
    rewrites: Mapping[int, Callable[[], str]] | None = None
    # From a predictor that goes by whole words: those words, and for each text what it made of them.
    passages: Passages | None = None
    kept: Sequence[np.ndarray] | None = None  # selective: the places that the classifier read
    readings: Sequence[np.ndarray] | None = None  # word-wise: as `WordScorer.read` gives them


class SinglePredictor(nn.Module):
    kind: ClassVar[str] = "single"

    def __init__(self, classifier: Classifier, calibration: Calibration) -> None:
        super().__init__()
        self.classifier, self.calibration = classifier, calibration
        self.classes = classifier.head.out_features

    def decide(self, texts: Sequence[str]) -> Decisions:
        return Decisions(self.log_probs(self.classifier.tokenizer.encode(texts)))

    def log_probs(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        return self.calibration.log_probs(self.classifier.score(tokens).numpy())

    def describe(self) -> dict[str, Any]:
        return {"classifier": self.classifier.describe(), "calibration": asdict(self.calibration)}

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "SinglePredictor":
        return cls(Classifier.restore(description["classifier"]), Calibration(**description["calibration"]))


def defers(original: np.ndarray, other: np.ndarray, tau: float) -> np.ndarray:
    """Eq. 9: where the original side gives way, from both sides' log-probabilities on the same scale."""
    return np.exp(original.max(1)) <= np.minimum(tau, np.exp(other.max(1)))


Spelling = Callable[[int], str]


class _TwoSides(nn.Module):
    """Eq. 9. A `tau` of None lets the other side decide alone: the paper's "-ant" ablation."""

    def __init__(self, original: SinglePredictor, tau: float | None, calibration: Calibration) -> None:
        super().__init__()
        self.original, self.tau, self.calibration, self.classes = original, tau, calibration, original.classes

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        """Mirrored log-probabilities of the texts' rewrites, and how to spell out the nth of those."""
        raise NotImplementedError

    def decide(self, texts: Sequence[str]) -> Decisions:
        log_probs = self.original.decide(texts).log_probs
        # Above tau the original side decides whatever the other says, so those texts need no rewrite.
        unsure = np.flatnonzero(np.exp(log_probs.max(1)) <= (1 if self.tau is None else self.tau))
        mirrored, spell = self.other_side([texts[row] for row in unsure.tolist()])
        places = np.arange(len(unsure))
        taken = places if self.tau is None else places[defers(log_probs[unsure], mirrored, self.tau)]
        log_probs[unsure[taken]] = mirrored[taken]
        read = {int(unsure[place]): partial(spell, place) for place in taken.tolist()}
        return Decisions(self.calibration.log_probs(log_probs), read)


class MirrorPredictor(_TwoSides):
    """One classifier, which has learnt from rewrites, reads both the text and its rewrite by rule."""

    kind: ClassVar[str] = "mirror"

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        rewrites = list(map(mirror, texts))
        log_probs = self.original.decide(rewrites).log_probs[:, ::-1].copy()
        log_probs[[old == new for old, new in zip(texts, rewrites, strict=True)]] = -np.log(self.classes)
        return log_probs, rewrites.__getitem__

    def describe(self) -> dict[str, Any]:
        return {
            "original": self.original.describe(),
            "tau": self.tau,
            "calibration": asdict(self.calibration),
        }

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "MirrorPredictor":
        original = SinglePredictor.restore(description["original"], candidates)
        return cls(original, description["tau"], Calibration(**description["calibration"]))


class DualPredictor(_TwoSides):
    """RCDA's: a second classifier reads what the generator wrote."""

    kind: ClassVar[str] = "dual"

    def __init__(
        self,
        original: SinglePredictor,
        antonymous: SinglePredictor,
        generator: Generator,
        tau: float | None,
        calibration: Calibration,
    ) -> None:
        super().__init__(original, tau, calibration)
        self.antonymous, self.generator = antonymous, generator

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        choices = self.generator.choices(texts)
        rewrites = self.generator.rewrite(choices)
        tokens = RewriteReader(self.antonymous.classifier, choices).tokens(np.arange(len(texts)), rewrites)
        return self.antonymous.log_probs(tokens)[:, ::-1], lambda row: choices.render(row, rewrites[row])

    def describe(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).describe() for name in ("original", "antonymous", "generator")}
        return parts | {"tau": self.tau, "calibration": asdict(self.calibration)}

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "DualPredictor":
        return cls(
            SinglePredictor.restore(description["original"], candidates),
            SinglePredictor.restore(description["antonymous"], candidates),
            Generator(candidates, **description["generator"]),
            description["tau"],
            Calibration(**description["calibration"]),
        )


def blend(
    original: np.ndarray, direct: np.ndarray, mirrored: np.ndarray, weight: float, margin: float
) -> tuple[np.ndarray, np.ndarray]:
    """DSA's rule: the log-probabilities, and where the dual model's blend was surer by over the margin."""
    mixed = np.logaddexp(direct + np.log(1 - weight), mirrored + np.log(weight))
    surer = np.exp(mixed.max(1)) - np.exp(original.max(1)) > margin
    return np.where(surer[:, None], mixed, original), surer


class BlendPredictor(nn.Module):
    """DSA's: `dual` reads the text and its reversal by rule, and may override `original`."""

    kind: ClassVar[str] = "blend"

    def __init__(
        self,
        original: SinglePredictor,
        dual: SinglePredictor,
        candidates: Candidates,
        weight: float,
        margin: float,
        calibration: Calibration,
    ) -> None:
        super().__init__()
        self.original, self.dual, self.candidates, self.classes = original, dual, candidates, original.classes
        self.weight, self.margin, self.calibration = weight, margin, calibration

    def both_sides(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The dual model's log-probabilities of the texts, its mirrored ones of their rewrites, and those."""
        rewrites = [reverse_by_rule(text, self.candidates) for text in texts]
        direct, mirrored = self.dual.decide(texts).log_probs, self.dual.decide(rewrites).log_probs[:, ::-1]
        same = np.array([old == new for old, new in zip(texts, rewrites, strict=True)], bool)
        return direct, np.where(same[:, None], direct, mirrored), rewrites

    def decide(self, texts: Sequence[str]) -> Decisions:
        log_probs = self.original.decide(texts).log_probs
        unsure = np.flatnonzero(np.exp(log_probs.max(1)) + self.margin < 1).tolist()
        direct, mirrored, rewrites = self.both_sides([texts[row] for row in unsure])
        log_probs[unsure], surer = blend(log_probs[unsure], direct, mirrored, self.weight, self.margin)
        read = {unsure[place]: partial(str, rewrites[place]) for place in np.flatnonzero(surer).tolist()}
        return Decisions(self.calibration.log_probs(log_probs), read)

    def describe(self) -> dict[str, Any]:
        parts = {"original": self.original.describe(), "dual": self.dual.describe()}
        return parts | {"weight": self.weight, "margin": self.margin, "calibration": asdict(self.calibration)}

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "BlendPredictor":
        original, dual = (
            SinglePredictor.restore(description[name], candidates) for name in ("original", "dual")
        )
        calibration = Calibration(**description["calibration"])
        return cls(original, dual, candidates, description["weight"], description["margin"], calibration)


class SelectivePredictor(nn.Module):
    """`reader` sees only the words that `selector` keeps."""

    kind: ClassVar[str] = "selective"

    def __init__(self, selector: Selector, reader: SinglePredictor) -> None:
        super().__init__()
        self.selector, self.reader, self.classes = selector, reader, reader.classes

    def decide(self, texts: Sequence[str]) -> Decisions:
        passages, places = self.selector.select(texts)
        read = self.reader.decide([passages.render(*kept) for kept in enumerate(places)])
        return Decisions(read.log_probs, passages=passages, kept=places)

    def describe(self) -> dict[str, Any]:
        return {"selector": self.selector.describe(), "reader": self.reader.describe()}

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "SelectivePredictor":
        return cls(
            Selector.restore(description["selector"]),
            SinglePredictor.restore(description["reader"], candidates),
        )


class WordwisePredictor(nn.Module):
    """`reader` encodes each word for `scorer`, whose word probabilities give the label."""

    kind: ClassVar[str] = "wordwise"

    def __init__(self, reader: SinglePredictor, scorer: WordScorer, calibration: Calibration) -> None:
        super().__init__()
        self.reader, self.scorer, self.calibration, self.classes = reader, scorer, calibration, reader.classes

    def decide(self, texts: Sequence[str]) -> Decisions:
        encoded = self.encode(texts)
        logits, readings = self.scorer.read(encoded)
        return Decisions(self.calibration.log_probs(logits), passages=encoded.passages, readings=readings)

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> Encoded:
        passages, classifier = Passages(texts), self.reader.classifier

        def read(items: Sequence[str]) -> tuple[Tensor, Tensor]:
            features = classifier.features(classifier.tokenizer.encode(items))
            log_probs = self.reader.calibration.log_probs(classifier.read_out(features).cpu().numpy())
            return features, torch.from_numpy(polarity(log_probs)).float().to(features.device)

        steers = torch.empty(0) if self.scorer.log_steering is None else read(texts)[1]
        return Encoded(
            passages, *read(passages.forms), torch.from_numpy(passages.worded).to(classifier.device), steers
        )

    def describe(self) -> dict[str, Any]:
        return {
            "reader": self.reader.describe(),
            "scorer": self.scorer.arguments,
            "calibration": asdict(self.calibration),
        }

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "WordwisePredictor":
        reader = SinglePredictor.restore(description["reader"], candidates)
        return cls(reader, WordScorer(**description["scorer"]), Calibration(**description["calibration"]))


Predictor = (
    SinglePredictor
    | DualPredictor
    | MirrorPredictor
    | BlendPredictor
    | SelectivePredictor
    | WordwisePredictor
)
