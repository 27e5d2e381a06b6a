"""`antitone audit`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable, table

if TYPE_CHECKING:
    from antitone.audit.report import Audit


@click.command()
@options.inputs
@options.labelled_data
@options.page("Write the report to this page.", "-o", "--output")
@click.option("--against", type=options.PATH, metavar="MODEL", help="A second model, to show side by side.")
@options.as_json
def audit(
    inputs: options.Inputs, data: Sequence[Path], output: Path | None, against: Path | None, as_json: bool
) -> None:
    """Find the shortcuts in labelled texts, and how far a model leans on them."""
    from antitone.audit import auditing
    from antitone.data.output import check_output, write_text

    unordered = replace(inputs.reading, labels=None)
    given = [inputs, *([replace(inputs, model=against, reading=unordered)] if against else [])]
    sources = [*(each.model for each in given), *data]
    if output:
        check_output(output, sources)
    first, examples = inputs.matched(data)
    models = [(inputs.model_name, first), *((each.model_name, each.open_model()) for each in given[1:])]
    result = auditing.audit(models, examples, ", ".join(p.name for p in data))
    click.echo(json_line(result) if as_json else describe(result))
    if output:
        write_text(output, [result.to_html()], sources)
        note(f"Wrote {output}")


def describe(result: Audit, shown: int = 10) -> str:
    from antitone.audit.report import CHECKS, percent

    models = [result, *filter(None, [result.against])]
    names = [printable(model.model) for model in models]
    rows = [
        ["", *names],
        [f"Accuracy on {result.scores.n:,} texts", *(percent(m.scores.accuracy) for m in models)],
        [
            f"On the {result.opposed:,} where a shortcut disagrees",
            *(percent(m.accuracy_opposed) for m in models),
        ],
        *([title, *(percent(m.checks[name].passed) for m in models)] for name, title in CHECKS.items()),
        ["Calibration error", *(percent(m.scores.calibration_error) for m in models)],
    ]
    if result.scores.pairs:
        title = f"Consistency on {result.scores.pairs:,} pairs"
        rows.insert(3, [title, *(percent(m.scores.pair_consistency) for m in models)])
    lines = [*table(rows), ""]
    lines += [f"{count:,} texts were not read ({why})." for why, count in result.scores.unread.items()]
    if not result.readable:
        lines.append("English words of sentiment do not explain these labels: these terms may carry it.")
    if not result.shortcuts:
        return "\n".join([*lines, "No neutral word or phrase predicts the label in these texts."])
    pulls = [{each.term: percent(each.pull) for each in model.shortcuts} for model in models]
    header = ["shortcut", "goes with", "texts", "effect", *(f"pull on {name}" for name in names)]
    shortcuts = [
        [
            printable(s.term),
            printable(s.label),
            f"{s.count:,}",
            percent(s.effect, 2),
            *(p[s.term] for p in pulls),
        ]
        for s in result.shortcuts[:shown]
    ]
    meaning = (
        "Pull: the probability that moves when the term is put into a text. Effect: times its share of texts."
    )
    return "\n".join([*lines, *table([header, *shortcuts]), meaning])
