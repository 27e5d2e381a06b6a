"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, tee
from statistics import mode

from antitone.data.formats import formulas
from antitone.data.formats.headers import headed_table, header_match, named_header
from antitone.data.labels import is_label
from antitone.data.limits import MAX_LINE_CHARACTERS
from antitone.data.source import Source
from antitone.data.table import Record, Table

_ONE_COLUMN = "\x1f"  # a separator that no text holds
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def find_separator(source: Source, *, sure: bool = False) -> str | None:
    """The mark that parts the lines into columns. If `sure`, only tabs or a usual header count."""
    lines = [line for line in source.start.replace("\0", "").splitlines(keepends=True) if line.strip()]
    evidence, given = {}, source.options.text_columns
    for mark in "\t,;|":
        rows = list(csv.reader(lines, delimiter=mark))
        header = named_header(rows, source.options)
        rows = rows[header:]
        width = len(rows[0]) if header is not None else mode(map(len, rows or [[]]))
        if width < 2:  # under a header of one name, commas and semicolons are punctuation
            continue
        even = sum(len(row) == width for row in rows) / len(rows)
        usual = header is not None and any(header_match(name, "text", given) > 1 for name in rows[0])
        # Reviews are full of commas. But a comma in a sentence has a space after it, and sets off no labels.
        labelled = any(2 * sum(len(r) > 1 and is_label(r[end]) for r in rows) > len(rows) for end in (0, -1))
        tight = 2 * sum(len(row) > 1 and row[1][:1] != " " for row in rows) > len(rows)
        if mark == "\t" or (usual if sure else header is not None or labelled or tight):
            evidence[mark] = (header is not None and even > 0.5, labelled, usual, even, mark == "\t", width)
    return max(evidence, key=evidence.__getitem__, default=None)


def read_delimited(source: Source, separator: str | None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    if separator == "\t" and _has_a_row_per_line(source):
        _refuse_two_readings(source)
        # Many TSV files quote nothing, so a quote that opens a text must not swallow the next rows.
        lines = (line.rstrip("\r\n").split("\t") for line in source.lines())
        bare = ([c[1:-1].replace('""', '"') if _QUOTED.fullmatch(c) else c for c in cells] for cells in lines)
        rows: Iterator[Record] = enumerate(bare, 1)
    else:
        rows = _quoted_rows(source, separator or _ONE_COLUMN)
    return headed_table(source, ((number, list(map(formulas.unescape, cells))) for number, cells in rows))


def _quoted_rows(source: Source, separator: str) -> Iterator[Record]:
    """A row that is cut inside quotes runs on into the next lines, so those are read again."""
    first = next((line for line in source.start.splitlines() if separator in line), "")
    spaced = first.count(separator) == first.count(separator + " ") > 0
    lines, again, taken, number = source.lines(), list[str](), list[str](), 0

    def next_line() -> str:
        taken.append(again.pop() if again else next(lines, ""))
        return taken[-1]

    while True:
        reader = csv.reader(iter(next_line, ""), delimiter=separator, strict=True, skipinitialspace=spaced)
        try:
            for cells in reader:
                taken.clear()
                yield (number := number + 1), cells
            return
        except csv.Error:
            remedy = 'Put the whole cell in double quotes, with "" for each quote inside it'
            source.bad_row(number := number + 1, "a quote is out of place or never closed", remedy)
            again += reversed(taken[1:])
            taken.clear()


def _has_a_row_per_line(source: Source) -> bool:
    tabs = dropwhile(lambda count: count == 0, (line.count("\t") for line in source.lines() if line.strip()))
    first = next(tabs, 0)
    opens_early = any(line.startswith('"') for line in source.start.partition("\t")[0].splitlines()[:-1])
    return not opens_early and all(count == first for count in tabs)


def _refuse_two_readings(source: Source) -> None:
    """Stray quotes on two lines look just like one quoted cell that holds tabs and a line break.

    The quotes are stray if they are out of place anywhere, or if each of those lines has its own label.
    """
    parsed, unparsed = tee(source.lines())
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
        cause = "a quote opens here and closes on a later line, so these lines may be one row or several"
        raise source.fault(f"{cause}. Save the file as CSV, xlsx or JSON, which leave no doubt.", doubtful)
