"""Chooses the reader for a file, and turns the faults that all formats share into messages."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile

from antitone.data.formats.delimited import find_separator, read_delimited
from antitone.data.formats.folders import read_folder
from antitone.data.formats.json_records import read_json
from antitone.data.formats.lines import plain_lines, read_lines
from antitone.data.formats.workbooks import read_workbook
from antitone.data.source import Source, suffix
from antitone.data.table import Table
from antitone.errors import InputError

STANDARD_INPUT = Path("-")
_OTHER_PROGRAMS = (".tar", ".tgz", ".bz2", ".xz", ".zst", ".7z", ".pdf", ".doc", ".docx", ".rtf", ".xml")


@contextmanager
def open_table(source: Source, needs_labels: bool = False) -> Iterator[Table]:
    """Go through the table's records inside the `with` block."""
    try:
        yield _table(source, needs_labels)
    except UnicodeError as error:
        near = getattr(error, "object", b"")[max(0, getattr(error, "start", 0) - 30) :][:40]
        remedy = "Name it with --encoding, or leave out damaged rows with --skip-bad-rows."
        raise source.fault(f"it is not text in one encoding near {near!r}. {remedy}") from None
    except (EOFError, zlib.error, BadZipFile) as error:
        raise source.fault(f"a damaged gzip or zip file ({error}). Unpack it, or copy it again.") from None
    except OSError as error:
        path, cause = error.filename or source.path, error.strerror or error
        raise InputError(f"Cannot read {path}: {cause}. Check the path and file.") from None


def _table(source: Source, needs_labels: bool) -> Table:
    if source.path == STANDARD_INPUT:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding=source.options.encoding or "utf-8", errors="strict", newline="")
        return plain_lines(source.lines(sys.stdin))
    if source.path.is_dir():
        return read_folder(source)
    source.path.stat()  # a missing file gets the same message in every format
    if not source.path.is_file():
        raise source.fault("it is not an ordinary file. Save it as one, or pipe plain lines to -.")
    kind = suffix(Path(source.member or source.path))
    if kind in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(source)
    if kind in (".parquet", ".pq"):
        from antitone.data.formats.parquet import read_parquet

        return read_parquet(source)
    if kind in _OTHER_PROGRAMS or 10 * source.start.count("\0") > len(source.start):
        raise source.fault("cannot read this kind of file. Unpack it, or export it as CSV, xlsx or JSON.")
    if kind in (".csv", ".tsv", ".tab", ".psv"):
        return read_delimited(source, find_separator(source))
    if kind in (".json", ".jsonl", ".ndjson") or source.start.lstrip("[ \r\n").startswith('{"'):
        return read_json(source, kind)
    # Any other name, .txt above all, is a table only if it clearly has columns.
    may_be_table = "__label__" not in source.start and "line" not in source.options.text_columns
    if may_be_table and (separator := find_separator(source, sure=True)):
        return read_delimited(source, separator)
    return read_lines(source, needs_labels)
