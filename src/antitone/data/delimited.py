"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, tee

from antitone.data import formulas
from antitone.data.columns import is_label
from antitone.data.decoding import TextFile, suffix
from antitone.data.headers import headed_table, named_header, text_match
from antitone.data.limits import MAX_LINE_CHARACTERS
from antitone.data.table import Record, Request, Table
from antitone.errors import InputError

_SEPARATORS = "\t,;|"
_ONE_COLUMN = "\x1f"  # a separator that no text holds
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


def header_separator(file: TextFile, request: Request, *, sure: bool = False) -> str | None:
    """The separator that parts a line into column names that we know.

    If `sure`, a sentence such as `Nice, honest review` is not enough: a name must be a usual one.
    """
    lines = [line for line in file.start().splitlines() if line.strip()]
    found = {}
    for separator in _SEPARATORS:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        index = named_header(rows, request)
        if index is None or len(rows[index]) == 1:
            continue
        names = rows[index]
        usual = any(text_match(name, request) > 1 for name in names)
        if not sure or (usual and all(len(name.split()) <= 3 for name in names)):
            found[separator] = (not usual, index, -len(names))
    return min(found, key=found.__getitem__, default=None)


def read_delimited(file: TextFile, request: Request, separator: str | None = None) -> Table:
    separator = separator or header_separator(file, request) or _sniff(file, request)
    return headed_table(file.path, _records(file, separator), request)


def _sniff(file: TextFile, request: Request) -> str:
    """The separator of a file whose header, if it has one, does not show it."""
    start = file.start().replace("\0", "")
    if suffix(file.path) in (".tsv", ".tab") and "\t" in start:
        return "\t"
    readings = {mark: list(csv.reader(start.splitlines(), delimiter=mark)) for mark in _SEPARATORS}
    # Reviews are full of commas, so a mark that sets off a column of labels is better evidence than counts.
    marks = [mark for mark, rows in readings.items() if _has_label_column(list(filter(None, rows)))]
    if len(marks) == 1:
        separator = marks[0]
    else:
        import clevercsv

        dialect = clevercsv.Sniffer().sniff(start, delimiters=marks or list(_SEPARATORS))
        separator = (dialect.delimiter if dialect else None) or ""
    if separator not in readings:
        return _ONE_COLUMN
    # Under a header of one name, commas and semicolons are punctuation.
    rows = readings[separator]
    index = named_header(rows, request)
    return _ONE_COLUMN if index is not None and len(rows[index]) == 1 else separator


def _has_label_column(rows: list[list[str]]) -> bool:
    return any(2 * sum(len(row) > 1 and is_label(row[end]) for row in rows) > len(rows) for end in (0, -1))


def _records(file: TextFile, separator: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    if separator == "\t" and _has_a_row_per_line(file):
        _refuse_two_readings(file)
        # Many TSV files quote nothing, so a quote that opens a text must not swallow the next rows.
        rows: Iterator[list[str]] = (list(map(_unquote, line.rstrip("\r\n").split("\t"))) for line in file)
    else:
        first = next((line for line in file.start().splitlines() if separator in line), "")
        spaced = first.count(separator) == first.count(separator + " ") > 0
        rows = csv.reader(file, delimiter=separator, strict=True, skipinitialspace=spaced)
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            yield number, [formulas.unescape(cell) for cell in cells]
    except csv.Error:
        raise InputError(
            f"{file.path}, row {number + 1}: a quote is out of place or never closed. "
            'Put the whole cell in double quotes, and write each quote inside it as "".'
        ) from None


def _has_a_row_per_line(file: TextFile) -> bool:
    tabs = dropwhile(lambda count: count == 0, (line.count("\t") for line in file if line.strip()))
    first = next(tabs, 0)
    opens_early = any(line.startswith('"') for line in file.start().partition("\t")[0].splitlines()[:-1])
    return not opens_early and all(count == first for count in tabs)


def _refuse_two_readings(file: TextFile) -> None:
    """Stray quotes on two lines look just like one quoted cell that holds tabs and a line break.

    The quotes are stray if they are out of place anywhere, or if each of those lines has its own label.
    """
    parsed, unparsed = tee(file)
    rows, done, doubtful = csv.reader(parsed, delimiter="\t", strict=True), 0, None
    try:
        for number, cells in enumerate(rows, 1):
            lines, done = islice(unparsed, rows.line_num - done), rows.line_num
            parts = [line.rstrip("\r\n").split("\t") for line in lines if line.strip()]
            if len(parts) > 1 and len(cells) != len(parts[0]):
                return
            if len(parts) > 1 and not any(all(is_label(part[end]) for part in parts) for end in (0, -1)):
                doubtful = doubtful or number
    except csv.Error:
        return
    if doubtful:
        raise InputError(
            f"{file.path}, row {doubtful}: a quote opens here and closes on a later line, so these lines may "
            "be one row or several. Save the file as CSV, xlsx or JSON, which leave no doubt."
        )


def _unquote(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
