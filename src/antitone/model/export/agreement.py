"""How closely an export answers as its model does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antitone.model.model import Model
from antitone.text.sentiment import table

TOLERANCE = 1e-4  # of a probability, in float32
_LENGTHS = (*range(1, 40), 70, 150, 700)  # in words


@dataclass(frozen=True)
class Agreement:
    texts: int
    same_label: float  # the share
    largest_difference: float  # of a probability
    mean_difference: float


def agreement(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    differences: Sequence[float] = np.abs(ours - theirs).max(1).tolist()
    same = float((ours.argmax(1) == theirs.argmax(1)).mean())
    return Agreement(len(ours), same, max(differences), float(np.mean(differences)))


def made_up_texts(model: Model) -> list[str]:
    random, words = np.random.default_rng(0), model.candidates.plain_words(300)
    words += [" ".join(keys) for keys in list(table())[::40]]
    return ["", "\N{POUTING FACE}", *(" ".join(random.choice(words, size)) for size in _LENGTHS)]
