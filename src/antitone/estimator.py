"""The scikit-learn estimator, and `load`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from antitone.analysis.metrics import Scores, score
from antitone.config import DEFAULT_ENCODER, DEFAULT_METHOD, MAIN_SETTINGS, Config
from antitone.data.in_memory import as_examples, as_labels, as_texts
from antitone.errors import InputError
from antitone.inference.explaining import explain
from antitone.inference.explanations import Explanations
from antitone.inference.flipping import flip
from antitone.inference.folder import load_model, save_model
from antitone.inference.model import Model, Prediction
from antitone.inference.rewrites import Flips


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A sentiment classifier over raw texts.

    Parameters
    ----------
    method : "rcda", "plain", "selector-vpg", "selector-ac", "selector-ppo" or "word-sentiment".
    encoder : "lstm", "transformer", or a Hugging Face encoder's name or folder.
    preset : "default", or "paper" for the papers' hyperparameters.
    seed : The same seed, data and machine give the same model.
    epochs : The most epochs of each phase. None goes by the encoder.
    device : "auto", "cpu", "cuda", "cuda:N" or "mps".
    labels : The labels, most negative first. Numbers and usual sentiment names need none.
    settings : Any other field of `antitone.config.Config`, by name.
    verbose : Whether training shows its progress on standard error.

    Attributes
    ----------
    classes_ : The labels sorted as scikit-learn expects; the columns of `predict_proba`.
    labels_ : The labels from most negative to most positive.
    curves_ : One dictionary of figures for each epoch of each phase.
    dev_scores_ : The fields of `evaluate`, on the dev set.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        encoder: str | os.PathLike[str] = DEFAULT_ENCODER,
        *,
        preset: str = "default",
        seed: int = 0,
        epochs: int | None = None,
        device: str = "auto",
        labels: Sequence[Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        verbose: bool = True,
    ) -> None:
        self.method = method
        self.encoder = encoder
        self.preset = preset
        self.seed = seed
        self.epochs = epochs
        self.device = device
        self.labels = labels
        self.settings = settings
        self.verbose = verbose

    def fit(self, X: Any, y: Any, dev: tuple[Any, Any] | None = None, groups: Any = None) -> Self:
        """Train afresh. `dev` is (texts, labels); without it a stratified share of the rows is held out.

        Rows with the same value in `groups`, such as a review and its rewrite, stay on one side of it.
        """
        from antitone.methods.fitting import fit_model  # prediction never imports training

        named = {name: getattr(self, name) for name in MAIN_SETTINGS if getattr(self, name) is not None}
        if repeated := set(MAIN_SETTINGS) & set(self.settings or {}):
            raise InputError(f"Give {min(repeated)} as an argument of its own, and not in settings.")
        config = Config.resolve({**named, **(self.settings or {})})
        given = as_labels(y)
        train = as_examples(X, given, order=self.labels, groups=groups)
        held_out = None if dev is None else as_examples(*dev, scale=train.scale)
        model = fit_model(train, held_out, config, self.verbose)
        values = {str(value).strip(): value for value in given}
        model.label_values = [values[name] for name in train.scale.names]
        return self._adopt(model)

    def predict(self, X: Any) -> np.ndarray:
        best = self._model().probabilities(as_texts(X)).argmax(1)
        return self.labels_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return self._model().probabilities(as_texts(X))[:, np.argsort(self.labels_)]

    def predictions(self, X: Any) -> list[Prediction]:
        """Each text's label with named probabilities and, from a dual model, the side that decided."""
        return self._model().predictions(as_texts(X))

    def evaluate(self, X: Any, y: Any) -> Scores:
        model = self._model()
        examples = as_examples(X, y, scale=model.scale)
        return score(model.probabilities(examples.texts), examples.labels, model.scale.names)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, with every spelling of a label read as that label."""
        model = self._model()
        examples = as_examples(X, y, scale=model.scale)
        right = model.probabilities(examples.texts).argmax(1) == examples.labels
        return float(np.average(right, weights=sample_weight))

    def explain(self, X: Any) -> Explanations:
        """Each text's prediction, with a score for each word. The result draws itself in a notebook."""
        return Explanations(explain(self._model(), as_texts(X)))

    def flip(self, X: Any, n: int = 1, to: Any = None, protect: Iterable[str] = ()) -> Flips:
        """Up to `n` rewrites of each text towards the opposite label, or `to`, sparing `protect`."""
        protected = [protect] if isinstance(protect, str) else list(protect)
        return flip(self._model(), as_texts(X), n, None if to is None else str(to), protected)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self._model(), Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.labels_: np.ndarray = np.array(model.label_values or model.scale.names)
        self.classes_ = np.sort(self.labels_)
        self.curves_, self.dev_scores_ = model.curves, model.dev_scores
        return self


def load(
    path: str | os.PathLike[str], device: str = "auto", precision: str = "float32"
) -> SentimentClassifier:
    """Open a saved model. It has the parameters that it was trained with, so a clone can train again.

    A `precision` of "auto" predicts in bfloat16 where that is quicker, and less exact.
    """
    model = load_model(Path(path), device, precision)
    named = {name: model.settings[name] for name in MAIN_SETTINGS}
    others = {name: value for name, value in model.settings.items() if name not in named}
    classifier = SentimentClassifier(**named, labels=list(model.scale.names), settings=others)
    return classifier.set_params(device=device)._adopt(model)
