"""Choose the texts that are most worth labelling next: those that a model doubts, and no two alike."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

from antitone.errors import InputError
from antitone.model.model import Model, Prediction

Row = TypeVar("Row")
_POOL = 10  # doubtful texts to choose among, for each one wanted
_MOST = 1000  # clustering takes memory for each pair of texts in the pool


class Doubts(Generic[Row]):
    """Holds only the most doubtful of the rows that it is given, so a file of any size fits."""

    def __init__(self, model: Model, count: int) -> None:
        if not 1 <= count <= _MOST:
            raise InputError(f"Ask for 1 to {_MOST:,} unsure rows, not {count:,}.")
        self._model, self._count = model, count
        self._pool: dict[str, tuple[Prediction, Row]] = {}

    def add(self, predictions: Iterable[Prediction], rows: Iterable[Row]) -> None:
        for prediction, row in zip(predictions, rows, strict=True):
            if prediction.label is not None:
                self._pool.setdefault(" ".join(prediction.text.casefold().split()), (prediction, row))
        ranked = sorted(self._pool.items(), key=lambda entry: _margin(entry[1][0]))
        self._pool = dict(ranked[: _POOL * self._count])

    def chosen(self) -> list[tuple[Prediction, Row]]:
        """The most doubtful text of each of so many clusters, the least sure first."""
        from sklearn.cluster import AgglomerativeClustering

        pool, classifier = list(self._pool.values()), self._model.classifier
        if len(pool) <= self._count:
            return pool
        features = classifier.logits_and_features(
            classifier.tokenizer.encode([each.text for each, _ in pool])
        )[1]
        clusters = AgglomerativeClustering(self._count).fit_predict(features)
        return [pool[first] for first in np.sort(np.unique(clusters, return_index=True)[1])]


def _margin(prediction: Prediction) -> float:
    *_, second, first = sorted((prediction.probabilities or {}).values())
    return first - second
