"""Sort a model's confident mistakes from the labels that are likely wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antitone.data.examples import Examples
from antitone.model.model import Model
from antitone.shortcuts.witness import Witness
from antitone.text.terms import Terms
from antitone.text.words import word_keys

_REJECTED = 0.1  # the most probability on the label's side
_DOUBTED = 0.35  # the same for the model of words, which is seldom sure
_LISTED, _HEARD = 12, 120
_FOLDS, _FEWEST, _MOST = 5, 25, 20_000  # the model of words: its texts of each side, and in all


@dataclass(frozen=True)
class Dispute:
    """A text whose label the model rejects."""

    text: str
    label: str
    predicted: str
    probability: float


class Jury:
    """Second opinions: the witness, and a model of words that learns from the other labels of this file."""

    def __init__(self, examples: Examples, shortcuts: Terms) -> None:
        self._examples, self._shortcuts = examples, shortcuts
        self._sides = examples.scale.sides[examples.labels]

    def disputes(
        self, model: Model, probabilities: np.ndarray, witness: Witness | None
    ) -> tuple[list[Dispute], list[Dispute]]:
        """The likely label errors, and the confident mistakes. The `witness` must be another model."""
        examples, names, sides = self._examples, self._examples.scale.names, self._examples.scale.sides
        support = (probabilities * (sides == self._sides[:, None])).sum(1)
        rows = np.flatnonzero(support < _REJECTED)
        rows = rows[np.argsort(support[rows], kind="stable")][:_HEARD]
        # People differ over what is neutral, so only a label of the wrong side is called an error.
        wrong = rows[sides[probabilities[rows].argmax(1)] * self._sides[rows] < 0]
        bare = [self._shortcuts.removed(examples.texts[row]) for row in wrong]
        votes = [self._opposed(model, bare, wrong)]
        votes += [self._opposed(witness.model, bare, wrong)] if witness else []
        votes += [self._by_words[wrong] < _DOUBTED] if len(wrong) and self._by_words is not None else []
        upheld = set(wrong[np.all(votes, axis=0)].tolist()) if len(votes) > 1 else set()
        errors, mistakes = list[Dispute](), list[Dispute]()
        for row, values in zip(rows.tolist(), probabilities[rows], strict=True):
            said = names[examples.labels[row]], names[values.argmax()], float(values.max())
            (errors if row in upheld else mistakes).append(Dispute(examples.texts[row], *said))
        return errors[:_LISTED], mistakes[:_LISTED]

    def _opposed(self, model: Model, texts: list[str], rows: np.ndarray) -> np.ndarray:
        opposite = model.scale.sides == -self._sides[rows, None]
        return (model.probabilities(texts) * opposite).sum(1) > 1 - _REJECTED

    @cached_property
    def _by_words(self) -> np.ndarray | None:
        """Each row's probability of its own side, from a model that did not see it."""
        from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
        from sklearn.linear_model import LogisticRegression

        sides, texts = self._sides, self._examples.texts
        folds = np.unique(self._examples.families(), return_inverse=True)[1] % _FOLDS
        counts = HashingVectorizer(n_features=1 << 16, analyzer=word_keys, alternate_sign=False, norm=None)
        features = TfidfTransformer(sublinear_tf=True).fit_transform(
            counts.transform(map(self._shortcuts.removed, texts))
        )
        praise = np.zeros(len(sides))
        for fold in np.unique(folds):
            known = np.flatnonzero((folds != fold) & (sides != 0))
            known = known[:: 1 + len(known) // _MOST]
            if min((sides[known] == side).sum() for side in (-1, 1)) < _FEWEST:
                return None
            learner = LogisticRegression(C=10, class_weight="balanced", solver="liblinear", random_state=0)
            praise[folds == fold] = learner.fit(features[known], sides[known]).predict_proba(
                features[folds == fold]
            )[:, 1]
        return np.where(sides > 0, praise, 1 - praise)
