"""Audit one or two models on labelled data: its confounds, their checks and scores, and a verdict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from antitone.audit import verdict
from antitone.audit.checks import run_check, write_cases
from antitone.audit.disputes import Jury
from antitone.audit.effects import measure_shortcuts
from antitone.audit.report import Audit, Findings
from antitone.audit.slices import Part, exceptions, parts_of, score_topic, weak_spot
from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.model.grouping import with_classes
from antitone.model.metrics import reliability, score
from antitone.model.model import Model
from antitone.model.reading import WHY_UNREAD
from antitone.shortcuts.confounds import Confounds, Search, find_confounds
from antitone.shortcuts.groups import group_scores, share, worst
from antitone.shortcuts.suspects import describe_terms, holders, table_explains
from antitone.shortcuts.witness import Witness, open_witness, witness_name
from antitone.text.language import mostly_english
from antitone.text.terms import Terms

_THRESHOLD, _SUSPECTS = 3.0, 35  # a wider net than training's, since each suspect is then measured
_NEUTRALISED = 10  # of each model's own list
_WORST = 10  # of each model's shortcuts, against which the accuracy is split


def audit(
    models: Sequence[tuple[str, Model]], examples: Examples, data: str, column: str | None = None
) -> Audit:
    """`models` holds one named model, or two. `column` names the examples' confounder."""
    names, graded = _distinct([name for name, _ in models]), _alike([model for _, model in models])
    examples, unread = _legible(examples, graded)
    english, first = mostly_english(examples.texts), graded[0]
    witness = open_witness(english, any(model.family == "pretrained" for model in graded), first.device)
    # The witness is no judge of itself.
    judges = [None if _is_ready(model, witness_name(english)) else witness for model in graded]
    found = confounds_of(examples, graded, witness, english)
    answers = [model.probabilities(examples.texts) for model in graded]
    measured = [measure_shortcuts(*each, examples, found.terms) for each in zip(graded, answers, strict=True)]

    against = np.zeros(len(examples), bool)
    for shortcuts, rows in measured:
        against[[row for each in shortcuts[:_WORST] for row in rows[each.term]]] = True
    for topic in found.topics:
        against[exceptions(topic, examples)] = True
    terms, parts = [each.term for each in found.terms], parts_of(examples, found.topics, witness)
    held = zip(terms, holders(examples, terms), strict=True)
    parts += [Part("term", partial(str, term), rows) for term, rows in held]
    vetter = witness if all(judges) else None
    cases, jury = write_cases(examples, first.candidates, vetter), Jury(examples, Terms(terms))

    results, rights = [], [each.argmax(1) == examples.labels for each in answers]
    for name, model, probabilities, right, (shortcuts, _), judge in zip(
        names, graded, answers, rights, measured, judges, strict=True
    ):
        scores, predicted = (
            replace(score(probabilities, examples), unread=dict(unread)),
            probabilities.argmax(1),
        )
        checks = {
            check: run_check(model, listed, check != "names", bool(vetter)) for check, listed in cases.items()
        }
        groups, spot = group_scores(examples, predicted), weak_spot(parts, examples, predicted)
        results.append(
            Findings(
                name,
                verdict.weakness(model, scores, spot, shortcuts, checks, column),
                shortcuts,
                [score_topic(topic, examples, probabilities) for topic in found.topics],
                groups,
                worst(groups) if groups else None,
                int(against.sum()),
                share(right[against]),
                share(right[~against]),
                checks,
                scores,
                reliability(probabilities, examples.labels),
                *jury.disputes(model, probabilities, judge),
            )
        )
    ranking = verdict.ranking(names, rights, against)
    return Audit(
        **vars(results[0]),
        verdict=" ".join([ranking, *(verdict.told(each.model, each.weakness) for each in results)]),
        ranking=ranking,
        data=data,
        readable=found.witnessed or table_explains(examples),
        witnessed=found.witnessed,
        against=results[1] if results[1:] else None,
    )


def confounds_of(
    examples: Examples, models: Sequence[Model], witness: Witness | None, english: bool
) -> Confounds:
    """Those of this data, and the terms that the models were trained to ignore."""
    found = find_confounds(examples, Search(models[0].candidates, witness, english, _THRESHOLD, _SUSPECTS))
    named = {each.term: each.label for model in models for each in model.neutralised[:_NEUTRALISED]}
    terms, labels = list(found.terms), examples.scale.names
    for each in describe_terms(examples, sorted(named.keys() - {each.term for each in terms})):
        by_chance = each.score < _THRESHOLD and named[each.term] in labels  # then training's label stands
        terms.append(replace(each, label=labels.index(named[each.term])) if by_chance else each)
    return replace(found, terms=terms)


def _is_ready(model: Model, name: str) -> bool:
    return model.settings["encoder"] == name and not model.dev_scores


def _distinct(names: list[str]) -> list[str]:
    return names if len(set(names)) == len(names) else [f"{names[0]} (first)", f"{names[1]} (second)"]


def _alike(models: Sequence[Model]) -> list[Model]:
    count = len(models[0].scale.names)
    grouped = [
        with_classes(each, count) if count < min(4, len(each.scale.names)) else each for each in models
    ]
    if any(len(model.scale.names) != count for model in grouped):
        remedy = "Give --classes 2 (in Python, load both with classes=2)."
        raise InputError(f"The two models have different numbers of labels. {remedy}")
    return grouped


def _legible(examples: Examples, models: Sequence[Model]) -> tuple[Examples, Counter[str]]:
    """The texts that every model can read, and the count of the others by the reason."""
    reasons = [
        next(filter(None, (model.literacy.unread(text) for model in models)), None) for text in examples.texts
    ]
    unread = Counter(filter(None, reasons)) + Counter(empty=examples.skipped.get("empty", 0))
    if all(reasons):
        raise InputError(f"There is nothing to audit. {WHY_UNREAD[max(unread)]}")
    return examples.take(row for row, why in enumerate(reasons) if not why), unread
