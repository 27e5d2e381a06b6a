"""Finds the header, if there is one, in the rows of a CSV file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from antitone.data.columns import is_label, is_named, name_match
from antitone.data.labels import is_missing, quoted
from antitone.data.limits import MAX_TITLE_ROWS
from antitone.data.table import Cells, Record, Request, Table, as_text
from antitone.errors import InputError

_NOTE = re.compile(r"# |[^:.!?]{1,30}:\s")  # a line about the file, such as `Exported: 2024-03-01`


def filled(cells: Cells) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def text_match(name: str, request: Request) -> int:
    """As `name_match`, where the name that the user gave is the surest."""
    return 3 if _is_given(name, request.text_column) else name_match(name, "text")


def _is_given(name: str, wanted: str | None) -> bool:
    return is_named(name, wanted) and not name.strip().isdigit()  # a number picks a column by position


def named_header(rows: Sequence[Cells], request: Request) -> int | None:
    """The position of the row that names a text or label column, below any titles."""
    head = rows[: MAX_TITLE_ROWS + 10]
    cells = [filled(row) for row in head]
    lone_names = []
    for index, row in enumerate(cells[: MAX_TITLE_ROWS + 1]):
        text = max((text_match(cell, request) for cell in row), default=0)
        label = any(name_match(cell, "label") or _is_given(cell, request.label_column) for cell in row)
        below = [len(head[n]) for n in range(index + 1, len(head)) if cells[n]]
        # Data can say `review` too, but has a label beside it or is no wider than the rows above.
        is_widest = all(len(above) < len(row) for above in cells[:index])
        if len(row) == 1 and text:
            is_title = text < 3 and _is_title(rows[index], cells[index + 1 :])
            follows_title = text == 3 and (not cells[index - 1] or cells[index - 1][0].startswith("sep="))
            follows_notes = text > 1 and all(_NOTE.match(" ".join(above)) for above in cells[:index] if above)
            if not is_title and (is_widest or follows_title or follows_notes):
                lone_names.append((text > 1, index))
        elif len(row) > 1 and text > 1:
            if label or (is_widest and (text == 3 or not _has_label(row))):
                return index
        elif len(row) > 1 and ((text and label) or ((text or label) and is_widest)):
            # A sentence parted at its comma, such as `Overall, not bad`, has no columns under it.
            has_columns = 4 * below.count(len(rows[index])) >= 3 * len(below) > 0
            if has_columns and not _has_label(row) and not any(cell.endswith((".", "!")) for cell in row):
                return index
    return max(lone_names, default=(False, None))[1]


def _is_title(row: Cells, below: Sequence[Sequence[str]]) -> bool:
    """Whether a lone name stands in the first cell, above rows that are all wider."""
    return bool(filled(row[:1])) and min(map(len, filter(None, below)), default=0) > 1


def _has_label(row: Sequence[str]) -> bool:
    return any(is_label(cell) and not name_match(cell, "label") for cell in row)


def _unnamed_header(rows: Sequence[Cells]) -> int | None:
    """The first row of several cells, if it reads as names that the rows below do not repeat."""
    index = next((index for index, row in enumerate(rows) if len(filled(row)) > 1), None)
    if index is None:
        return None
    names = filled(rows[index])
    if names == [str(n) for n in range(len(names))]:  # as pandas heads unnamed columns
        return index
    below = {cell for row in rows[index + 1 :] for cell in filled(row)}
    is_data = any(name in below or is_label(name) or is_missing(name) for name in names)
    is_sentence = any(len(name.split()) > 3 and not name.endswith(("?", ":")) for name in names)
    return None if is_data or is_sentence else index


def headed_table(path: Path, records: Iterator[Record], request: Request) -> Table:
    head = list(islice(records, 200))
    rows = [cells for _, cells in head]
    index = named_header(rows, request)
    if index is None:
        index = _unnamed_header(rows)
    if index is None:
        widths = Counter(len(row) for row in rows if filled(row))
        width = max(widths, key=widths.__getitem__, default=1)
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
