"""Which column holds the text, and which the label."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from antitone.data.labels import is_missing, meaning, quoted
from antitone.data.table import Record, Table, as_text
from antitone.errors import InputError

_NAMES = {
    "text": re.compile(
        "text|review|reviewtext|sentence|comment|content|body|tweet|message|feedback|phrase|document|opinion"
    ),
    "label": re.compile("label|sentiment|polarity|rating|star|score|class|target|overall|liked|recommended"),
}


def words(name: str) -> list[str]:
    """`reviewText`, `Review text` and `review_text (raw)` all give `review`, `text`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\([^()]*\)", " ", unicodedata.normalize("NFKC", name[:200]))
    return re.findall(r"[^\W_]+", name.casefold())


def name_match(name: str, role: str) -> int:
    """How surely a name means `text` or `label`: 3 for that word, 2 for `review`, 1 for `user review`."""
    *before, last = words(name) or [""]
    if not _NAMES[role].fullmatch(last.removesuffix("s")) and not _NAMES[role].fullmatch(last):
        return 0
    if not before:
        return 3 if last == role else 2
    # `Bad review` and `5 stars` are data.
    return int(len(before) <= 2 and all(meaning(word).rank is None for word in before))


def is_named(name: str, wanted: str | None) -> bool:
    return wanted is not None and name.strip().casefold() == wanted.strip().casefold()


def find_text(path: Path, table: Table, head: Sequence[Record], wanted: str | None) -> int:
    def mostly(test: Callable[[str], bool]) -> list[int]:
        columns = enumerate(_values(head, column) for column in range(len(table.columns)))
        return [column for column, values in columns if 2 * sum(map(test, values)) > len(values)]

    def has_letters(value: str) -> bool:
        return any(map(str.isalpha, value))

    def is_wordy(value: str) -> bool:
        return has_letters(value) and not is_label(value)

    def by_content() -> list[int]:
        if len(table.columns) == 1:
            return [0]
        prose = mostly(lambda value: is_wordy(value) and len(value.split()) > 1)
        return prose if prose or len(table.columns) > 2 else mostly(is_wordy) or mostly(has_letters)

    def holds_numbers(column: int) -> bool:  # as in a column `review` that numbers the reviews
        values = _values(head, column)
        return len(table.columns) > 1 and bool(values) and all(meaning(v[:40]).is_number for v in values)

    return _find(path, table, "text", wanted, holds_numbers, by_content)


def find_label(path: Path, table: Table, head: Sequence[Record], wanted: str | None, text: int) -> int:
    def by_content() -> list[int]:
        others = {column: _values(head, column) for column in range(len(table.columns)) if column != text}
        others = {column: values for column, values in others.items() if values}
        found = []
        for column, values in others.items():
            labels = {meaning(value[:40]) for value in values}
            repeats = len(labels) < len(values)
            # Under an unknown name, numbers or yes and no may as well be votes or `verified`.
            sentiments = {"negative", "positive"} <= {label.key for label in labels}
            if table.has_header:
                fits = sentiments or (len(others) == 1 and repeats)
            else:
                fits = len(others) == 1 or (repeats and all(map(is_label, values)))
            if fits:
                found.append(column)
        return found

    column = _find(path, table, "label", wanted, lambda column: column == text, by_content)
    if column == text:
        raise InputError(
            f"{path}: the column {quoted([table.columns[text]])} cannot be both the text and the label. "
            "Name different ones with --text-column and --label-column."
        )
    return column


def find_pair(table: Table) -> int | None:
    return next(
        (n for n, name in enumerate(table.columns) if words(name) in (["pair"], ["pair", "id"])), None
    )


def _find(
    path: Path,
    table: Table,
    role: str,
    wanted: str | None,
    ruled_out: Callable[[int], bool],
    by_content: Callable[[], list[int]],
) -> int:
    names = table.columns
    if wanted is not None:
        found = [n for n, name in enumerate(names) if name == wanted]
        found = found or [n for n, name in enumerate(names) if is_named(name, wanted)]
        found = found or [n for n in range(len(names)) if str(n + 1) == wanted]
    else:
        matches = [name_match(name, role) for name in names]
        matches = [0 if 0 < match < 3 and ruled_out(n) else match for n, match in enumerate(matches)]
        best = max(matches, default=0)
        found = [n for n, match in enumerate(matches) if match == best] if best else by_content()
    if len(found) == 1:
        return found[0]
    if found:
        cause = f"the {role} could be in any of the columns {quoted(names[n] for n in found)}"
    else:
        sought = f"{role} column" if wanted is None else f"column {wanted!r}"
        cause = f"found no {sought} among {quoted(names)}"
    raise InputError(f"{path}: {cause}. Choose one with --{role}-column, by name or by number from 1.")


def _values(head: Sequence[Record], column: int) -> list[str]:
    return [value for _, cells in head if not is_missing(value := as_text(cells[column]))]


def is_label(value: str) -> bool:
    return len(value) <= 40 and meaning(value).rank is not None
