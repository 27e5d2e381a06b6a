"""Chooses the reader for a path, and turns the faults that all formats share into messages."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from antitone.data.decoding import TextFile, bounded_lines, suffix
from antitone.data.delimited import header_separator, read_delimited
from antitone.data.folders import read_folder
from antitone.data.json_records import read_json
from antitone.data.lines import plain_lines, read_lines
from antitone.data.table import Request, Table
from antitone.data.workbooks import read_workbook
from antitone.errors import InputError

STANDARD_INPUT = Path("-")
_OTHER_PROGRAMS = (
    ".zip",
    ".tar",
    ".tgz",
    ".bz2",
    ".xz",
    ".zst",
    ".7z",
    ".pdf",
    ".doc",
    ".docx",
    ".rtf",
    ".xml",
)


@contextmanager
def open_table(path: Path, request: Request) -> Iterator[Table]:
    """The table at `path`. Go through its records inside the `with` block."""
    try:
        yield _table(path, request)
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" near {error.object[max(0, error.start - 30) : error.end + 10]!r}"
        raise InputError(f"{path} is not text in one encoding{near}. Save it again as UTF-8.") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Copy or compress it again.") from None
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot read {error.filename or path}: {cause}. Check the path and file.") from None


def _table(path: Path, request: Request) -> Table:
    if path == STANDARD_INPUT:
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict", newline="")
        return plain_lines(bounded_lines(sys.stdin, "standard input"))
    if path.is_dir():
        return read_folder(path, request)
    path.stat()  # a missing file gets the same message in every format
    if not path.is_file():
        raise InputError(f"{path} is not an ordinary file. Save it as one, or pipe plain lines to -.")
    kind = suffix(path)
    if kind in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(path, request)
    if kind in (".parquet", ".pq"):
        from antitone.data.parquet import read_parquet

        return read_parquet(path)
    if kind in _OTHER_PROGRAMS:
        raise InputError(f"{path}: cannot read {kind} files. Unpack it, or export it as CSV, xlsx or JSON.")
    return _text_table(TextFile.at(path), request)


def _text_table(file: TextFile, request: Request) -> Table:
    if not file.encoding.lower().startswith("utf"):
        request.note(f"{file.path}: not UTF-8; read as {file.encoding}")
    kind, start = suffix(file.path), file.start()
    if 10 * start.count("\0") > len(start):
        raise InputError(f"{file.path} is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.")
    if kind in (".csv", ".tsv", ".tab", ".psv"):
        return read_delimited(file, request)
    if kind in (".json", ".jsonl", ".ndjson") or start.lstrip("[ \r\n").startswith('{"'):
        return read_json(file)
    # Any other name, .txt above all, is a table only if it clearly has columns.
    lines = [line.strip() for line in start.splitlines() if line.strip()]
    if "__label__" not in start and request.text_column != "line":
        if 2 * sum("\t" in line for line in lines) > len(lines):
            return read_delimited(file, request, "\t")
        if separator := header_separator(file, request, sure=True):
            return read_delimited(file, request, separator)
    return read_lines(file, request)
