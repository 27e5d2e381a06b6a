"""Reads and writes Excel workbooks."""

import datetime
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from antitone.data.formats.headers import filled, headed_table, named_header
from antitone.data.labels import quoted
from antitone.data.limits import MAX_COLUMNS, MAX_SHEET_CELL_CHARACTERS, MAX_SHEET_ROWS
from antitone.data.source import Source
from antitone.data.table import Cells, Table, as_text, cell_type, column_type
from antitone.errors import InputError

_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def read_workbook(source: Source) -> Table:
    sheets = {name: rows for name, rows in _visible_sheets(source) if any(map(filled, rows))}
    named = [name for name, rows in sheets.items() if named_header(rows, source.options) is not None]
    if len(named) > 1:  # a cover sheet may be titled `Reviews`
        named = [name for name in named if any(len(filled(row)) > 1 for row in sheets[name])] or named
    if len(found := named or list(sheets)) > 1:
        raise source.fault(f"the data could be on any of the sheets {quoted(found)}. Hide all but one.")
    if len(sheets) > 1:
        source.tell(f"reading only the sheet {quoted(found)}")
    table = headed_table(source, enumerate(sheets[found[0]] if found else [], 1))
    records = list(table.records)
    types = [column_type({cell_type(cells[n]) for _, cells in records}) for n in range(len(table.columns))]
    return replace(table, records=iter(records), types=types)


def _visible_sheets(source: Source) -> Iterator[tuple[str, list[Cells]]]:
    import python_calamine as calamine

    def plain(cell: Any) -> Any:
        if isinstance(cell, calamine.CellError):
            return cell.value
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    try:
        with source.open_bytes() as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == calamine.SheetVisibleEnum.Visible:
                    rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                        skip_empty_area=False, preserve_errors=True, empty_as_none=True
                    )
                    yield sheet.name, [[plain(cell) for cell in row] for row in rows]
    except calamine.CalamineError as error:
        raise source.fault(f"not a readable workbook ({error}). Save it as .xlsx with no password.") from None


@contextmanager
def workbook_writer(
    path: Path, columns: Sequence[str], types: Sequence[Any]
) -> Iterator[Callable[[Sequence[Cells]], None]]:
    import xlsxwriter

    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = book.add_worksheet()
    formats = {kind: book.add_format({"num_format": code}) for kind, code in _DATE_FORMATS.items()}
    row = 0

    def write_cell(column: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        # Excel keeps 15 digits, no time zone and no date before 1900; anything more is written as text.
        elif (isinstance(cell, int) and abs(cell) < 10**15) or (
            isinstance(cell, float) and math.isfinite(cell)
        ):
            sheet.write_number(row, column, cell)
        elif (
            type(cell) in formats and not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900
        ):
            sheet.write_datetime(row, column, cell, formats[type(cell)])
        elif len(text := as_text(cell)) > MAX_SHEET_CELL_CHARACTERS:
            raise _too_big(f"row {row + 1} has a cell over {MAX_SHEET_CELL_CHARACTERS:,} characters")
        elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own XML
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        elif text:
            sheet.write_string(row, column, text)

    def write(rows: Sequence[Cells]) -> None:
        nonlocal row
        if row + len(rows) > MAX_SHEET_ROWS or len(columns) > MAX_COLUMNS:
            raise _too_big(f"the table has over {MAX_SHEET_ROWS:,} rows or {MAX_COLUMNS:,} columns")
        for cells in rows:
            for column, cell in enumerate(cells):
                write_cell(column, cell)
            row += 1

    try:
        write([columns])
        yield write
    finally:
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise OSError(str(error)) from None


def _too_big(cause: str) -> InputError:
    return InputError(f"Excel cannot hold the output: {cause}. Write .csv, .jsonl or .parquet instead.")
