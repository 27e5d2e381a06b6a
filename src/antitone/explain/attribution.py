"""Score each word for any model, from its predictions alone.

A word's score blends two of the terms that its Shapley value averages: what its clause loses without it,
which sees negation, and what it says by itself, which still counts where other words say the same. It is then
weighed by how much its clause says. All three take short texts, so the cost is linear in a text's length.
docs/reference/benchmarks.md compares it with other methods.
"""

from collections.abc import Callable, Sequence

import numpy as np

from antitone.explain.clauses import clauses
from antitone.text.passages import Passages
from antitone.text.words import Numbering

_LONGEST_CLAUSE = 16
_CLAUSE_SHARE = 0.05  # of a clause's polarity, which each of its words gets
_QUIET = 0.5  # added to the size of that polarity, so that no clause is silenced


def attribute(
    polarities: Callable[[list[str]], np.ndarray],
    passages: Passages,
    kept: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """A score for each word of each text, where the model read the words at the places `kept`."""
    numbers = Numbering()
    number = numbers.__getitem__
    alone = np.array(list(map(number, passages.forms)))
    pairs = []  # for each text [kept words, the clause with and without the word]
    for row, places in enumerate(kept):
        listed, found = places.tolist(), []
        for run in clauses(
            [passages.forms[form] for form in passages.words[row][places].tolist()], _LONGEST_CLAUSE
        ):
            clause = listed[run.start : run.stop]
            whole = number(passages.render(row, clause))
            found += [
                (whole, number(passages.render(row, clause[:at] + clause[at + 1 :])))
                for at in range(len(run))
            ]
        pairs.append(np.array(found, np.int64).reshape(-1, 2))

    values = polarities(list(numbers))
    by_itself, all_scores = values[alone] * passages.worded, []
    for forms, places, pair in zip(passages.words, kept, pairs, strict=True):
        with_it, without_it = values[pair].T
        loudness = _QUIET + np.abs(with_it)
        scores = by_itself[forms] / 2
        scores[places] += (with_it - without_it) / 2 + _CLAUSE_SHARE * with_it
        scores[places] *= (loudness / loudness.max(initial=_QUIET)) ** 2
        all_scores.append(scores)
    return all_scores
