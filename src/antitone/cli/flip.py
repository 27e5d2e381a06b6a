"""`antitone flip`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable

if TYPE_CHECKING:
    from antitone.inference.flipping import Flip, Rewrite


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("data", required=False, type=options.PATH)
@options.text
@click.option("-n", "count", type=int, default=1, help="The most rewrites for each text. Default: 1.")
@click.option(
    "--to", metavar="LABEL", help="The label to reach. Default: any on the other side of the scale."
)
@click.option(
    "--protect", multiple=True, metavar="WORD", help="A word or phrase to leave alone. May be repeated."
)
@options.as_json
@options.device
@options.precision
@options.columns
def flip(
    model: Path,
    data: Path | None,
    texts: Sequence[str],
    count: int,
    to: str | None,
    protect: Sequence[str],
    as_json: bool,
    device: str | None,
    precision: str,
    text_column: str | None,
    label_column: str | None,
    labels: list[str] | None,
) -> None:
    """Rewrite each text to the opposite sentiment."""
    from antitone.inference import flipping
    from antitone.text.language import looks_foreign
    from antitone.text.words import word_keys

    chunks = options.rows_to_label(data, texts, text_column)
    opened = options.open_model(model, device, precision, labels)
    for number, rows in enumerate(chunks):
        if not number and looks_foreign(Counter(word_keys(" ".join(rows.texts[:200])))):
            note("These texts do not look English, the only language whose grammar flip knows.")
        for result in flipping.flip(opened, rows.texts, count, to, protect):
            click.echo(json_line(result) if as_json else describe(result))


def describe(result: Flip) -> str:
    lines = [printable(f"{result.label}: {result.text}")]
    for rewrite in result.rewrites:
        outcome = "->" if rewrite.flipped else "target not reached, still"
        lines.append(f"  {outcome} {printable(rewrite.label)}: {_highlighted(result.text, rewrite)}")
    if not result.rewrites:
        lines.append("  no rewrite found")
    return "\n".join(lines)


def _highlighted(text: str, rewrite: Rewrite) -> str:
    pieces, position = [], 0
    for edit in rewrite.edits:
        pieces += [
            printable(text[position : edit.start]),
            click.style(printable(edit.new), bold=True, underline=True),
        ]
        position = edit.end
    return "".join([*pieces, printable(text[position:])])
