"""`antitone predict`."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.data.table import Rows
    from antitone.model.model import Model, Prediction

    Labelled = tuple[Path | None, Rows, list[Prediction]]  # with the table that they go to


@click.command()
@options.optional_inputs
@click.argument("data", nargs=-1, type=options.PATH)
@options.text
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Write the rows, with their labels, to this table; or, for partitions, to this folder.",
)
@options.cluster
@click.option(
    "--unsure", type=int, metavar="N", help="Give only the N varied rows most worth labelling next."
)
@options.as_json
def predict(
    inputs: options.Inputs,
    data: Sequence[Path],
    texts: Sequence[str],
    output: Path | None,
    cluster: str | None,
    unsure: int | None,
    as_json: bool,
) -> None:
    """Label the texts of files, of a folder of partitions, of standard input (-) or of --text."""
    from antitone.data.partitions import destinations, partitions
    from antitone.data.reading import NoRows
    from antitone.data.writing import table_writer

    parts, count = partitions(data), 0
    partitioned = unsure is None and (len(parts) > 1 or any(path not in data for path, _ in parts))
    folder = output if output and partitioned and (output.is_dir() or not output.suffix) else None
    tables = destinations(parts, folder) if folder else [output] * max(1, len(parts))
    readers = [inputs.rows(path, texts) for path, _ in parts] or [inputs.rows(None, texts)]
    if len(parts) > 1 and not folder:
        readers = [map(partial(_with_file, path), own) for (path, _), own in zip(parts, readers, strict=True)]

    def jobs() -> Iterator[tuple[Path | None, Rows]]:
        for table, reader in zip(tables, readers, strict=True):
            try:
                yield from ((table, rows) for rows in reader)
            except NoRows as error:  # engines often leave a partition empty
                if len(parts) == 1 or (folder and table and table.exists()):
                    raise
                note(f"Skipped: {error}")

    model = inputs.open_model("cpu" if cluster else None)
    with options.tallying() as tally, closing(_labelled(inputs, model, jobs(), cluster, as_json)) as labelled:
        counted = ((table, rows, list(tally.counting(found))) for table, rows, found in labelled)
        shown = counted if unsure is None else _least_sure(model, counted, unsure)
        for table, done in groupby(shown, lambda job: job[0]) if folder else [(output, shown)]:
            with table_writer(table, inputs=[inputs.model, *data]) if table else nullcontext() as write:
                for _, rows, predictions in done:
                    count += len(predictions)
                    if write:
                        write(rows, model.columns(predictions))
                    if as_json or not write:
                        click.echo("\n".join(map(json_line if as_json else describe, predictions)))
                if not count:
                    raise InputError("None of these files has a row. Check that the export finished.")
    if output:
        note(f"Wrote {count:,} rows to {output}")


def _with_file(path: Path, rows: Rows) -> Rows:
    """In a table that joins several files, each row names its own."""
    types = [*(rows.types or [str] * len(rows.columns)), str]
    cells = [[*each, path.as_posix()] for each in rows.cells]
    return replace(rows, columns=[*rows.columns, "source_file"], cells=cells, types=types)


def _labelled(
    inputs: options.Inputs,
    model: Model,
    jobs: Iterable[tuple[Path | None, Rows]],
    cluster: str | None,
    with_rewrites: bool,
) -> Generator[Labelled, None, None]:
    if cluster is None:
        yield from ((table, rows, model.predictions(rows.texts, with_rewrites)) for table, rows in jobs)
        return
    from antitone.cluster import share_out

    work = partial(type(model).predictions, with_rewrites=with_rewrites)
    tagged = ((job, job[1].texts) for job in jobs)
    for job, predictions in share_out(cluster, inputs.shipment, work, tagged, note):
        yield *job, predictions


def _least_sure(model: Model, labelled: Iterable[Labelled], count: int) -> Iterator[Labelled]:
    from antitone.explain.doubts import Doubts

    doubts: Doubts[Rows] = Doubts(model, count)
    for _, rows, predictions in labelled:
        singles = zip(rows.texts, rows.cells, strict=True)
        doubts.add(predictions, (replace(rows, texts=[text], cells=[cells]) for text, cells in singles))
    if not (chosen := doubts.chosen()):
        raise InputError("The model can read none of these texts, so none is worth labelling.")
    return ((None, row, [prediction]) for prediction, row in chosen)


def describe(prediction: Prediction) -> str:
    if prediction.probabilities is None:
        return printable(f"no label ({prediction.unread})  {prediction.text}")
    width = max(map(len, prediction.probabilities))
    side = f"{prediction.side:<10}  " if prediction.side else ""
    return printable(f"{prediction.label:<{width}}  {prediction.confidence:4.0%}  {side}{prediction.text}")
