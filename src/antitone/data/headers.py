"""Finds the header, if there is one, in the rows of a CSV file or a sheet."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from antitone.data.columns import is_named, name_match
from antitone.data.labels import meaning, quoted
from antitone.data.limits import MAX_TITLE_ROWS
from antitone.data.table import Cells, Record, Request, Table, as_text
from antitone.errors import InputError


def filled(cells: Cells) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def named_header(rows: Sequence[Cells], request: Request) -> int | None:
    """The position of the row that names a text or label column, below any titles."""
    best, position, widest = 0, None, 0
    for index, row in enumerate(map(filled, rows[: MAX_TITLE_ROWS + 1])):
        text = any(name_match(cell, "text") or is_named(cell, request.text_column) for cell in row)
        label = any(name_match(cell, "label") or is_named(cell, request.label_column) for cell in row)
        if len(row) > 1 and text and label and not any(map(_is_label, row)):
            return index
        # One name is weaker evidence: data can say `review` too, but is no wider than the rows above it.
        if (text or (label and len(row) > 1)) and len(row) > widest and _could_be_names(row):
            exact = any(name_match(cell, "text") > 1 or is_named(cell, request.text_column) for cell in row)
            score = min(len(row), 2) + exact
            if score > best and (position is None or exact or best == 1):
                best, position = score, index
        widest = max(widest, len(row))
    return position


def _is_label(cell: str) -> bool:
    return meaning(cell[:40]).is_number or meaning(cell[:40]).key in ("negative", "neutral", "positive")


def _could_be_names(row: Sequence[str]) -> bool:
    return not any(map(_is_label, row)) or any(name_match(cell, "text") == 3 for cell in row)


def _unnamed_header(rows: Sequence[Cells]) -> int | None:
    """The first row of several cells, if it reads as names that the rows below do not repeat."""
    index = next((index for index, row in enumerate(rows) if len(filled(row)) > 1), None)
    if index is None:
        return None
    names = filled(rows[index])
    if names == [str(n) for n in range(len(names))]:  # as pandas heads unnamed columns
        return index
    below = {cell for row in rows[index + 1 :] for cell in filled(row)}
    is_data = any(name in below or meaning(name[:40]).rank is not None for name in names)
    is_sentence = any(len(name.split()) > 3 and not name.endswith("?") for name in names)
    return None if is_data or (is_sentence and not any(map(_is_label, below))) else index


def headed_table(path: Path, records: Iterator[Record], request: Request) -> Table:
    head = list(islice(records, 200))
    rows = [cells for _, cells in head]
    index = named_header(rows, request)
    if index is None:
        index = _unnamed_header(rows)
    if index is None:
        width = next((len(row) for row in rows if filled(row)), 1)
        columns = [f"column {n + 1}" for n in range(width)] if width > 1 else ["text"]
        return Table(columns, _fitted(path, chain(head, records), width), has_header=False)
    if any(map(filled, rows[:index])):
        request.note(f"{path}: the header is on row {head[index][0]}; the rows above it are not data")
    columns = [as_text(cell) for cell in rows[index]]
    return Table(columns, _fitted(path, chain(head[index + 1 :], records), len(columns)))


def _fitted(path: Path, records: Iterator[Record], width: int) -> Iterator[Record]:
    for number, cells in records:
        if len(cells) == width:
            yield number, cells
        elif len(cells) > width and not filled(cells[width:]):
            yield number, cells[:width]
        elif filled(cells):
            raise InputError(
                f"{path}, row {number}: expected {width} cells but found {len(cells)}: "
                f"{quoted(map(as_text, cells))}. Give every row the same cells, with double quotes around a "
                "text that holds a separator or a line break. Plain lines belong in a .txt file."
            )
        elif width == 1:  # a blank line is how a single column spells an empty text
            yield number, [""]
