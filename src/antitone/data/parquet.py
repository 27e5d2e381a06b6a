"""Reads and writes Parquet. Arrow is slow to import, so import this module only when it is needed."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from antitone.data.table import ABSENT, Cells, Table, as_text
from antitone.errors import InputError

_ARROW_TYPES = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime.date: pa.date32(),
    datetime.datetime: pa.timestamp("us"),
}


def read_parquet(path: Path) -> Table:
    with _reading(path):
        schema = pq.read_schema(path)
    return Table(schema.names, enumerate(_rows(path), 1), schema.types)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Export it again.") from None


def _rows(path: Path) -> Iterator[Cells]:
    with _reading(path), pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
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
    kinds = [kind if isinstance(kind, pa.DataType) else _ARROW_TYPES.get(kind, pa.string()) for kind in types]
    schema = pa.schema(zip(columns, kinds, strict=True))

    def write(rows: Sequence[Cells]) -> None:
        arrays = [_array(field, [cells[n] for cells in rows]) for n, field in enumerate(schema)]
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
