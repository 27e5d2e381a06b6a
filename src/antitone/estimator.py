"""The scikit-learn estimator, and `load`."""

import os
import random
import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from antitone.audit.auditing import audit
from antitone.audit.report import Audit
from antitone.config import DEFAULT_METHOD, MAIN_SETTINGS, Config, with_main_settings
from antitone.data.examples import Examples
from antitone.data.in_memory import as_examples, as_labels, as_texts
from antitone.errors import InputError
from antitone.explain.doubts import Doubts
from antitone.explain.explaining import explain
from antitone.explain.explanations import Explanations
from antitone.model.folder import save_model
from antitone.model.grouping import matched, with_classes
from antitone.model.metrics import Scores, evaluate
from antitone.model.model import Model, Prediction
from antitone.model.opening import open_model
from antitone.model.reading import Tally
from antitone.model.verdict import Comparison, verdict
from antitone.progress import Display
from antitone.rewriting.augmentation import Version, augment
from antitone.rewriting.flipping import flip, open_filler
from antitone.rewriting.rewrites import Flips
from antitone.setting import AUTO, DEFAULT_INFILL

if TYPE_CHECKING:
    from antitone.themes.report import Themes


class SentimentClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A sentiment classifier over raw texts.

    Parameters
    ----------
    method : "robust", "plain", "rcda", "selector-vpg", "selector-ac", "selector-ppo" or "word-sentiment".
    encoder : A model to carry on from: "base", "base-multilingual" or a saved one's folder. "auto" takes the
        ready model for the texts' language. Also "lstm", "transformer", or a Hugging Face encoder.
    preset : "default", or "paper" for the papers' hyperparameters.
    seed : The same seed, data and machine give the same model.
    epochs : The most epochs of each phase. None goes by the encoder.
    device : "auto", "cpu", "cuda", "cuda:N" or "mps".
    labels : The labels, most negative first. Usual names need none, nor do numbers: the texts orient them.
    classes : 2 or 3, to train on ratings grouped as negative and positive; 3 adds neutral.
    settings : Any other field of `antitone.config.Config`, by name.
    verbose : Whether training shows its progress on standard error.

    Attributes
    ----------
    classes_ : The labels sorted as scikit-learn expects; the columns of `predict_proba`.
    labels_ : The labels from most negative to most positive.
    curves_ : One dictionary of figures for each epoch of each phase.
    dev_scores_ : The fields of `evaluate`, on the dev set.
    comparison_ : How it does on the dev set beside the model that it carried on from, if any. Print it.
    neutralised_ : The shortcuts that `robust` trained it to ignore, each with `term`, `label` and `count`.
    topics_ : Likewise the topics, whose `term` holds their most telling words.
    """

    def __init__(
        self,
        method: str = DEFAULT_METHOD,
        encoder: str | os.PathLike[str] = AUTO,
        *,
        preset: str = "default",
        seed: int = 0,
        epochs: int | None = None,
        device: str = "auto",
        labels: Sequence[Any] | None = None,
        classes: int | None = None,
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
        self.classes = classes
        self.settings = settings
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: Any,
        dev: tuple[Any, Any] | None = None,
        groups: Any = None,
        sample_weight: Any = None,
        confounder: Any = None,
    ) -> Self:
        """Train afresh. `dev` is (texts, labels); without it a stratified share of the rows is held out.

        Rows with the same value in `groups`, such as a review and its rewrite, stay on one side of it.
        `sample_weight` says how much each row counts, in training and in a held-out share.
        `confounder` has a value for each row, such as its brand, that must not decide the label.
        """
        state = random.getstate()  # rich draws a number when it is first imported
        from antitone.methods.fitting import fit_model  # prediction never imports training
        from antitone.training.direction import oriented

        random.setstate(state)
        named = {name: getattr(self, name) for name in MAIN_SETTINGS}
        config = Config.resolve(with_main_settings(self.settings, **named))
        given = as_labels(y)
        train = as_examples(
            X, given, order=self.labels, groups=groups, confounder=confounder, classes=self.classes
        )
        if sample_weight is not None:
            train = train.weighted(sample_weight)
        if self.labels is None:
            train = oriented(train, _warn, grouped=bool(self.classes))
        held_out = None if dev is None else as_examples(*dev, scale=train.scale, order=self.labels)
        model = fit_model(train, held_out, config, self.verbose)
        values = {str(value).strip(): value for value in given}
        model.label_values = None if self.classes else [values[name] for name in train.scale.names]
        for line in model.account:
            Display(self.verbose).say(line)
        for warning in verdict(Scores.restore(model.dev_scores)).warnings:
            warnings.warn(warning, stacklevel=2)
        return self._adopt(model)

    def predict(self, X: Any) -> np.ndarray:
        """A text that the model cannot read gets the commonest training label, with a warning."""
        best = _probabilities(self._model(), as_texts(X)).argmax(1)
        return self.labels_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, with a column for each of `classes_`."""
        return _probabilities(self._model(), as_texts(X))[:, np.argsort(self.labels_)]

    def predictions(self, X: Any) -> list[Prediction]:
        """Each text's label with named probabilities and, from a dual model, the side that decided."""
        return self._model().predictions(as_texts(X))

    def unsure(self, X: Any, n: int) -> list[int]:
        """The positions of the `n` varied texts that are most worth labelling next, the least sure first."""
        model, texts = self._model(), as_texts(X)
        doubts = Doubts[int](model, n)
        doubts.add(model.predictions(texts, with_rewrites=False), range(len(texts)))
        return [position for _, position in doubts.chosen()]

    def evaluate(self, X: Any, y: Any, groups: Any = None) -> Scores:
        """Rows with the same value in `groups` are versions of one text, for the pair consistency."""
        return evaluate(*self._matched(X, y, groups))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, with every spelling of a label read as that label."""
        model, examples = self._matched(X, y)
        weights = None if sample_weight is None else np.delete(sample_weight, list(examples.left_out))
        right = _probabilities(model, examples.texts).argmax(1) == examples.labels
        return float(np.average(right, weights=weights))

    def explain(self, X: Any) -> Explanations:
        """Each text's prediction, with a score for each word. The result draws itself in a notebook."""
        return Explanations(explain(self._model(), as_texts(X)))

    def flip(
        self,
        X: Any,
        n: int = 1,
        to: Any = None,
        protect: Iterable[str] = (),
        infill: str | None = DEFAULT_INFILL,
    ) -> Flips:
        """Up to `n` rewrites of each text towards the opposite label, or `to`, sparing `protect`.

        `infill` chooses the words: "editor", None for rules alone, or a masked language model's name.
        """
        model, texts, target = self._model(), as_texts(X), None if to is None else str(to)
        return Flips(flip(model, texts, n, target, _terms(protect), open_filler(infill, model, _warn)))

    def augment(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        n: int = 1,
        protect: Iterable[str] = (),
        infill: str | None = DEFAULT_INFILL,
    ) -> list[Version]:
        """Each text, followed by up to `n` checked rewrites to the opposite of its label."""
        model, examples = self._matched(X, y, groups, keep_middle=True)
        families = augment(model, examples, n, _terms(protect), open_filler(infill, model, _warn))
        return [version for family in families for version in family]

    def audit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        against: "SentimentClassifier | None" = None,
        confounder: Any = None,
    ) -> Audit:
        """A verdict, and the confounds in these texts that the model leans on. A notebook draws it."""
        first, examples = self._matched(X, y, groups, confounder=confounder)
        models = [first] if against is None else [first, against._model()]
        named = [("{method} on {encoder}".format_map(model.settings), model) for model in models]
        return audit(named, examples, "the given data")

    def themes(
        self,
        X: Any,
        by: Any = None,
        dates: Any = None,
        ratings: Any = None,
        themes: Sequence[str] = (),
        date_order: str | None = None,
        encoder: str | os.PathLike[str] | None = None,
    ) -> "Themes":
        """What the reviews praise and complain about. A notebook draws it.

        `by`, `dates` and `ratings` have a value for each text. `themes` are your own, in place of found ones.
        `date_order` is "dmy", "mdy" or "ymd", for dates such as 03/04/2024. `encoder` tells subjects apart.
        """
        from antitone.themes.analysis import analyse  # an exported model needs torch only for this
        from antitone.themes.reviews import given_reviews

        reviews = given_reviews(X, by, dates, ratings, date_order, _warn)
        named = None if encoder is None else os.fspath(encoder)
        return analyse(self._model(), reviews, themes, named, Display(self.verbose))

    def distil(
        self,
        X: Any,
        y: Any,
        dev: tuple[Any, Any] | None = None,
        *,
        layers: int | None = None,
        encoder: str | os.PathLike[str] | None = None,
        seed: int = 0,
        epochs: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> "SentimentClassifier":
        """A smaller, faster classifier that has learnt to answer as this one does. Give its training data.

        The student keeps the lowest `layers` of the encoder, by default half, or starts from `encoder`.
        """
        from antitone.methods.distil import distil, student_config

        teacher, train = self._matched(X, y, keep_middle=True)
        given = with_main_settings(settings, encoder=encoder, seed=seed, epochs=epochs, device=self.device)
        config = student_config(teacher, given | ({} if layers is None else {"student_layers": layers}))
        held_out = dev and as_examples(*dev, scale=teacher.scale, order=self.labels, classes=self.classes)
        student = distil(teacher, train, held_out, config, self.verbose)
        return _around(student).set_params(verbose=self.verbose, classes=self.classes)._adopt(student)

    def export(self, path: str | os.PathLike[str], int8: bool = False, to: str = "onnx") -> None:
        """Save as ONNX, which `load` opens without torch. `int8` is about twice as fast, and less exact.

        With `to="transformers"`, save a folder that `transformers.pipeline` opens.
        """
        if to != "onnx" and (to != "transformers" or int8):
            raise InputError('Export to "onnx", or to "transformers" without int8.')
        model = self._model()
        model = model if model.device == "cpu" else deepcopy(model).placed("cpu", "float32")
        if to == "onnx":
            from antitone.model.export.exporting import export

            save_model(export(model, int8)[0], Path(path))
        else:
            from antitone.model.export.hugging_face import export_to_transformers

            export_to_transformers(model, Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        save_model(self._model(), Path(path))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags

    def _model(self) -> Model:
        check_is_fitted(self)
        return self.model_

    def _matched(
        self, X: Any, y: Any, groups: Any = None, keep_middle: bool = False, confounder: Any = None
    ) -> tuple[Model, Examples]:
        notes: list[str] = []
        read = partial(
            as_examples, as_texts(X), as_labels(y), order=self.labels, groups=groups, confounder=confounder
        )
        found = matched(
            self._model(),
            lambda scale: read(scale=scale, classes=self.classes, note=notes.append),
            self.classes,
            notes.append,
            keep_middle,
        )
        for note in notes:
            _warn(note)
        return found

    def _adopt(self, model: Model) -> Self:
        self.model_ = model
        self.labels_: np.ndarray = np.array(model.label_values or model.scale.names)
        self.classes_ = np.sort(self.labels_)
        self.curves_, self.dev_scores_, self.neutralised_ = model.curves, model.dev_scores, model.neutralised
        self.topics_ = model.topics
        self.comparison_ = model.against_start and Comparison(**model.against_start)
        return self


def _probabilities(model: Model, texts: Sequence[str]) -> np.ndarray:
    tally = Tally()
    predictions = list(tally.counting(model.predictions(texts, with_rewrites=False)))
    if notes := tally.notes(unread="were not read, and got the training prior"):
        _warn(" ".join(notes))
    return model.filled(predictions)


def _terms(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


def load(
    path: str | os.PathLike[str] | None = None,
    device: str = "auto",
    precision: str = "float32",
    labels: Sequence[str] | None = None,
    classes: int | None = None,
) -> SentimentClassifier:
    """Open a saved model, "base", "base-multilingual", or a Hugging Face classifier by its name or folder.

    With no `path` it is base, and texts that are not English go to base-multilingual, with a warning.

    A saved model has the parameters that it was trained with, so a clone can train again. A `precision` of
    "auto" predicts in bfloat16 where that is quicker, and less exact. `labels` orders those of a Hugging Face
    classifier, most negative first, where their names do not. With `classes` of 2 it answers only negative
    or positive; 3 adds neutral.
    """
    model = open_model(None if path is None else Path(path), device, precision, labels, note=_warn)
    return _around(model).set_params(device=device, classes=classes)._adopt(with_classes(model, classes))


def _around(model: Model) -> SentimentClassifier:
    """With the parameters that the model was trained with."""
    named = {name: model.settings[name] for name in MAIN_SETTINGS}
    others = {name: value for name, value in model.settings.items() if name not in named}
    return SentimentClassifier(**named, labels=list(model.scale.names), settings=others)
