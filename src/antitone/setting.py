"""Declare a setting, with its range and its defaults, and check a value that a user gives it."""

import math
import os
from dataclasses import Field, field
from numbers import Integral, Real
from typing import Any, get_args

from antitone.errors import InputError

BASE, MULTILINGUAL = "base", "base-multilingual"  # the ready models
AUTO = "auto"  # as an encoder: the ready model for the texts' language
RAW_ENCODER = "intfloat/e5-small-v2"
MANIFEST = "antitone.json"  # in a saved model's folder
EXPORTED = "exported.json"  # in an export to Transformers: its files, which a later export may replace
DEFAULT_INFILL = "editor"
DEFAULT_MASKED_MODEL = "distilbert/distilroberta-base"
_ACCEPTED: dict[type, tuple[type, str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


def setting(
    default: Any, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = (), **cases: Any
) -> Any:
    """`default` is the LSTM's. `cases` are the defaults for a `transformer` or a `pretrained` encoder, for a
    `trained` one (a ready model, or a saved one on a pretrained encoder), and under `--preset paper`: RCDA's
    `paper`, `paper_lstm` and `paper_pretrained`, or the `second_paper`. Any of those beats `switch`, the case
    of a user who asks for Eq. 9.
    """
    return field(default=default, metadata={"range": (low, high), "choices": choices, "cases": cases})


def checked(declared: Field[Any], value: Any) -> Any:
    name, kinds = declared.name, get_args(declared.type) or (declared.type,)
    if Ellipsis in kinds:
        terms = [value] if isinstance(value, str) else value
        if not isinstance(terms, list | tuple) or not all(isinstance(t, str) and t.strip() for t in terms):
            raise InputError(f"The setting {name} must be a word, a phrase or a list of them, not {value!r}.")
        return tuple(dict.fromkeys(terms))
    (low, high), choices = declared.metadata["range"], declared.metadata["choices"]
    if value is None and type(None) in kinds:
        return None
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    accepted, expected = _ACCEPTED[kinds[0]]
    valid = isinstance(value, accepted) and isinstance(value, bool) == (accepted is bool)
    if choices:
        valid, expected = value in choices, f"one of {', '.join(choices)}"
    elif kinds[0] in (int, float):
        valid = valid and low <= value <= high and value < math.inf
        expected += f" of at least {low}" if high == math.inf else f" from {low} to {high}"
    if not valid:
        raise InputError(f"The setting {name} must be {expected}, not {value!r}.")
    return kinds[0](value)
