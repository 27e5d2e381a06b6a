"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from antitone.cli.terminal import note
from antitone.config import PRECISIONS
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.data.table import Rows
    from antitone.inference.model import Model

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, allow_dash=True)

device = click.option("--device", help="auto (the default), cpu, cuda, cuda:N or mps.")
precision = click.option(
    "--precision",
    type=click.Choice(PRECISIONS),
    default="float32",
    help="Default: float32. auto uses bfloat16 where that is quicker, and less exact.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
text = click.option(
    "--text", "texts", multiple=True, help="A text to use in place of a file. May be repeated."
)


def columns(command: Command) -> Command:
    for option in (
        click.option(
            "--labels",
            metavar="A,B,C",
            callback=lambda _context, _option, value: value and [name.strip() for name in value.split(",")],
            help="The labels, most negative first. Numbers and usual sentiment names need none.",
        ),
        click.option("--label-column", help="The column of labels, if it is not found by itself."),
        click.option("--text-column", help="The column of texts, if it is not found by itself."),
    ):
        command = option(command)
    return command


def open_model(path: Path, device: str | None, precision: str, labels: Sequence[str] | None) -> Model:
    from antitone.inference.folder import load_model

    model = load_model(path, device or "auto", precision)
    if labels and (order := [model.scale.index(label) for label in labels]) != sorted(order):
        raise InputError(f"The model's labels run {', '.join(model.scale.names)}. Leave out --labels.")
    return model


def rows_to_label(data: Path | None, texts: Sequence[str], text_column: str | None) -> Iterator[Rows]:
    from antitone.data.in_memory import as_texts
    from antitone.data.reading import Rows, read_rows

    if (data is None) == (not texts):
        raise InputError('Give one source of texts: a file, - for standard input, or --text "...".')
    return (
        iter([Rows.of(as_texts(texts))])
        if data is None
        else read_rows(data, text_column=text_column, note=note)
    )
