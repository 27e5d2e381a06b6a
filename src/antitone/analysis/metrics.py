"""Score probabilities against true labels."""

import math
from dataclasses import dataclass

import numpy as np

from antitone.data.examples import Examples

_Z = 1.959964  # of a 95% interval
_BINS = 10


@dataclass(frozen=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores:
    n: int
    accuracy: float
    accuracy_interval: tuple[float, float]  # Wilson's, at 95%
    macro_f1: float  # over the classes that occur or are predicted
    auc: float | None  # the mean of each class against the rest; None if the data has only one class
    calibration_error: float  # expected, of the top class, over ten bins of equal width
    per_class: dict[str, ClassScores]
    labels: list[str]
    confusion: list[list[int]]  # a row for each true label, a column for each predicted one
    pairs: int  # groups of versions of one text, whose labels differ
    pair_consistency: float | None  # the share of them with every version right


@dataclass(frozen=True)
class Bin:
    count: int
    confidence: float
    accuracy: float


def score(probabilities: np.ndarray, examples: Examples) -> Scores:
    (n, classes), truth, names = probabilities.shape, examples.labels, examples.scale.names
    predicted = probabilities.argmax(1)
    consistent = [bool((predicted[rows] == truth[rows]).all()) for rows in examples.pairs()]
    confusion = np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)
    hits, support, claimed = confusion.diagonal(), confusion.sum(1), confusion.sum(0)
    precision, recall = hits / np.maximum(claimed, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(support + claimed, 1)
    aucs = [
        _auc(probabilities[:, label], truth == label) for label in range(classes) if 0 < support[label] < n
    ]
    bins = reliability(probabilities, truth)
    return Scores(
        n=n,
        accuracy=float(hits.sum() / n),
        accuracy_interval=_wilson(int(hits.sum()), n),
        macro_f1=float(f1[support + claimed > 0].mean()),
        auc=float(np.mean(aucs)) if aucs else None,
        calibration_error=sum(each.count * abs(each.confidence - each.accuracy) for each in bins) / n,
        per_class={
            name: ClassScores(float(precision[i]), float(recall[i]), float(f1[i]), int(support[i]))
            for i, name in enumerate(names)
        },
        labels=list(names),
        confusion=confusion.tolist(),
        pairs=len(consistent),
        pair_consistency=sum(consistent) / len(consistent) if consistent else None,
    )


def reliability(probabilities: np.ndarray, truth: np.ndarray) -> list[Bin]:
    """The top class's confidence and accuracy, in each bin that holds a text."""
    confidence, right = probabilities.max(1), probabilities.argmax(1) == truth
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    insides = (bins == number for number in np.unique(bins))
    return [
        Bin(int(each.sum()), float(confidence[each].mean()), float(right[each].mean())) for each in insides
    ]


def _auc(scores: np.ndarray, positive: np.ndarray) -> float:
    """The share of (positive, other) pairs in the right order, a tie counting half."""
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive], "left") + np.searchsorted(
        others, scores[positive], "right"
    )
    return float(below.mean() / 2 / len(others))


def _wilson(hits: int, n: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(hits * (n - hits) / n + _Z**2 / 4) / (n + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)
