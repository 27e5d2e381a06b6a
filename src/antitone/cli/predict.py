"""`antitone predict`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable

if TYPE_CHECKING:
    from antitone.inference.model import Prediction


@click.command()
@options.inputs
@click.argument("data", required=False, type=options.PATH)
@options.text
@click.option("-o", "--output", type=options.PATH, help="Write the rows, with their labels, to this table.")
@options.as_json
def predict(
    inputs: options.Inputs, data: Path | None, texts: Sequence[str], output: Path | None, as_json: bool
) -> None:
    """Label the texts of a file, of standard input (-) or of --text."""
    from antitone.data.writing import table_writer

    chunks, count = inputs.rows(data, texts), 0
    with (
        table_writer(output, inputs=[inputs.model, *([data] if data else [])])
        if output
        else nullcontext() as write
    ):
        opened = inputs.open_model()
        for rows in chunks:
            predictions = opened.predictions(rows.texts, with_rewrites=as_json)
            count += len(predictions)
            if write:
                write(rows, _columns(predictions))
            if as_json or not write:
                click.echo("\n".join(map(json_line if as_json else describe, predictions)))
    if output:
        note(f"Wrote {count:,} rows to {output}")


def describe(prediction: Prediction) -> str:
    width = max(map(len, prediction.probabilities))
    side = f"{prediction.side:<10}  " if prediction.side else ""
    confidence = prediction.probabilities[prediction.label]
    return printable(f"{prediction.label:<{width}}  {confidence:4.0%}  {side}{prediction.text}")


def _columns(predictions: list[Prediction]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"predicted_label": [each.label for each in predictions]}
    for name in predictions[0].probabilities:
        columns[f"probability_{name}"] = [round(each.probabilities[name], 6) for each in predictions]
    if predictions[0].side:
        columns["deciding_side"] = [each.side for each in predictions]
    return columns
