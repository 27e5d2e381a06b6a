"""Audit a model on labelled data: its shortcuts, its checks, its scores and the labels that it disputes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from antitone.audit.checks import run_check, write_cases
from antitone.audit.effects import measure_shortcuts, share
from antitone.audit.report import Audit, Dispute, Findings
from antitone.data.examples import Examples
from antitone.errors import InputError
from antitone.model.grouping import with_classes
from antitone.model.metrics import reliability, score
from antitone.model.model import Model
from antitone.model.reading import WHY_UNREAD
from antitone.shortcuts.suspects import Suspect, describe_terms, find_suspects, table_explains
from antitone.text.terms import Terms

_THRESHOLD, _SUSPECTS = 3.0, 35  # a wider net than training's, since each suspect is then measured
_NEUTRALISED = 10  # of each model's own list
_WORST = 10  # shortcuts, against which the accuracy is split
_DISPUTED, _DISPUTES = 0.1, 12  # the most probability on the label's side, and the most texts to list


def audit(models: Sequence[tuple[str, Model]], examples: Examples, data: str) -> Audit:
    """`models` holds one named model, or two. The second faces the first one's worst shortcuts."""
    (_, first), *others = models
    count = len(first.scale.names)
    models = [(n, with_classes(m, count) if count < min(4, len(m.scale.names)) else m) for n, m in models]
    if any(len(model.scale.names) != count for _, model in models):
        remedy = "Give --classes 2 (in Python, load both with classes=2)."
        raise InputError(f"The two models have different numbers of labels. {remedy}")
    reasons = [
        next(filter(None, (model.literacy.unread(text) for _, model in models)), None)
        for text in examples.texts
    ]
    examples, unread = (
        examples.take(row for row, why in enumerate(reasons) if not why),
        Counter(filter(None, reasons)) + Counter(empty=examples.skipped.get("empty", 0)),
    )
    if not len(examples):
        raise InputError(f"There is nothing to audit. {WHY_UNREAD[max(unread)]}")
    suspects = audit_suspects(examples, [model for _, model in models])
    cases, results, opposed = write_cases(examples, first.candidates), [], None
    for name, model in models:
        probabilities = model.probabilities(examples.texts)
        shortcuts, against = measure_shortcuts(model, examples, probabilities, suspects)
        if opposed is None:
            opposed = np.zeros(len(examples), bool)
            opposed[[row for each in shortcuts[:_WORST] for row in against[each.term]]] = True
        right = probabilities.argmax(1) == examples.labels
        results.append(
            Findings(
                name,
                shortcuts,
                int(opposed.sum()),
                share(right[opposed]),
                share(right[~opposed]),
                {check: run_check(model, listed, check != "names") for check, listed in cases.items()},
                replace(score(probabilities, examples), unread=dict(unread)),
                reliability(probabilities, examples.labels),
                _disputes(model, examples, probabilities, Terms(each.term for each in suspects)),
            )
        )
    against_first = results[1] if others else None
    return Audit(**vars(results[0]), data=data, readable=table_explains(examples), against=against_first)


def audit_suspects(examples: Examples, models: Sequence[Model]) -> list[Suspect]:
    """Those of this data, and those that the models were trained to ignore."""
    found = find_suspects(examples, models[0].candidates, _THRESHOLD, _SUSPECTS)
    named = dict.fromkeys(each.term for model in models for each in model.neutralised[:_NEUTRALISED])
    return found + describe_terms(examples, sorted(named.keys() - {each.term for each in found}))


def _disputes(model: Model, examples: Examples, probabilities: np.ndarray, suspects: Terms) -> list[Dispute]:
    """Texts whose label the model rejects even with the shortcuts hidden: those mislead it, not the label."""
    names, sides = examples.scale.names, examples.scale.sides
    own_side = sides == sides[examples.labels][:, None]
    support = (probabilities * own_side).sum(1)
    rows = np.flatnonzero(support < _DISPUTED)
    rows = rows[np.argsort(support[rows], kind="stable")][: 20 * _DISPUTES]
    again = model.probabilities([suspects.removed(examples.texts[row]) for row in rows])
    upheld = (again * own_side[rows]).sum(1) < _DISPUTED
    return [
        Dispute(examples.texts[row], names[examples.labels[row]], names[values.argmax()], float(values.max()))
        for row, values in zip(rows[upheld][:_DISPUTES].tolist(), again[upheld], strict=False)
    ]
