"""Record what `robust` set aside, and say in plain words why, and what that did on dev."""

from collections.abc import Sequence

import numpy as np

from antitone.data.examples import Examples
from antitone.methods.robust.setting_aside import SetAside
from antitone.model.model import Model, Neutralised
from antitone.shortcuts.groups import group_scores, worst
from antitone.shortcuts.privacy import public_names
from antitone.shortcuts.suspects import holders
from antitone.shortcuts.topics import topic_name
from antitone.text.privacy import public_keys
from antitone.training.run import Run

_SHOWN = 6  # topics, and groups
_QUOTED = 100  # characters
_AGAINST = 0.5  # the logits by which a confound must favour another label, for a text to go against it


def record(
    model: Model, aside: SetAside, train: Examples, dev: Examples, answers: np.ndarray, run: Run
) -> None:
    """`train` and `dev` are as the user gave them, and `answers` the model's probabilities on dev."""
    names, terms, topics = train.scale.names, aside.found.terms, aside.found.topics
    spelled = [each.term for each in terms]
    model.neutralised = [
        Neutralised(name, names[each.label], sum(each.counts))
        for name, each in zip(public_names(spelled, train.texts, run.words), terms, strict=True)
    ]
    model.topics = [
        Neutralised(
            topic_name(word for word in each.words if word in run.words), names[each.label], len(each.rows)
        )
        for each in topics
    ]
    lines, leaning = [], np.zeros_like(answers) if aside.dev.offsets is None else aside.dev.offsets.copy()
    if train.confounder:
        lines += _groups(train, dev, answers)
    if topics:
        lines.append(
            f"Set aside {_counted(topics, 'topic')} whose labels lean more than their sentiment does:"
        )
        for each, topic in zip(model.topics[:_SHOWN], topics, strict=False):
            share = (train.labels[topic.rows] == topic.label).mean()
            lines.append(f"  {each.term}: {each.count:,} texts, {share:.0%} {each.label}")
        lines += [f"  and {len(topics) - _SHOWN} more"] * (len(topics) > _SHOWN)
        lines += _exception(train, topics[0].rows, topics[0].label, run)
    if terms:
        lines.append(f"Neutralised {_counted(terms, 'shortcut')} with no sentiment (keep one with --exempt):")
        for label in names:
            if listed := [
                f"{each.term} ({each.count:,})" for each in model.neutralised if each.label == label
            ]:
                lines.append(f"  went with {label}: {', '.join(listed)}")
        lines += _exception(train, holders(train, spelled[:1])[0], terms[0].label, run)
        prior = np.bincount(train.labels, minlength=len(names)) / len(train)
        for term, rows in zip(terms, holders(dev, spelled), strict=True):
            leaning[rows] += np.log((np.array(term.counts) / prior.clip(1e-9) + 2) / (sum(term.counts) + 2))
    model.account = lines + _price(answers, leaning, dev) if lines else []


def _counted(things: Sequence[object], noun: str) -> str:
    return f"{len(things)} {noun}{'s' * (len(things) != 1)}"


def _groups(train: Examples, dev: Examples, answers: np.ndarray) -> list[str]:
    count = len(set(train.confounder or ()))
    lines = [f"Set aside how often each of the confounder's {count:,} groups has each label."]
    groups = group_scores(dev, answers.argmax(1))
    for each in groups[:_SHOWN]:
        lines.append(f"  {each.name}: {each.accuracy:.1%} right of {each.count:,} dev texts")
    if len(groups) > 1:
        lines.append(f"  The worst is {worst(groups).name}, at {worst(groups).accuracy:.1%}.")
    return lines


def _exception(train: Examples, rows: np.ndarray, label: int, run: Run) -> list[str]:
    """A short text that goes against the confound, with no word that only its writer used."""
    sides = train.scale.sides
    for row in rows[sides[train.labels[rows]] != sides[label]].tolist():
        text = " ".join(train.texts[row].split())
        if len(text) <= _QUOTED and all(key in run.words for key in public_keys(text)):
            own = train.scale.names[train.labels[row]]
            return [f'  Going by the first would mislabel "{text}", which is {own}.']
    return []


def _price(answers: np.ndarray, leaning: np.ndarray, dev: Examples) -> list[str]:
    """Against the same model with the confounds' say added back, which needs no second training run."""
    ours, theirs = (each.argmax(1) == dev.labels for each in (answers, np.log(answers + 1e-30) + leaning))
    against = leaning.max(1) - leaning[range(len(dev)), dev.labels] > _AGAINST
    lines = [
        f"On dev, going by these too would score {theirs.mean():.1%}. The model scores {ours.mean():.1%}."
    ]
    if against.any():
        count, old, new = against.sum(), theirs[against].sum(), ours[against].sum()
        lines.append(
            f"Where dev goes against them, that would get {old:,} of {count:,} right. The model gets {new:,}."
        )
    return lines
