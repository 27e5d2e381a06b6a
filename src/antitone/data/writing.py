"""Writes the user's rows, with columns added, as a table that appears whole or not at all."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from antitone.data.formats import formulas
from antitone.data.formats.workbooks import workbook_writer
from antitone.data.output import drafting, open_text, write_errors
from antitone.data.source import is_gzip, suffix
from antitone.data.table import ABSENT, Cells, Rows, as_text, cell_type, column_type
from antitone.errors import InputError

Added = Mapping[str, Sequence[str | float | bool | None]]
_Write = Callable[[Sequence[Cells]], None]
_Format = Callable[[Path, Sequence[str], Sequence[Any]], AbstractContextManager[_Write]]


@contextmanager
def table_writer(path: Path, *, inputs: Sequence[Path]) -> Iterator[Callable[[Rows, Added], None]]:
    """Gives `write(rows, added_columns)`. Every call must bring the same columns.

    An added name that the rows already use gets a number: `label` becomes `label_2`.
    """
    open_format = _format(path)
    stack = ExitStack()
    write_cells: _Write | None = None
    layout: list[str] = []

    def write(rows: Rows, added: Added) -> None:
        nonlocal write_cells, layout
        with write_errors(path):
            if write_cells is None:
                layout = [*rows.columns, *added]
                repeats_allowed = suffix(path) in (".csv", ".tsv", ".xlsx")
                names = _names(rows.columns, added, repeats_allowed)
                types = [*(rows.types or [str] * len(rows.columns))]
                types += [column_type(set(map(cell_type, values))) for values in added.values()]
                write_cells = stack.enter_context(open_format(draft, names, types))
            if layout != [*rows.columns, *added]:
                raise InputError(f"{path} cannot hold files with different columns. Write one at a time.")
            write_cells([[*cells, *more] for cells, *more in zip(rows.cells, *added.values(), strict=True)])

    with drafting(path, inputs) as draft:
        try:
            yield write
            if write_cells is None:
                write(Rows.of([]), {})
            with write_errors(path):
                stack.close()
        finally:
            with suppress(OSError):  # closing on a full disk must not hide the first message
                stack.close()


def _format(path: Path) -> _Format:
    kind = suffix(path)
    if kind in (".csv", ".tsv"):
        return partial(_delimited_writer, separator="," if kind == ".csv" else "\t")
    if kind in (".jsonl", ".ndjson"):
        return _json_lines_writer
    if kind == ".xlsx" and not is_gzip(path):
        return workbook_writer
    if kind == ".parquet" and not is_gzip(path):
        from antitone.data.formats.parquet import parquet_writer

        return parquet_writer
    raise InputError(f"Cannot tell which format {path} is. End it in .csv, .tsv, .jsonl, .xlsx or .parquet.")


def _names(own: Sequence[str], added: Iterable[str], repeats_allowed: bool) -> list[str]:
    """The user's column names and then ours, with a number after any that would hide another."""
    taken = {name.strip().casefold() for name in own}

    def free(name: str) -> str:
        numbered = (f"{name}_{number}" for number in count(2))
        name = next(option for option in chain([name], numbered) if option.strip().casefold() not in taken)
        taken.add(name.strip().casefold())
        return name

    first = {name: position for position, name in reversed(list(enumerate(own)))}
    kept = [name if repeats_allowed or first[name] == n else free(name) for n, name in enumerate(own)]
    return [*kept, *map(free, added)]


@contextmanager
def _delimited_writer(
    path: Path, columns: Sequence[str], types: Sequence[Any], *, separator: str
) -> Iterator[_Write]:
    def write(rows: Sequence[Cells]) -> None:
        writer.writerows([formulas.escape(as_text(cell)) for cell in cells] for cells in rows)

    with open_text(path) as file:
        writer = csv.writer(file, delimiter=separator)
        write([columns])
        yield write


@contextmanager
def _json_lines_writer(path: Path, columns: Sequence[str], types: Sequence[Any]) -> Iterator[_Write]:
    def write(rows: Sequence[Cells]) -> None:
        for cells in rows:
            row = {name: cell for name, cell in zip(columns, cells, strict=True) if cell is not ABSENT}
            line = json.dumps(row, ensure_ascii=False, default=str)
            if "NaN" in line or "Infinity" in line:  # which JSON lacks, at any depth
                line = json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False)
            file.write(line + "\n")

    with open_text(path) as file:
        yield write
