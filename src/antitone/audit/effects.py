"""Measure how far a model leans on each suspect term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antitone.data.examples import Examples
from antitone.model.model import Model
from antitone.shortcuts.groups import share
from antitone.shortcuts.suspects import Suspect
from antitone.text.terms import Terms, inserted
from antitone.text.words import split_words

_PROBE_CHARACTERS = 6_000  # for each term
_FEWEST_PROBES, _MOST_PROBES = 24, 96
_EXAMPLES, _CONTEXT = 3, 110


@dataclass(frozen=True)
class Sighting:
    """A term in a text whose label disagrees with it."""

    before: str
    term: str
    after: str
    label: str
    predicted: str

    @property
    def is_mistake(self) -> bool:
        return self.label != self.predicted


@dataclass(frozen=True)
class Shortcut:
    term: str
    label: str  # that it goes with in the data
    count: int  # of the texts that have it
    effect: float  # `pull` times the share of the texts that have it
    pull: float  # the probability that moves, on average, when it is put into a text
    pushes: str  # the label that gains most of that
    agreeing: int  # of those texts, the ones on its label's side of the scale
    accuracy_agreeing: float | None
    accuracy_disagreeing: float | None
    examples: list[Sighting]


def measure_shortcuts(
    model: Model, probabilities: np.ndarray, examples: Examples, suspects: Sequence[Suspect]
) -> tuple[list[Shortcut], dict[str, np.ndarray]]:
    """Worst first; and for each term, the rows whose labels disagree with it."""
    if not suspects:
        return [], {}
    names, sides, predicted = examples.scale.names, examples.scale.sides, probabilities.argmax(1)
    matcher, holders = Terms(each.term for each in suspects), [dict[int, tuple[int, int]]() for _ in suspects]
    for row, words in enumerate(map(split_words, examples.texts)):
        for number, span in matcher.find([word.key for word in words]):
            holders[number].setdefault(row, (words[span.start].start, words[span[-1]].end))

    # The probes lose every suspect first, or one strong shortcut would hide the effect of any other.
    probes, weights = _probes(examples, probabilities)
    bare = [matcher.removed(examples.texts[row]) for row in probes]
    baseline, random = model.probabilities(bare), np.random.default_rng(0)
    shortcuts, opposed = [], {}
    for suspect, spans in zip(suspects, holders, strict=True):
        if not spans:  # spelled out, a run of odd characters may split into other words
            continue
        rows = np.fromiter(spans, np.int64)
        agrees = sides[examples.labels[rows]] == sides[suspect.label]
        right, against = predicted[rows] == examples.labels[rows], rows[~agrees]
        opposed[suspect.term] = against
        donors = random.choice(rows, len(bare)).tolist()
        copies = [
            _copied(examples.texts[row], *spans[row], text) for row, text in zip(donors, bare, strict=True)
        ]
        shift = weights @ (model.probabilities(copies) - baseline)
        pull = float(np.abs(shift).sum() / 2)
        misled = against[np.argsort(probabilities[against, examples.labels[against]])][:_EXAMPLES].tolist()
        sightings = [
            Sighting(
                *_excerpt(examples.texts[row], *spans[row]),
                names[examples.labels[row]],
                names[predicted[row]],
            )
            for row in misled
        ]
        shortcuts.append(
            Shortcut(
                suspect.term,
                names[suspect.label],
                len(rows),
                pull * len(rows) / len(examples),
                pull,
                names[shift.argmax()],
                int(agrees.sum()),
                share(right[agrees]),
                share(right[~agrees]),
                sightings,
            )
        )
    return sorted(shortcuts, key=lambda each: -each.effect), opposed


def _probes(examples: Examples, probabilities: np.ndarray) -> tuple[list[int], np.ndarray]:
    """A sample of rows, with weights that make it stand for all. Unsure ones move most, so are likelier."""
    mean_length = max(1, sum(map(len, examples.texts)) // len(examples))
    count = min(max(_FEWEST_PROBES, _PROBE_CHARACTERS // mean_length), _MOST_PROBES)
    order = np.argsort(probabilities @ np.arange(probabilities.shape[1]), kind="stable")
    odds = 0.05 + np.sqrt(np.maximum(1 - probabilities.max(1), 0))[order]
    places, draws = np.unique(
        np.searchsorted(odds.cumsum() / odds.sum(), (np.arange(count) + 0.5) / count), return_counts=True
    )
    weights = draws / odds[places]
    return order[places].tolist(), weights / weights.sum()


def _copied(source: str, start: int, end: int, text: str) -> str:
    """The term goes as it is written in `source`, and as far along the text as it stands there."""
    return inserted(text, source[start:end], start / max(1, len(source.rstrip()) - (end - start)))


def _excerpt(text: str, start: int, end: int) -> tuple[str, str, str]:
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return (
        f"… {before.partition(' ')[2]}" if start > _CONTEXT else before,
        text[start:end],
        f"{after.rpartition(' ')[0]} …" if len(text) - end > _CONTEXT else after,
    )
