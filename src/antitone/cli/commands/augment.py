"""`antitone augment`."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.rewriting.augmentation import Version

_SECONDS_BETWEEN_NOTES = 5
_COLUMNS = ("text", "label", "pair", "version", "edits")


@click.command()
@options.inputs
@options.labelled_data
@click.option("-o", "--output", type=options.PATH, help="Write the texts and their rewrites to this table.")
@options.rewriting
@options.as_json
def augment(
    inputs: options.Inputs,
    data: Sequence[Path],
    output: Path | None,
    count: int,
    protect: Sequence[str],
    infill: str,
    as_json: bool,
) -> None:
    """Write labelled texts with checked counterfactuals, for use with any trainer."""
    if not output and not as_json:
        raise InputError("Say where the rows go: -o FILE, or --json for standard output.")
    from antitone.data.table import Rows
    from antitone.data.writing import table_writer
    from antitone.rewriting import augmentation
    from antitone.rewriting.flipping import open_filler

    with table_writer(output, inputs=[inputs.model, *data]) if output else nullcontext() as write:
        opened, examples = inputs.matched(data, keep_middle=True)  # a rewrite that is only neutral fails
        if foreign := sum(map(opened.literacy.not_english, examples.texts)):
            note(f"{foreign:,} texts did not look English, the only language that can be rewritten.")
        families = augmentation.augment(opened, examples, count, protect, open_filler(infill, opened, note))
        families = _reporting(families, len(examples))
        while chunk := list(islice(families, 500)):
            if write:
                cells = [[v.text, v.label, v.pair, v.version, json_line(v.edits)] for f in chunk for v in f]
                write(Rows([], _COLUMNS, cells), {})
            for original, *rewrites in chunk if as_json else ():
                click.echo(json_line(vars(original) | {"rewrites": rewrites}))
    if output:
        note(f"Wrote {output}")


def _reporting(families: Iterator[list[Version]], total: int) -> Iterator[list[Version]]:
    started = noted = time.monotonic()
    rewritten, line = 0, ""
    for done, family in enumerate(families):
        now = time.monotonic()
        if line and now - noted > _SECONDS_BETWEEN_NOTES:
            note(f"{line}, {(now - started) / done * (total - done) / 60:.0f} minutes left or fewer")
            noted = now
        rewritten += len(family) > 1
        line = f"{done + 1:,} of {total:,} texts: {rewritten:,} with a checked rewrite"
        yield family
    note(line)
