"""`antitone themes`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import note, printable, table
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.themes.report import Themes


@click.command()
@partial(options.optional_inputs, precision="auto")  # rounding hardly moves a count
@click.argument("data", nargs=-1, type=options.PATH)
@click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=options.PATH,
    help="Write the report to this .html page, or its mentions to this .xlsx or .csv table. May be repeated.",
)
@click.option(
    "--theme", "names", multiple=True, metavar="A,B,C", help="Your own themes, in place of found ones."
)
@click.option("--by", metavar="COLUMN", help="Compare the groups in this column, or with `file` the files.")
@click.option("--date", metavar="COLUMN", help="Show the trend by the dates in this column.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For dates such as 03/04/2024.")
@click.option("--rating", metavar="COLUMN", help="The column of stars, if it is not found by itself.")
@click.option(
    "--encoder", metavar="NAME", help="The sentence encoder for subjects. Default: by the language."
)
@options.cluster
@options.as_json
def themes(
    inputs: options.Inputs,
    data: Sequence[Path],
    outputs: Sequence[Path],
    names: Sequence[str],
    by: str | None,
    date: str | None,
    date_order: str | None,
    rating: str | None,
    encoder: str | None,
    cluster: str | None,
    as_json: bool,
) -> None:
    """Report what reviews praise and complain about. It needs no labels."""
    from antitone.progress import Display
    from antitone.themes.report import check_destination
    from antitone.themes.reviews import read_reviews

    if not data:
        raise InputError("Give a file of reviews, as in: antitone themes reviews.csv -o report.html")
    sources = [inputs.model, *data]
    for output in outputs:
        check_destination(output, sources)
    reviews = read_reviews(data, inputs.reading, note, by, date, rating, date_order)

    from antitone.themes.analysis import analyse  # only now, so that a fault in a file is named at once

    run = None
    if cluster:
        from antitone.cluster import share_out

        run = partial(share_out, cluster, inputs.shipment, note=note)
    report = analyse(inputs.open_model(), reviews, ",".join(names), encoder, Display(verbose=True), run)
    for line in report.tally.notes("were left out"):
        note(line)
    for part in report.json_parts() if as_json else [describe(report)]:
        click.echo(part, nl=False)
    click.echo()
    for output in outputs:
        report.save(output, sources)
        note(f"Wrote {output}")


def describe(report: Themes) -> str:
    from antitone.themes.summary import share

    rows = [[printable(each.name), share(each.complaints), share(each.praise)] for each in report.themes]
    listed = ["", *table([["theme", "complain", "praise"], *rows])] if rows else []
    return "\n".join([*map(printable, report.summary), *listed])
