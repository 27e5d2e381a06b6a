"""Tell from the texts which way numeric labels run.

A grade of 1 may be the best, and scikit-learn's `cross_val_predict` and `VotingClassifier` renumber named
labels alphabetically. Only clear evidence moves a class: any other keeps its number's place.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from antitone.data.examples import Examples
from antitone.data.labels import meaning, quoted
from antitone.errors import InputError
from antitone.text.negation import negations
from antitone.text.sentiment import expressions
from antitone.text.words import word_keys

_SAMPLE = 500  # texts of each class
_LEAST_Z, _LEAST_GAP = 3.0, 0.2  # between two classes' mean tones, which run from -1 to 1
_REMEDY = "To set the order, list the labels, most negative first, with --labels (in Python, labels=[...])."


def oriented(examples: Examples, say: Callable[[str], None], grouped: bool = False) -> Examples:
    """On a scale that runs as the texts do. `grouped` is for ratings that were already put on sides."""
    names, above = examples.scale.names, _clearly_above(examples)
    numbers = [meaning(name).key for name in names]
    if not all(isinstance(number, float) for number in numbers):
        if above[0, -1]:
            cause = f"The texts labelled {quoted(names[:1])} read as more positive than {quoted(names[-1:])}."
            if grouped:
                raise InputError(f"{cause} If the lowest rating is the best, leave out --classes.")
            say(f"{cause} {_REMEDY}")
        return examples
    order = _order(above, renumbered=numbers == list(range(len(names))))
    if order == sorted(order):
        return examples
    scale = replace(examples.scale, names=tuple(names[label] for label in order))
    say(f"Going by the texts, the labels run {quoted(scale.names)} from negative to positive. {_REMEDY}")
    return replace(examples, labels=np.argsort(order)[examples.labels], scale=scale)


def _order(above: np.ndarray, renumbered: bool) -> list[int]:
    """Real ratings run up or down. Names that became 0, 1, 2... may stand in any order."""
    left, rising, falling = list(range(len(above))), np.tril(above).sum(), np.triu(above).sum()
    if above[0, -1] and (not rising if renumbered else falling > rising):
        return left[::-1]
    order: list[int] = []
    while renumbered and left:  # the first class with none clearly below it
        order.append(next(label for label in left if not above[label, left].any()))
        left.remove(order[-1])
    return order + left


def _clearly_above(examples: Examples) -> np.ndarray:
    """[classes, classes] whether the first's texts are clearly more positive, by a permutation test's z."""
    sources, tones = np.array(examples.sources()), []
    for label in range(len(examples.scale.names)):
        rows = np.flatnonzero(examples.labels == label)
        own = rows[np.unique(sources[rows], return_index=True)[1]]  # a duplicate is no further evidence
        tones.append(np.array([_tone(examples.texts[row]) for row in own[:: 1 + len(own) // _SAMPLE]]))

    def is_above(one: np.ndarray, other: np.ndarray) -> bool:
        error = np.concatenate([one, other]).std() * np.sqrt(1 / len(one) + 1 / len(other))
        return bool(one.mean() - other.mean() > max(_LEAST_GAP, _LEAST_Z * error))

    return np.array([[is_above(one, other) for other in tones] for one in tones])


def _tone(text: str) -> int:
    """-1, 0 or 1, by the table of sentiment words. A negated word counts for the other side."""
    keys = word_keys(text)
    negated = {place for each in negations(keys) for place in each.scope}
    sides = [
        each.senses[0].side * (-1 if each.words.start in negated else 1)
        for each in expressions(keys)
        if each.senses[0].sure
    ]
    return int(np.sign(sum(sides)))
