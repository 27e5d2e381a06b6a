"""Measure a model on parts of the data: the confounded topics, and the texts on which it fails most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from antitone.audit.disputes import Dispute
from antitone.data.examples import Examples, members
from antitone.shortcuts.confounds import Topic
from antitone.shortcuts.groups import share
from antitone.shortcuts.topics import topic_name, topic_shares, topic_words
from antitone.shortcuts.witness import Witness

_CHANCE = 0.05  # that a model with no weak spot is given one
_GAP = 0.1  # the least loss of accuracy that is worth telling
_EXAMPLES = 2


@dataclass(frozen=True)
class TopicScores:
    name: str
    label: str  # that it goes with in the data
    count: int
    agreeing: int  # of its texts, the ones on that label's side
    accuracy_agreeing: float | None
    accuracy_disagreeing: float | None
    examples: list[Dispute]  # of the others, which the model gets wrong


@dataclass(frozen=True)
class Part:
    kind: str  # "topic", "term" or "group"
    name: Callable[[], str]  # naming a topic takes time
    rows: np.ndarray


@dataclass(frozen=True)
class WeakSpot:
    """The texts of one side in a part of the data."""

    kind: str
    name: str
    side: str
    count: int
    accuracy: float
    accuracy_elsewhere: float  # on the other texts of that side


def exceptions(topic: Topic, examples: Examples) -> np.ndarray:
    sides = examples.scale.sides
    return topic.rows[sides[examples.labels[topic.rows]] != sides[topic.label]]


def score_topic(topic: Topic, examples: Examples, probabilities: np.ndarray) -> TopicScores:
    names, predicted, against = examples.scale.names, probabilities.argmax(1), exceptions(topic, examples)
    right, agreeing = predicted == examples.labels, np.setdiff1d(topic.rows, against)
    missed = [
        Dispute(
            examples.texts[row],
            names[examples.labels[row]],
            names[predicted[row]],
            float(probabilities[row].max()),
        )
        for row in against[~right[against]][:_EXAMPLES]
    ]
    accuracies = share(right[agreeing]), share(right[against])
    return TopicScores(topic.name, names[topic.label], len(topic.rows), len(agreeing), *accuracies, missed)


def parts_of(examples: Examples, confounded: Sequence[Topic], witness: Witness | None) -> list[Part]:
    """Every topic, since a model may have learnt a confound that these texts do not have."""
    values = examples.confounder or []
    parts = [Part("group", partial(str, values[rows[0]]), np.array(rows)) for rows in members(values)]
    for label in sorted({topic.label for topic in confounded}):  # each alone has few exceptions
        alike = [topic for topic in confounded if topic.label == label]
        name = topic_name([word for topic in alike for word in topic.words[:1]][:4])
        parts.append(Part("topic", partial(str, name), np.concatenate([topic.rows for topic in alike])))
    if witness:
        nearest = topic_shares(examples.texts, witness).argmax(1)

        def named(number: int) -> str:
            return topic_name(topic_words(examples.texts, nearest == number, witness))

        parts += [
            Part("topic", cache(partial(named, n)), np.flatnonzero(nearest == n)) for n in np.unique(nearest)
        ]
    return parts


def weak_spot(parts: Sequence[Part], examples: Examples, predicted: np.ndarray) -> WeakSpot | None:
    """The part and side with the most mistakes beyond that side's usual share, if that is no chance."""
    from scipy.stats import hypergeom

    sides, right = examples.scale.sides[examples.labels], predicted == examples.labels
    worst, most = None, 0.0
    for side, name in ((-1, "negative"), (1, "positive")):
        total, hits = int((sides == side).sum()), int(right[sides == side].sum())
        for part in parts:
            own = right[part.rows[sides[part.rows] == side]]
            if not 0 < len(own) < total:
                continue
            elsewhere = float((hits - own.sum()) / (total - len(own)))
            gap = elsewhere - own.mean()
            if (
                gap >= _GAP
                and gap * len(own) > most
                and hypergeom.cdf(own.sum(), total, hits, len(own)) < _CHANCE / (2 * len(parts))
            ):
                worst, most = (
                    WeakSpot(part.kind, part.name(), name, len(own), float(own.mean()), elsewhere),
                    gap * len(own),
                )
    return worst
