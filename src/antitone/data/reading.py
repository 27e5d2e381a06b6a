"""Reads users' files: labelled examples to train and score on, and rows to predict."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from antitone.data.columns import find_label, find_pair, find_text
from antitone.data.examples import Examples
from antitone.data.formats import STANDARD_INPUT, open_table
from antitone.data.labels import LabelError, LabelScale, group_stars, is_missing, meaning, quoted
from antitone.data.limits import MAX_TEXT_CHARACTERS
from antitone.data.table import Record, Request, Rows, Table, as_text
from antitone.errors import InputError

__all__ = ["NoRows", "Rows", "checked_text", "read_examples", "read_rows"]

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # left in JSON by cutting a text inside an emoji


class NoRows(InputError):
    pass


@dataclass(slots=True)
class _Example:
    path: Path
    row: int
    text: str
    label: str
    pair: str


def read_examples(
    paths: Sequence[Path],
    *,
    text_column: str | None = None,
    label_column: str | None = None,
    order: Sequence[str] | None = None,
    scale: LabelScale | None = None,
    classes: int | None = None,
    note: Callable[[str], None],
) -> Examples:
    """The labelled rows of all the files, on `scale` if given and otherwise on their own.

    `classes`, 2 or 3, groups stars into negative, neutral and positive; 2 leaves out the neutral rows.
    """
    if classes not in (None, 2, 3):
        raise InputError(f"Stars cannot be grouped into {classes} classes. Choose 2 or 3.")
    request = Request(note, text_column, label_column, needs_labels=True)
    declared = {meaning(name) for name in (scale.names if scale else order or ())}

    def has_label(value: str) -> bool:
        return not is_missing(value) or meaning(value) in declared

    rows = [row for path in paths for row in _labelled_rows(path, request, has_label)]
    files = ", ".join(map(str, paths))
    try:
        if classes:
            rows = _grouped(rows, classes, note)
            if scale is None and not {"negative", "positive"} <= {row.label for row in rows}:
                raise InputError("Grouping needs ratings both below and above 3 stars. Use them ungrouped.")
            if not rows:
                raise InputError("Every row has 3 stars, which two classes leave out. Add other ratings.")
        values = [row.label for row in rows]
        scale = scale or LabelScale.infer(values, None if classes else order)
        labels = scale.encode(values)
        if (own := scale.matching(values)) is not scale:
            note(f"{files}: reading the labels {quoted(own.names)} as {quoted(scale.names)}")
    except LabelError as error:
        row = next(row for row in rows if row.label == error.value)
        raise InputError(f"{row.path}, row {row.row}: {error}") from None
    except InputError as error:
        raise InputError(f"{files}: {error}") from None
    pairs = [row.pair for row in rows]
    return Examples([row.text for row in rows], labels, scale, pairs if any(pairs) else None)


def read_rows(
    path: Path, *, text_column: str | None = None, note: Callable[[str], None], size: int = 20_000
) -> Iterator[Rows]:
    """Every row of a file, in order and at most `size` at a time. A missing text is empty."""
    with open_table(path, Request(note, text_column)) as table:
        head = _head(path, table)
        text = find_text(path, table, head, text_column)
        if len(table.columns) > 1:
            note(f"{path}: text is in {quoted([table.columns[text]])}")
        records = chain(head, table.records)
        while chunk := list(islice(records, size)):
            texts = [_text(path, record, text) for record in chunk]
            yield Rows(texts, table.columns, [cells for _, cells in chunk], table.types)


def _head(path: Path, table: Table) -> list[Record]:
    head = list(islice(table.records, 200))
    if not head:
        name = "Standard input" if path == STANDARD_INPUT else path
        raise NoRows(f"{name} has no rows of data. Check that the export finished.")
    return head


def _text(path: Path, record: Record, column: int) -> str:
    number, cells = record
    if isinstance(cells[column], list | dict):
        raise InputError(
            f"{path}, row {number}: the text {quoted([as_text(cells[column])])} is a list or an object. "
            "Give each row one plain text, or choose another column with --text-column."
        )
    return checked_text(as_text(cells[column]), f"{path}, row {number}")


def checked_text(text: str, place: str) -> str:
    """The text with any half character replaced, or a refusal that names its `place` if it is too long."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{place}: the text {quoted([text])} is over {MAX_TEXT_CHARACTERS:,} characters "
            "long. Shorten or split it."
        )
    return text if text.isascii() else _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


def _labelled_rows(path: Path, request: Request, has_label: Callable[[str], bool]) -> list[_Example]:
    if path == STANDARD_INPUT:
        raise InputError("Standard input holds texts without labels. Give labelled data as a file.")
    rows = []
    skipped: dict[str, list[int]] = {"text": [], "label": []}
    with open_table(path, request) as table:
        head = _head(path, table)
        text = find_text(path, table, head, request.text_column)
        label = find_label(path, table, head, request.label_column, text)
        pair = find_pair(table)
        request.note(
            f"{path}: text is in {quoted([table.columns[text]])}, labels in {quoted([table.columns[label]])}"
        )
        for record in chain(head, table.records):
            number, cells = record
            group = "" if pair is None or is_missing(as_text(cells[pair])) else as_text(cells[pair]).strip()
            row = _Example(path, number, _text(path, record, text), as_text(cells[label]).strip(), group)
            if row.text.strip() and has_label(row.label):
                rows.append(row)
            elif any(as_text(cell).strip() for cell in cells):
                skipped["label" if row.text.strip() else "text"].append(number)
    if rows and rows[-1].text.strip(" :").casefold() in ("total", "totals", "grand total", "sum"):
        request.note(f"{path}: skipped row {rows.pop().row}, which is a total")
    for lacking, numbers in skipped.items():
        if numbers:
            count = f"{len(numbers):,} rows" if len(numbers) > 1 else "1 row"
            request.note(f"{path}: skipped {count} with no {lacking}, starting at row {numbers[0]}")
    if not rows:
        raise InputError(
            f"{path}: no row has both a text and a label. Check --text-column and --label-column."
        )
    return rows


def _grouped(rows: list[_Example], classes: int, note: Callable[[str], None]) -> list[_Example]:
    for row in rows:
        row.label = group_stars(row.label)
    kept = [row for row in rows if classes == 3 or row.label != "neutral"]
    if len(kept) < len(rows):
        note(f"left out {len(rows) - len(kept):,} of {len(rows):,} rows, which are neutral (3 stars)")
    return kept
