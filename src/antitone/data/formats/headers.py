"""Finds the header, if there is one, in the rows of a CSV file or a sheet."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import mode

from antitone.data.columns import is_named, name_match, words
from antitone.data.labels import is_label, is_missing, quoted
from antitone.data.limits import HEAD_ROWS, MAX_TITLE_ROWS
from antitone.data.source import Reading, Source
from antitone.data.table import Cells, Record, Table, as_text

_NOTE = re.compile(r"# |[^:.!?]{1,30}:\s")  # a line about the file, such as `Exported: 2024-03-01`


def filled(cells: Cells) -> list[str]:
    return [text for cell in cells if (text := as_text(cell).strip())]


def header_match(name: str, role: str, given: Sequence[str]) -> float:
    """As `name_match`, where a name that the user gave is the surest. `Bad review` and `5 stars` are data."""
    if any(is_named(name, wanted) for wanted in given) and not name.strip().isdigit():
        return 3
    return 0 if any(map(is_label, words(name)[:-1])) else name_match(name, role)


def named_header(rows: Sequence[Cells], options: Reading) -> int | None:
    """The position of the row that names a text or label column, below any titles."""
    head = rows[: MAX_TITLE_ROWS + 10]
    cells, lone_names = [filled(row) for row in head], []
    for index, row in enumerate(cells[: MAX_TITLE_ROWS + 1]):
        text = max((header_match(cell, "text", options.text_columns) for cell in row), default=0)
        labels = [cell for cell in row if header_match(cell, "label", filled([options.label_column]))]
        below = [head[n] for n in range(index + 1, len(head)) if cells[n]]
        # Data can say `review` too, but has a label beside it or is no wider than the rows above.
        is_widest = all(len(above) < len(row) for above in cells[:index])
        if len(row) == 1 and text:
            is_title = text < 3 and filled(head[index][:1]) and below and all(filled(r)[1:] for r in below)
            follows_title = text == 3 and (not cells[index - 1] or cells[index - 1][0].startswith("sep="))
            follows_notes = text > 1 and all(_NOTE.match(" ".join(above)) for above in cells[:index] if above)
            if not is_title and (is_widest or follows_title or follows_notes):
                lone_names.append((text > 1, index))
        elif len(row) > 1 and text > 1 and (labels or (is_widest and text == 3)):
            return index
        elif len(row) > 1 and ((text and labels) or ((text or labels) and is_widest)):
            # A sentence parted at its commas, such as `Great story, content, and style`, heads no columns.
            has_columns = 4 * sum(len(each) == len(head[index]) for each in below) >= 3 * len(below) > 0
            if as_text(head[index][1]).startswith(" "):
                is_header = has_columns and (any(_shape(below[0])) or bool(text and labels))
            else:
                is_header = has_columns or text > 1
            if is_header and not any(c.endswith((".", "!")) or is_label(c) for c in {*row} - {*labels}):
                return index
    return max(lone_names, default=(False, None))[1]


def _shape(row: Cells) -> list[bool]:
    """For each cell, whether it holds a number or a date."""
    return [as_text(cell).strip()[:1].isdigit() for cell in row]


def _more_headers(rows: Sequence[Cells]) -> int:
    """How many of the rows under a header are headers too, as a survey's questions and their ids are."""
    for count in (2, 1):
        extra, data = rows[:count], [row for row in rows[count:] if filled(row)]
        if data and len(ids := filled(extra[-1])) > 1 and all(cell.startswith('{"') for cell in ids):
            return count if not filled(data[0])[0].startswith('{"') else 0
        # Otherwise they have words, and no numbers, above two or more columns of numbers.
        numeric = [n for n, column in enumerate(zip(*map(_shape, data), strict=False)) if all(column)]
        above = [filled([row[n] for n in numeric if n < len(row)]) for row in extra]
        has_words = all(any(not is_missing(cell) and not is_label(cell) for cell in row) for row in above)
        if len(numeric) > 1 and has_words and not any(any(_shape(row)) for row in above):
            return count
    return 0


def _unnamed_header(rows: Sequence[Cells]) -> int | None:
    """The first row of several cells, if it reads as names that the rows below do not repeat."""
    index = next((index for index, row in enumerate(rows) if len(filled(row)) > 1), None)
    if index is None:
        return None
    names = filled(rows[index])
    if names == [str(n) for n in range(len(names))] or _more_headers(rows[index + 1 :]):  # pandas; a survey
        return index
    below = {cell for row in rows[index + 1 :] for cell in filled(row)}
    is_data = any(name in below or is_label(name) or is_missing(name) for name in names)
    is_sentence = any(len(name.split()) > 3 and not name.endswith(("?", ":")) for name in names)
    return None if is_data or is_sentence else index


def headed_table(source: Source, records: Iterator[Record]) -> Table:
    head = list(islice(records, HEAD_ROWS))
    rows = [cells for _, cells in head]
    index = named_header(rows, source.options)
    if index is None and (index := _unnamed_header(rows)) is None:
        width = mode([len(row) for row in rows if filled(row)] or [1])
        columns = [f"column {n + 1}" for n in range(width)] if width > 1 else ["text"]
        return Table(columns, _fitted(source, chain(head, records), width), has_header=False)
    start = index + 1 + _more_headers(rows[index + 1 :])
    if above := [row for row in map(filled, rows[:index]) if row]:
        kinds = [[_shape([cell]) == [True] or is_label(cell) for cell in filled(row)] for row in rows]
        if all(len(row) > 1 and any(row) and row in kinds[start:] for row in kinds[:index]):
            cause = f"the header is below rows that look like data, such as {quoted(above[0])}"
            raise source.fault(f"{cause}. Move it to the top, or remove those rows.", head[index][0])
        source.tell(f"the header is on row {head[index][0]}; the rows above it are not data")
    if start > index + 1:
        source.tell(f"the header runs on to row {head[start - 1][0]}")
    columns = [as_text(cell) for cell in rows[index]]
    return Table(columns, _fitted(source, chain(head[start:], records), len(columns)))


def _fitted(source: Source, records: Iterator[Record], width: int) -> Iterator[Record]:
    for number, cells in records:
        if len(cells) >= width and not filled(cells[width:]):
            yield number, cells[:width]
        elif filled(cells):
            cause = f"expected {width} cells but found {len(cells)}: {quoted(map(as_text, cells))}"
            source.bad_row(number, cause, "Put double quotes around a text with a separator or a line break")
        elif width == 1:  # a blank line is how a single column spells an empty text
            yield number, [""]
