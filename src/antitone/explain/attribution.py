"""Score each word for any model, from its predictions alone.

A word's score blends two of the terms that its Shapley value averages: what its clause loses without it,
which sees negation, and what it says by itself, which still counts where other words say the same. It is then
weighed by how much its clause says. All three take short texts, so the cost is linear in a text's length.
The first costs most, so in a long text it is measured only for the words that are likeliest to matter.
docs/reference/benchmarks.md compares it with other methods.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from antitone.explain.clauses import clauses
from antitone.text.passages import Passages

_LONGEST_CLAUSE = 16
_CLAUSE_SHARE = 0.05  # of a clause's polarity, which each of its words gets
_QUIET = 0.5  # added to the size of that polarity, so that no clause is silenced
# The power of a clause's loudness, by which its words are weighed; and the power where only some were tested.
_CONTRAST, _LONG_CONTRAST = 2, 1.5
_TESTED, _TESTED_SHARE = 32, 0.12  # so many words, and this share more, are left out of their clauses in turn
_ANY_WORD = 0.3  # added to what a word says by itself, since a plain one can still turn its clause
_AGAINST = 0.2


def attribute(
    polarities: Callable[[list[str]], np.ndarray],
    passages: Passages,
    kept: Sequence[np.ndarray],
    sides: Sequence[int],
) -> list[np.ndarray]:
    """A score for each word of each text, where the model read the words at the places `kept`.

    `sides` has -1, 0 or 1 for each text's label.
    """

    def read(groups: Sequence[list[str]]) -> list[np.ndarray]:
        found = polarities([text for group in groups for text in group])
        return np.split(found, np.cumsum([len(group) for group in groups])[:-1])

    homes = [_homes(passages, row, places) for row, places in enumerate(kept)]
    by_itself = polarities(passages.forms) * passages.worded
    with_it = read([[clause.text for clause in own] for own in homes])
    loudness = [(_QUIET + np.abs(each)) / (_QUIET + np.abs(each).max(initial=0)) for each in with_it]
    tested = [
        _worth_testing(by_itself[forms[places]], with_it[row], loudness[row], sides[row])
        for row, (forms, places) in enumerate(zip(passages.words, kept, strict=True))
    ]
    without_it = read(
        [
            [
                passages.render(row, [each for each in homes[row][at].places if each != kept[row][at]])
                for at in own
            ]
            for row, own in enumerate(tested)
        ]
    )
    all_scores = []
    for row, (forms, places) in enumerate(zip(passages.words, kept, strict=True)):
        scores = by_itself[forms] / 2
        scores[places[tested[row]]] += (with_it[row][tested[row]] - without_it[row]) / 2
        contrast = _CONTRAST if len(tested[row]) == len(places) else _LONG_CONTRAST
        scores[places] = (scores[places] + _CLAUSE_SHARE * with_it[row]) * loudness[row] ** contrast
        all_scores.append(scores)
    return all_scores


class _Clause(NamedTuple):
    places: list[int]
    text: str


def _homes(passages: Passages, row: int, places: np.ndarray) -> list[_Clause]:
    """The clause of each word at `places`."""
    keys, found = [passages.forms[form] for form in passages.words[row][places].tolist()], []
    for run in clauses(keys, _LONGEST_CLAUSE):
        own = places[run.start : run.stop].tolist()
        found += [_Clause(own, passages.render(row, own))] * len(own)
    return found


def _worth_testing(alone: np.ndarray, clause: np.ndarray, loudness: np.ndarray, side: int) -> np.ndarray:
    """The words to leave out of their clauses in turn: all of a short text's, but few of a long one's."""
    plainly_against = (side * clause < 0) & (alone * clause >= 0)  # these neither decide nor are negated
    promise = loudness * (np.abs(alone) + _ANY_WORD) * np.where(plainly_against, _AGAINST, 1)
    return np.argsort(-promise, kind="stable")[: int(_TESTED + _TESTED_SHARE * len(alone))]
