"""Reads users' files: labelled examples to train and score on, and rows to predict."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from antitone.data.columns import Field, as_label, find_fields, find_label, find_named, find_texts, words
from antitone.data.examples import Examples
from antitone.data.formats import STANDARD_INPUT, open_table
from antitone.data.labels import LabelError, LabelScale, is_missing, meaning, quoted
from antitone.data.limits import HEAD_ROWS, MAX_TEXT_CHARACTERS
from antitone.data.matching import place_labels
from antitone.data.source import Reading, Source
from antitone.data.table import Record, Rows, Table, as_text
from antitone.errors import InputError

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # left in JSON by cutting a text inside an emoji
_UNDECODED = re.compile("[\udc80-\udcff]")  # a byte that is not in the file's encoding
_TURNED_DOWN = {"answer": ("reject", "ignore"), "annotations.was_cancelled": ("true",)}  # by an annotator
_DEFAULTS = Reading()
_SKIPPED = {
    "empty": "with no text",
    "unlabelled": "with no label",
    "rejected": "whose label was turned down",
    "unwanted": "with a label to skip",
    "broken": "that could not be read",
}


class NoRows(InputError):
    pass


class _Example(NamedTuple):
    source: Source
    number: int
    text: str
    label: str
    pair: str
    confounder: str


def read_examples(
    paths: Sequence[Path],
    options: Reading = _DEFAULTS,
    *,
    scale: LabelScale | None = None,
    note: Callable[[str], None],
    confounder: str | None = None,
) -> Examples:
    """The labelled rows of all the files, on `scale` if given and otherwise on their own.

    `confounder` names a further column to keep.
    """
    sources, rows, files = [Source(path, options, note) for path in paths], [], ", ".join(map(str, paths))
    for source in sources:
        found, column = _labelled_rows(source, scale or LabelScale(tuple(options.labels or ())), confounder)
        rows += found
    try:
        values = [row.label for row in rows]
        scale, places = place_labels(values, scale, options, lambda line: note(f"{files}: {line}"), column)
    except LabelError as error:
        source, number = rows[values.index(error.value)][:2]
        skip = f"To leave out its rows, give --skip-label {shlex.quote(error.value[:80])}."
        error.args = source.fault(f"{error} {skip}", number).args
        raise
    except InputError as error:
        raise InputError(f"{files}: {error}") from None
    skipped = {reason: sum(len(source.skipped[reason]) for source in sources) for reason in _SKIPPED}
    kept = [row for row in rows if row.label in places]
    labels, pairs = np.array([places[row.label] for row in kept], np.int64), [row.pair for row in kept]
    skipped["middle"] = len(rows) - len(kept)
    examples = Examples(
        [row.text for row in kept], labels, scale, pairs if any(pairs) else None, skipped=skipped
    )
    return examples if confounder is None else replace(examples, confounder=[row.confounder for row in kept])


def read_rows(
    path: Path, options: Reading = _DEFAULTS, *, note: Callable[[str], None], size: int = 20_000
) -> Iterator[Rows]:
    """Every row of a file, in order and at most `size` at a time. A missing text is empty."""
    source = Source(path, options, note)
    with _opened(source) as (table, fields):
        texts = find_texts(source, fields)
        if len(fields) > 1:
            source.tell(f"text is in {quoted(field.name for field in texts)}")
        while chunk := list(islice(table.records, size)):
            found = [_text(source, record, texts) for record in chunk]
            numbers, cells = zip(*chunk, strict=True)
            yield Rows(found, table.columns, list(cells), table.types, numbers)


def read_columns(
    source: Source, choose: Callable[[list[Field]], Mapping[str, Field]], size: int = 20_000
) -> Iterator[tuple[list[str], dict[str, list[Any]]]]:
    """As `read_rows`, but with the texts come only the cells of the chosen fields, by their roles."""
    with _opened(source) as (table, fields):
        texts, chosen = find_texts(source, fields), choose(fields)
        if len(fields) > 1:
            others = "".join(f", {role} in {field.name!r}" for role, field in chosen.items())
            source.tell(f"text is in {quoted(field.name for field in texts)}{others}")
        while chunk := list(islice(table.records, size)):
            cells = {role: [field.cell(row) for _, row in chunk] for role, field in chosen.items()}
            yield [_text(source, record, texts) for record in chunk], cells


@contextmanager
def _opened(source: Source, needs_labels: bool = False) -> Iterator[tuple[Table, list[Field]]]:
    def is_decoded(record: Record) -> bool:
        if damaged := source.options.skip_bad_rows and _UNDECODED.search("".join(map(as_text, record[1]))):
            source.bad_row(record[0], "it has bytes that are not in the file's encoding")
        return not damaged

    with open_table(source, needs_labels) as table:
        records = filter(is_decoded, table.records)
        if not (head := list(islice(records, HEAD_ROWS))):
            name = "Standard input" if source.path == STANDARD_INPUT else source.path
            raise NoRows(f"{name} has no rows of data. Check that the export finished.")
        yield replace(table, records=chain(head, records)), find_fields(table, head)
    for reason, described in _SKIPPED.items():
        if rows := sorted(source.skipped[reason]):
            listed = ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)
            source.tell(f"skipped {len(rows):,} row{'s' * (len(rows) > 1)} {described}: {listed}")


def _text(source: Source, record: Record, fields: Sequence[Field]) -> str:
    """A line for each of the fields that is not missing. Piped lines are taken as they come."""
    number, cells = record[0], [field.cell(record[1]) for field in fields]
    for cell in cells:
        if isinstance(cell, list | dict):
            cause = f"the text {quoted([as_text(cell)])} is a list or an object"
            raise source.fault(f"{cause}. Choose another column with --text-column.", number)
    text = "\n".join(
        part for part in map(as_text, cells) if source.path == STANDARD_INPUT or not is_missing(part)
    )
    return checked_text(text, f"{source.path}, row {number}")


def checked_text(text: str, place: str) -> str:
    """The text with any half character replaced, or a refusal that names its `place` if it is too long."""
    if len(text) > MAX_TEXT_CHARACTERS:
        cause = f"the text {quoted([text])} is over {MAX_TEXT_CHARACTERS:,} characters long"
        raise InputError(f"{place}: {cause}. Shorten or split it.")
    return text if text.isascii() else _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


def _labelled_rows(
    source: Source, declared: LabelScale, confounder: str | None
) -> tuple[list[_Example], str]:
    """The rows, and the name of the labels' column. `None` is a label only if it is `declared`."""
    if source.path == STANDARD_INPUT:
        raise InputError("Standard input holds texts without labels. Give labelled data as a file.")
    rows, unwanted = [], {meaning(name) for name in source.options.skip_labels}
    with _opened(source, needs_labels=True) as (table, fields):
        texts = find_texts(source, fields)
        labels = find_label(source, fields, texts, table.has_header)
        pairs = [field for field in fields if words(field.name) in (["pair"], ["pair", "id"])][:1]
        kept = [] if confounder is None else [find_named(source, fields, confounder, "--confounder")]
        if kept and kept[0] in (labels, *texts):
            raise source.fault(
                f"{kept[0].name!r} holds the texts or the labels. Give --confounder another column."
            )
        verdicts = [(field, _TURNED_DOWN[field.name]) for field in fields if field.name in _TURNED_DOWN]
        source.tell(f"text is in {quoted(field.name for field in texts)}, labels in {labels.name!r}")
        for record in table.records:
            text, label = _text(source, record, texts), as_label(labels.cell(cells := record[1]))
            if any(as_text(field.cell(cells)) in refusals for field, refusals in verdicts):
                source.skipped["rejected"].add(record[0])
            elif meaning(label) in unwanted:
                source.skipped["unwanted"].add(record[0])
            elif text and (not is_missing(label) or label in declared):
                pair, group = (_text(source, record, each).strip() for each in (pairs, kept))
                rows.append(_Example(source, record[0], text, label, pair, group))
            elif any(as_text(cell).strip() for cell in cells):
                source.skipped["unlabelled" if text else "empty"].add(record[0])
        if rows and rows[-1].text.strip(" :").casefold() in ("total", "totals", "grand total", "sum"):
            source.tell(f"skipped row {rows.pop().number}, which is a total")
    if not rows:
        raise source.fault("no row has both a text and a label. Check --text-column and --label-column.")
    return rows, labels.name
