"""Reads and writes Parquet. Arrow is slow to import, so import this module only when it is needed."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from antitone.data.source import Source
from antitone.data.table import ABSENT, Cells, Table, as_text
from antitone.errors import InputError

_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime.date: pa.date32(),
    datetime.datetime: pa.timestamp("us"),
}


def read_parquet(source: Source) -> Table:
    """The type of a categorical column is an empty array that holds its categories, in their order."""
    with _opened(source) as file:
        schema, first = file.schema_arrow, next(file.iter_batches(batch_size=1), None)
    types = [column[:0] if pa.types.is_dictionary(column.type) else column.type for column in first or ()]
    return Table(schema.names, enumerate(_rows(source), 1), types)


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    try:
        with source.open_bytes() as stream:
            yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise source.fault(f"not a readable Parquet file ({error}). Export it again.") from None


def _rows(source: Source) -> Iterator[Cells]:
    with _opened(source) as file:
        for batch in file.iter_batches(batch_size=4096, use_threads=False):
            columns = (column.cast(pa.string()) if _is_too_fine(column.type) else column for column in batch)
            yield from zip(*(column.to_pylist() for column in columns), strict=True)


def _is_too_fine(kind: Any) -> bool:
    """Python's times stop at microseconds, so finer ones travel as text."""
    return pa.types.is_timestamp(kind) and kind.unit == "ns"


@contextmanager
def parquet_writer(
    path: Path, columns: Sequence[str], types: Sequence[Any]
) -> Iterator[Callable[[Sequence[Cells]], None]]:
    known: list[Any] = [kind.dictionary.to_pylist() if isinstance(kind, pa.Array) else [] for kind in types]
    own = [_ARROW_TYPES.get(k, pa.string()) if isinstance(k, type) else getattr(k, "type", k) for k in types]
    schema = pa.schema(zip(columns, own, strict=True))

    def write(rows: Sequence[Cells]) -> None:
        # Categories are numbered as they come, so the known ones go first and are then cut off.
        arrays = [_array(f, known[n] + [r[n] for r in rows])[len(known[n]) :] for n, f in enumerate(schema)]
        file.write_batch(pa.record_batch(arrays, schema=schema))

    with pq.ParquetWriter(path, schema) as file:
        yield write


def _array(field: Any, cells: list[Any]) -> Any:
    cells = [None if cell is ABSENT else cell for cell in cells]
    try:
        if field.type == pa.string() or _is_too_fine(field.type):
            texts = [None if cell is None else as_text(cell) for cell in cells]
            return pa.array(texts, pa.string()).cast(field.type)
        return pa.array(cells, field.type)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"Parquet cannot hold the column {field.name!r} ({error}). Write .jsonl.") from None
