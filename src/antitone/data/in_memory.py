"""Texts and labels given in Python: lists, arrays, and pandas or Polars columns."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np

from antitone.data.examples import Examples
from antitone.data.labels import LabelError, LabelScale
from antitone.data.matching import place_labels
from antitone.data.reading import checked_text
from antitone.data.source import Reading
from antitone.errors import InputError


def as_texts(values: Any) -> list[str]:
    """A missing value is an empty text, so that every row keeps its place."""
    texts = []
    for position, value in enumerate(_column(values, "texts")):
        if not isinstance(value, str) and not _is_null(value):
            raise InputError(f"Text {position} is the {type(value).__name__} {value!r:.40}. Give strings.")
        texts.append(checked_text(str(value) if isinstance(value, str) else "", f"Item {position}"))
    return texts


def as_labels(values: Any) -> list[str | float | bool]:
    labels = []
    for position, value in enumerate(_column(values, "labels")):
        if _is_null(value):
            raise InputError(f"Label {position} is missing. Label or remove its row.")
        plain = value.item() if isinstance(value, np.generic) else value
        labels.append(plain if isinstance(plain, int | float) else str(plain))
    return labels


def as_examples(
    texts: Any,
    labels: Any,
    *,
    order: Sequence[Any] | None = None,
    scale: LabelScale | None = None,
    groups: Any = None,
    confounder: Any = None,
    classes: int | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> Examples:
    """On `scale` if it is given, and otherwise on the labels' own."""
    texts, names = as_texts(texts), [str(label).strip() for label in as_labels(labels)]
    groups, confounder = _as_names(groups, "groups"), _as_names(confounder, "confounder values")
    for what, column in (("labels", names), ("groups", groups), ("confounder values", confounder)):
        if column is not None and (len(column) != len(texts) or not texts):
            raise InputError(f"There are {len(texts)} texts and {len(column)} {what}. Give one for each.")
    if isinstance(order, str):
        raise InputError(f"labels must be a list, most negative first, and not the one string {order!r}.")
    options = Reading(labels=None if order is None else list(map(str, order)), classes=classes)
    try:
        scale, places = place_labels(names, scale, options, note)
    except LabelError as error:
        error.args = (f"Label {names.index(error.value)}: {error}",)
        raise
    every = Examples(texts, np.array([places.get(name, -1) for name in names], np.int64), scale, groups)
    every, kept = replace(every, confounder=confounder), every.labels >= 0
    return replace(every.take(np.flatnonzero(kept)), left_out=np.flatnonzero(~kept).tolist())


def as_cells(values: Any, what: str) -> list[Any]:
    """Any other column, with None for a missing value."""
    return [None if _is_null(value) else value for value in _column(values, what)]


def _as_names(values: Any, what: str) -> list[str] | None:
    return None if values is None else ["" if each is None else str(each) for each in as_cells(values, what)]


def _column(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Iterable):
        raise InputError(
            f"The {what} must be a list or column, not one {type(values).__name__}. Try [value]."
        )
    if not hasattr(values, "shape"):
        return list(values)
    if tuple(values.shape[1:]) not in ((), (1,)):
        raise InputError(f"The {what} have the shape {tuple(values.shape)}. Select one column.")
    return np.asarray(values).astype(object).ravel().tolist()


def _is_null(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)
