"""Arguments and options that several commands share."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cache, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from antitone.cli.terminal import note
from antitone.config import PRECISIONS
from antitone.data.source import Reading, suffix
from antitone.errors import InputError
from antitone.setting import BASE, DEFAULT_INFILL, MULTILINGUAL

if TYPE_CHECKING:
    from antitone.data.examples import Examples
    from antitone.data.labels import LabelScale
    from antitone.data.table import Rows
    from antitone.model.model import Model
    from antitone.model.reading import Tally

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, allow_dash=True)
Data = tuple[Path, ...] | Path | None
_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".xlsx", ".parquet", ".zip")
DATA_VARIABLE = "ANTITONE_DATA"

device = click.option("--device", help="auto (the default), cpu, cuda, cuda:N or mps.")
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Do the work on the Dask cluster with this scheduler."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
text = click.option(
    "--text", "texts", multiple=True, help="A text to use in place of a file. May be repeated."
)
infill = click.option(
    "--infill",
    default=DEFAULT_INFILL,
    metavar="MODEL",
    help="What chooses the words: editor (the default), none for rules alone, or a masked language model.",
)
confounder = click.option(
    "--confounder", metavar="COLUMN", help="A column, such as the brand, that must not decide the label."
)
labelled_data = click.argument("data", nargs=-1, required=True, type=PATH)


model_folder = click.option(
    "-o", "--output", required=True, type=PATH, metavar="DIR", help="The folder to save the model in."
)


def page(description: str, *flags: str) -> Callable[[Command], Command]:
    def checked(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{flags[0]} writes a page, so end {path} in .html.")
        return path

    return click.option(*flags, type=PATH, metavar="PAGE.html", callback=checked, help=description)


def rewriting(command: Command) -> Command:
    for option in (
        infill,
        click.option(
            "--protect",
            multiple=True,
            metavar="WORD",
            help="A word or phrase to leave alone. May be repeated.",
        ),
        click.option("-n", "count", type=int, default=1, help="The most rewrites for each text. Default: 1."),
    ):
        command = option(command)
    return command


@contextmanager
def resumable(remedy: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        note(f"Interrupted. To carry on, {remedy}.")
        raise SystemExit(130) from None


@contextmanager
def tallying(**wording: str) -> Iterator[Tally]:
    """Ends by saying how many texts the model could not read."""
    from antitone.model.reading import Tally

    yield (tally := Tally())
    for line in tally.notes(**wording):
        note(line)


def _known_encoding(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError:
        raise InputError(f"There is no encoding {name!r}. Try utf-8, cp1252, cp1250 or shift-jis.") from None


def columns(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options of `Reading`, which the command gets as `reading`."""

    @click.option(
        "--text-column",
        "text_columns",
        multiple=True,
        help="The column of texts, if it is not found by itself. Repeat it to join several.",
    )
    @click.option("--label-column", help="The column of labels, if it is not found by itself.")
    @click.option(
        "--labels",
        metavar="A,B,C",
        callback=lambda _context, _option, value: value and [name.strip() for name in value.split(",")],
        help="The labels, most negative first. Numbers and usual sentiment names need none.",
    )
    @click.option(
        "--classes", type=click.IntRange(2, 3), help="Use only negative and positive; 3 adds neutral."
    )
    @click.option(
        "--skip-label", "skip_labels", multiple=True, help="Leave out rows with this label. May be repeated."
    )
    @click.option("--skip-bad-rows", is_flag=True, help="Leave out and list rows that cannot be read.")
    @click.option("--encoding", callback=_known_encoding, help="Of text files, if the guess is wrong.")
    @wraps(command)
    def bundled(*arguments: Any, **given: Any) -> None:
        reading = Reading(**{field.name: given.pop(field.name) for field in fields(Reading)})
        command(*arguments, reading=reading, **given)

    return bundled


@dataclass(frozen=True)
class Inputs:
    """What every command that uses a model is told about it, and about the columns of its data."""

    model: Path
    device: str | None
    precision: str
    reading: Reading
    named: bool = True  # if not, `model` is base, and texts in other languages go to base-multilingual

    @property
    def model_name(self) -> str:
        """For a report, which should not give away the folders above it."""
        return self.model.resolve().name if self.model.exists() else self.model.as_posix()

    @property
    def shipment(self) -> tuple[Path | None, str, str, Sequence[str] | None, int | None]:
        """What `open_model` takes, here or on a cluster's workers."""
        path = self.model if self.named else None
        return path, self.device or "auto", self.precision, self.reading.labels, self.reading.classes

    def open_model(self, device: str | None = None) -> Model:
        from antitone.model.opening import open_model

        return open_model(*replace(self, device=device or self.device).shipment, note=note)

    def matched(
        self,
        data: Sequence[Path],
        device: str | None = None,
        keep_middle: bool = False,
        confounder: str | None = None,
    ) -> tuple[Model, Examples]:
        """The model and the labelled data, with the same classes."""
        from antitone.model.grouping import matched

        whole = replace(self, reading=replace(self.reading, classes=None)).open_model(device)
        read = partial(
            self.examples, data, note=cache(note), confounder=confounder
        )  # a second reading repeats no note
        return matched(whole, read, self.reading.classes, note, keep_middle)

    def examples(
        self,
        data: Sequence[Path],
        scale: LabelScale,
        note: Callable[[str], None] = note,
        confounder: str | None = None,
    ) -> Examples:
        """A data set that has its own splits gives its test split."""
        from antitone.data.named import resolve_splits
        from antitone.data.reading import read_examples

        found = resolve_splits(data, Path(folder) if (folder := os.environ.get(DATA_VARIABLE)) else None)
        return read_examples(found.test or data, self.reading, scale=scale, note=note, confounder=confounder)

    def rows(self, data: Path | None, texts: Sequence[str]) -> Iterator[Rows]:
        from antitone.data.in_memory import as_texts
        from antitone.data.reading import read_rows
        from antitone.data.table import Rows

        if (data is None) == (not texts):
            raise InputError('Give one source of texts: a file, - for standard input, or --text "...".')
        if data is None:
            return iter([Rows.of(as_texts(texts))])
        return read_rows(data, self.reading, note=note)


def inputs(
    command: Callable[..., None], required: bool = True, precision: str = "float32"
) -> Callable[..., None]:
    """Adds the MODEL argument and the options of `Inputs`, which the command gets as its first parameter."""

    @click.argument("model", type=PATH, required=required)
    @device
    @click.option(
        "--precision",
        type=click.Choice(PRECISIONS),
        default=precision,
        help=f"Default: {precision}. auto uses bfloat16 where that is quicker, and less exact.",
    )
    @columns
    @wraps(command)
    def bundled(
        model: Path | None, device: str | None, precision: str, reading: Reading, **given: Any
    ) -> None:
        if model and not required and "data" in given:
            model, given["data"] = _model_and_data(model, given["data"], bool(given.get("texts")))
        command(Inputs(model or Path(BASE), device, precision, reading, named=bool(model)), **given)

    return bundled


optional_inputs = partial(inputs, required=False)


def _model_and_data(first: Path, data: Data, has_texts: bool) -> tuple[Path | None, Data]:
    """Where MODEL may be left out, the first argument may be the data."""
    from antitone.model.destination import is_model_folder

    others = data if isinstance(data, tuple) else (data,) if data else ()
    if misplaced := next(filter(is_model_folder, others), None):
        raise InputError(f"{misplaced} is a model. Give it before the texts.")
    if first.is_dir():
        is_data = not (is_model_folder(first) or others or has_texts or str(first) in (BASE, MULTILINGUAL))
    else:
        is_data = str(first) == "-" or first.exists() or suffix(first) in _DATA_SUFFIXES
    if not is_data:
        return first, data
    if isinstance(data, tuple):
        return None, (first, *data)
    if data:
        raise InputError(f"{first} is not a model, and this command takes one file of texts.")
    return None, first
