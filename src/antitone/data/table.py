"""What every reader gives and every writer takes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Cells = Sequence[Any]
Record = tuple[int, Cells]  # the row number that the user sees in the file, and the row's cells


ABSENT = object()  # the value of a key that a JSON object lacks, which is not the same as null


@dataclass(frozen=True)
class Table:
    columns: list[str]
    records: Iterator[Record]  # each as wide as `columns`
    types: Sequence[Any] | None = None  # per column, a Python or Arrow type; None if all hold text
    has_header: bool = True


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a file: their texts, and all their cells as read."""

    texts: list[str]
    columns: Sequence[str]
    cells: Sequence[Cells]
    types: Sequence[Any] | None = None
    numbers: Sequence[int] | None = None  # as the user sees them in the file

    @classmethod
    def of(cls, texts: Sequence[str]) -> Rows:
        """A table with the one column `text`."""
        return cls(list(texts), ["text"], [[text] for text in texts])


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell is ABSENT:
        return ""
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def cell_type(cell: Any) -> type | None:
    """None for an empty cell, and `str` for a whole number that 64 bits cannot hold."""
    if cell is None or cell is ABSENT:
        return None
    return str if isinstance(cell, int) and cell.bit_length() > 63 else type(cell)


def column_type(cell_types: set[type | None]) -> type:
    """The type that holds all of a column's cells."""
    types = {kind for kind in cell_types if kind}
    return float if types == {int, float} else types.pop() if len(types) == 1 else str
