"""Reads JSON arrays and JSON Lines."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from antitone.data.decoding import TextFile, suffix
from antitone.data.labels import quoted
from antitone.data.limits import MAX_COLUMNS, MAX_DOCUMENT_CHARACTERS
from antitone.data.table import ABSENT, Table, as_text, cell_type, column_type
from antitone.errors import InputError

_BLOCK = 1 << 20


def read_json(file: TextFile) -> Table:
    values = _values(file)
    # A first pass finds the columns, since a key may first appear in the last row.
    types: dict[str, set[type | None]] = defaultdict(set)
    for number, value in values():
        for key, cell in _as_object(file, number, value).items():
            types[key].add(cell_type(cell))
        if len(types) > MAX_COLUMNS:
            raise InputError(
                f"{file.path}, row {number}: over {MAX_COLUMNS:,} keys. Give rows the same keys."
            )
    objects = ((number, _as_object(file, number, value)) for number, value in values())
    records = ((number, [row.get(key, ABSENT) for key in types]) for number, row in objects)
    return Table(list(types), records, [column_type(found) for found in types.values()])


def _values(file: TextFile) -> Callable[[], Iterator[tuple[int, Any]]]:
    """A function that goes through the numbered rows from the start."""
    lines = [line.strip() for line in file.start().split("\n") if line.strip()]
    if not lines or (
        not lines[0].startswith("[")
        and (suffix(file.path) != ".json" or (lines[0].endswith("}") and lines[1:]))
    ):
        return lambda: ((n, _parse(file, line, n)) for n, line in enumerate(file, 1) if line.strip())
    with file.open() as stream:
        blocks = iter(lambda: stream.read(_BLOCK), "")
        text = "".join(islice(blocks, MAX_DOCUMENT_CHARACTERS // _BLOCK + 1))
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{file.path} is over {MAX_DOCUMENT_CHARACTERS:,} characters. Save it as JSON Lines."
        )
    document = _parse(file, text, 1)
    if isinstance(document, dict):  # such as {"count": 2, "reviews": [...]}
        lists = [key for key, value in document.items() if value and isinstance(value, list)]
        lists = [key for key in lists if isinstance(document[key][0], dict)]
        if len(lists) > 1:
            raise InputError(f"{file.path} holds several lists: {quoted(lists)}. Save each as its own file.")
        document = document[lists[0]] if lists else document
    return lambda: enumerate(document if isinstance(document, list) else [document], 1)


def _parse(file: TextFile, text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = (
            "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
        )
        raise InputError(
            f"{file.path}, line {line}: cannot read the JSON ({cause}). "
            'Write an array of objects, or one object a line, such as {"text": "Good", "label": 1}.'
        ) from None


def _as_object(file: TextFile, number: int, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if value is None or isinstance(value, str):
        return {"text": value}
    raise InputError(
        f"{file.path}, row {number}: {quoted([as_text(value)])} is neither an object nor a text. "
        'Write each row as {"text": "Good", "label": 1}.'
    )
