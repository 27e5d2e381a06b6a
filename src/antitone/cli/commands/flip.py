"""`antitone flip`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable

if TYPE_CHECKING:
    from antitone.rewriting.rewrites import Flip


@click.command()
@options.optional_inputs
@click.argument("data", required=False, type=options.PATH)
@options.text
@click.option(
    "--to", metavar="LABEL", help="The label to reach. Default: any on the other side of the scale."
)
@options.rewriting
@options.as_json
def flip(
    inputs: options.Inputs,
    data: Path | None,
    texts: Sequence[str],
    count: int,
    to: str | None,
    protect: Sequence[str],
    infill: str,
    as_json: bool,
) -> None:
    """Rewrite each text to the opposite sentiment."""
    from antitone.rewriting import flipping
    from antitone.rewriting.rewrites import ONLY_ENGLISH

    chunks = inputs.rows(data, texts)
    opened = inputs.open_model()
    filler = flipping.open_filler(infill, opened, note)
    with options.tallying(foreign=ONLY_ENGLISH) as tally:
        for rows in chunks:
            for result in tally.counting(flipping.flip(opened, rows.texts, count, to, protect, filler)):
                click.echo(json_line(result) if as_json else describe(result))


def describe(result: Flip) -> str:
    from antitone.text.edits import apply_edits

    def changed(old: str, new: str) -> str:
        return click.style(printable(new), bold=True, underline=True)

    lines = [
        f"{printable(each.outcome)}: {apply_edits(result.text, each.edits, printable, changed)}"
        for each in result.rewrites
    ]
    return "\n  ".join(
        [printable(f"{result.label or 'no label'}: {result.text}"), *(lines or [result.why_none])]
    )
