"""Score probabilities against true labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.model.model import Model
from antitone.model.reading import WHY_UNREAD, Tally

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
    unread: dict[str, int] = field(default_factory=dict)  # texts left out of all these, by the reason
    foreign: int = 0  # texts that an English model labelled, though they are in another language

    @classmethod
    def restore(cls, saved: Mapping[str, Any]) -> Self:
        """From a model's `dev_scores`."""
        per_class = {name: ClassScores(**each) for name, each in saved["per_class"].items()}
        return cls(**{**saved, "per_class": per_class})


@dataclass(frozen=True)
class Bin:
    count: int
    confidence: float
    accuracy: float


def evaluate(model: Model, examples: Examples) -> Scores:
    """On the texts that the model can read."""
    tally = Tally()
    predictions = list(tally.counting(model.predictions(examples.texts, with_rewrites=False)))
    read = [row for row, each in enumerate(predictions) if not each.unread]
    if not read:
        raise InputError(" ".join(["There is nothing to score.", *tally.notes()]))
    tally["empty"] += examples.skipped.get("empty", 0)  # the reader has left these out
    scores = score(model.filled(predictions)[read], examples.take(read))
    return replace(
        scores, unread={why: tally[why] for why in WHY_UNREAD if tally[why]}, foreign=tally["foreign"]
    )


def score(probabilities: np.ndarray, examples: Examples) -> Scores:
    from scipy.stats import binomtest
    from sklearn import metrics  # slow to import, and prediction needs none of it

    (n, classes), truth, names = probabilities.shape, examples.labels, examples.scale.names
    predicted, labels = probabilities.argmax(1), list(range(classes))
    consistent = [bool((predicted[rows] == truth[rows]).all()) for rows in examples.pairs()]
    each_class = metrics.precision_recall_fscore_support(truth, predicted, labels=labels, zero_division=0)
    present = np.unique(truth).tolist()
    aucs = [metrics.roc_auc_score(truth == c, probabilities[:, c]) for c in present if len(present) > 1]
    hits = int((predicted == truth).sum())
    low, high = binomtest(hits, n).proportion_ci(method="wilson")
    bins = reliability(probabilities, truth)
    return Scores(
        n=n,
        accuracy=hits / n,
        accuracy_interval=(float(low), float(high)),
        macro_f1=float(metrics.f1_score(truth, predicted, average="macro")),
        auc=float(np.mean(aucs)) if aucs else None,
        calibration_error=sum(each.count * abs(each.confidence - each.accuracy) for each in bins) / n,
        per_class=dict(zip(names, map(ClassScores, *(each.tolist() for each in each_class)), strict=True)),
        labels=list(names),
        confusion=metrics.confusion_matrix(truth, predicted, labels=labels).tolist(),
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
