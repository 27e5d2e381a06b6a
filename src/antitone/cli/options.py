"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import wraps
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
_precision = click.option(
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


@dataclass(frozen=True)
class Inputs:
    """What every command that uses a model is told about it, and about the columns of its data."""

    model: Path
    device: str | None
    precision: str
    text_column: str | None
    label_column: str | None
    labels: list[str] | None

    def open_model(self) -> Model:
        from antitone.inference.folder import load_model

        model = load_model(self.model, self.device or "auto", self.precision)
        if self.labels and (order := [model.scale.index(label) for label in self.labels]) != sorted(order):
            raise InputError(f"The model's labels run {', '.join(model.scale.names)}. Leave out --labels.")
        return model

    def rows(self, data: Path | None, texts: Sequence[str]) -> Iterator[Rows]:
        from antitone.data.in_memory import as_texts
        from antitone.data.reading import Rows, read_rows

        if (data is None) == (not texts):
            raise InputError('Give one source of texts: a file, - for standard input, or --text "...".')
        if data is None:
            return iter([Rows.of(as_texts(texts))])
        return read_rows(data, text_column=self.text_column, note=note)


def inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the MODEL argument and the options of `Inputs`, which the command gets as its first parameter."""

    @click.argument("model", type=PATH)
    @device
    @_precision
    @columns
    @wraps(command)
    def bundled(**given: Any) -> None:
        command(Inputs(*(given.pop(field.name) for field in fields(Inputs))), **given)

    return bundled
