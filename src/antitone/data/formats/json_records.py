"""Reads JSON arrays and JSON Lines."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from antitone.data.columns import name_match
from antitone.data.labels import quoted
from antitone.data.limits import MAX_COLUMNS, MAX_DEPTH, MAX_DOCUMENT_CHARACTERS
from antitone.data.source import Source
from antitone.data.table import ABSENT, Table, as_text, cell_type, column_type

_FORM = 'Write each row as {"text": "Good", "label": 1}'


def read_json(source: Source, kind: str) -> Table:
    first, *more = [line.strip() for line in source.start.split("\n") if line.strip()] or [""]
    is_document = first[:1] == "[" or (kind == ".json" and first and not (first[-1] == "}" and more))
    objects = partial(_objects, source, _document(source) if is_document else None)
    # A first pass finds the columns, since a key may first appear in the last row.
    types: dict[str, set[type | None]] = defaultdict(set)
    for number, row in objects():
        for key, cell in row.items():
            types[key].add(cell_type(cell))
        if len(types) > MAX_COLUMNS:
            raise source.fault(f"over {MAX_COLUMNS:,} keys. Give rows the same keys.", number)
    records = ((number, [row.get(key, ABSENT) for key in types]) for number, row in objects())
    return Table(list(types), records, [column_type(found) for found in types.values()])


def _objects(source: Source, document: list[Any] | None) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in enumerate(source.lines() if document is None else document, 1):
        try:
            if document is None and not value.strip():
                continue
            row = json.loads(value, strict=False) if document is None else value
        except (ValueError, RecursionError) as error:
            source.bad_row(number, _cause(error), _FORM)
            continue
        if row is None or isinstance(row, dict | str):
            yield number, row if isinstance(row, dict) else {"text": row}
        else:
            source.bad_row(number, f"{quoted([as_text(row)])} is neither an object nor a text", _FORM)


def _document(source: Source) -> list[Any]:
    with source.open() as stream:
        text = "".join(islice(iter(lambda: stream.read(1 << 20), ""), (MAX_DOCUMENT_CHARACTERS >> 20) + 1))
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise source.fault(f"it is over {MAX_DOCUMENT_CHARACTERS:,} characters. Save it as JSON Lines.")
    try:
        document = json.loads(text.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError) as error:
        raise source.fault(f"line {getattr(error, 'lineno', 1)}: {_cause(error)}. {_FORM}.") from None
    parts = [([""], document)]  # at every depth, as in {"feed": {"links": [...], "entry": [...]}}
    for keys, part in parts:
        if isinstance(part, dict) and len(keys) <= MAX_DEPTH:
            parts += [([*keys, key], inner) for key, inner in part.items() if isinstance(inner, list | dict)]
    lists = {
        ".".join(keys[1:]): v for keys, v in parts if isinstance(v, list) and v and isinstance(v[0], dict)
    }
    named = [name for name, rows in lists.items() if any(name_match(key, "text") for key in rows[0])]
    if len(names := named or list(lists)) > 1:
        raise source.fault(f"it holds several lists: {quoted(names)}. Save each as its own file.")
    return lists[names[0]] if names else document if isinstance(document, list) else [document]


def _cause(error: Exception) -> str:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
    return f"cannot read the JSON ({cause})"
