"""`antitone audit`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable, table
from antitone.pages import percent

if TYPE_CHECKING:
    from antitone.audit.report import Audit


@click.command()
@options.inputs
@options.labelled_data
@options.page("Write the report to this page.", "-o", "--output")
@click.option("--against", type=options.PATH, metavar="MODEL", help="A second model, to show side by side.")
@options.confounder
@options.as_json
def audit(
    inputs: options.Inputs,
    data: Sequence[Path],
    output: Path | None,
    against: Path | None,
    confounder: str | None,
    as_json: bool,
) -> None:
    """Judge a model on labelled texts: its worst weakness, and the confounds that it leans on."""
    from antitone.audit import auditing
    from antitone.data.output import check_output, write_text

    unordered = replace(inputs.reading, labels=None)
    given = [inputs, *([replace(inputs, model=against, reading=unordered)] if against else [])]
    sources = [*(each.model for each in given), *data]
    if output:
        check_output(output, sources)
    first, examples = inputs.matched(data, confounder=confounder)
    models = [(inputs.model_name, first), *((each.model_name, each.open_model()) for each in given[1:])]
    result = auditing.audit(models, examples, ", ".join(p.name for p in data), confounder)
    click.echo(json_line(result) if as_json else describe(result))
    if output:
        write_text(output, [result.to_html()], sources)
        note(f"Wrote {output}")


def describe(result: Audit, shown: int = 10) -> str:
    from antitone.audit.verdict import told

    verdict = [result.ranking, *(told(each.model, each.weakness) for each in result.models())]
    notes = [f"{count:,} texts were not read ({why})." for why, count in result.scores.unread.items()]
    notes += filter(None, [result.scope()])
    tables = [
        table([list(map(printable, row)) for row in rows]) for rows in _tables(result, shown) if rows[1:]
    ]
    if result.shortcuts:
        tables[-1].append("Pull: the probability that moves when the term is put into a text.")
    return "\n\n".join("\n".join(lines) for lines in (list(map(printable, verdict)), *tables, notes) if lines)


def _tables(result: Audit, shown: int) -> Iterator[list[list[str]]]:
    from antitone.audit.report import CHECKS

    models = result.models()
    names = [model.model for model in models]
    measures: dict[str, Sequence[float | None]] = {
        f"Accuracy on {result.scores.n:,} texts": [m.scores.accuracy for m in models],
        f"On the {result.opposed:,} that go against a confound": [m.accuracy_opposed for m in models],
        "In its worst group": [m.worst_group.accuracy if m.worst_group else None for m in models],
        f"Consistency on {result.scores.pairs:,} pairs": [m.scores.pair_consistency for m in models],
        **{title: [m.checks[name].passed for m in models] for name, title in CHECKS.items()},
        "Calibration error": [m.scores.calibration_error for m in models],
    }
    yield [["", *names]] + [
        [title, *(percent(each, 1) for each in shares)]
        for title, shares in measures.items()
        if set(shares) != {None}
    ]
    groups = list(zip(*(model.groups for model in models), strict=True))
    worst = {model.worst_group.name for model in models if model.worst_group}
    yield [["group", "texts", *names]] + [
        [
            row[0].name + " (worst)" * (row[0].name in worst),
            f"{row[0].count:,}",
            *(percent(each.accuracy, 1) for each in row),
        ]
        for place, row in enumerate(groups)
        if place < shown or row[0].name in worst
    ]
    yield [["topic", "goes with", "texts", "exceptions", *(f"right by {name}" for name in names)]] + [
        [it.name, it.label, f"{it.count:,}", f"{it.count - it.agreeing:,}"]
        + [percent(model.topics[place].accuracy_disagreeing) for model in models]
        for place, it in enumerate(result.topics[:shown])
    ]
    yield [["shortcut", "goes with", "texts", *(f"pull on {name}" for name in names)]] + [
        [row[0].term, row[0].label, f"{row[0].count:,}", *(percent(each.pull, 1) for each in row)]
        for row in result.terms()[:shown]
    ]
