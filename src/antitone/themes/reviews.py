"""The reviews to report on, with their groups, dates and ratings. Texts from files wait on disk."""

import json
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from antitone.data.columns import Field, find_named, find_ratings
from antitone.data.dates import DateColumn
from antitone.data.in_memory import as_cells, as_texts
from antitone.data.labels import is_missing, meaning
from antitone.data.partitions import partitions
from antitone.data.reading import NoRows, read_columns
from antitone.data.source import Reading, Source
from antitone.data.table import as_text
from antitone.errors import InputError

BY_FILE = "file"
_TOPS = 5, 10, np.inf  # of scales of ratings
_BATCH = 5000  # texts


class Groups:
    """Each row's group, as a place in `names`, or -1. Case and spacing do not make a new group."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.names: list[str] = []
        self.codes = np.empty(0, np.int32)
        self._places: dict[str, int] = {}

    def extend(self, cells: Iterable[Any]) -> None:
        names = (" ".join(as_text(cell).split()) for cell in cells)
        self.codes = np.append(self.codes, np.fromiter(map(self._place, names), np.int32))

    def _place(self, name: str) -> int:
        if is_missing(name):
            return -1
        if (place := self._places.setdefault(name.casefold(), len(self.names))) == len(self.names):
            self.names.append(name)
        return place


@dataclass(frozen=True)
class Reviews:
    batches: Iterable[Sequence[str]]  # the texts, which can be gone through many times
    lengths: np.ndarray  # in characters
    source: str = ""  # the files' names
    groups: Groups | None = None
    dates: np.ndarray | None = None  # datetime64[D]
    ratings: np.ndarray | None = None  # NaN where there is none

    def __len__(self) -> int:
        return len(self.lengths)

    def texts(self, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, list[str]]]:
        """The rows where `wanted` is true, in batches, with their texts."""
        start = 0
        for batch in self.batches:
            if len(places := np.flatnonzero(wanted[start : start + len(batch)])):
                yield start + places, [batch[place] for place in places.tolist()]
            start += len(batch)


def given_reviews(
    texts: Any,
    by: Any = None,
    dates: Any = None,
    ratings: Any = None,
    date_order: str | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> Reviews:
    """From lists, arrays or a data frame's columns."""
    texts = as_texts(texts)

    def cells(column: Any, what: str) -> list[Any]:
        if len(found := as_cells(column, what)) != len(texts):
            raise InputError(f"There are {len(texts)} texts and {len(found)} {what}. Give one for each.")
        return found

    groups = days = None
    if by is not None:
        groups = Groups(str(getattr(by, "name", None) or "group"))
        groups.extend(cells(by, "groups"))
    if dates is not None:
        days = DateColumn("The column of dates", date_order)
        days.extend(cells(dates, "dates"))
    return Reviews(
        [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)],
        _lengths(texts),
        groups=groups,
        dates=days.dates(note) if days else None,
        ratings=None if ratings is None else _checked(_numbers(cells(ratings, "ratings")), "The ratings"),
    )


def read_reviews(
    paths: Sequence[Path],
    reading: Reading,
    note: Callable[[str], None],
    by: str | None = None,
    date: str | None = None,
    rating: str | None = None,
    date_order: str | None = None,
) -> Reviews:
    """From files, by their columns' names. Ratings are found without one. `by` may be `BY_FILE`."""

    def choose(source: Source, fields: list[Field]) -> dict[str, Field]:
        named = [("groups", "--by", by != BY_FILE and by), ("dates", "--date", date)]
        named.append(("ratings", "--rating", rating))
        chosen = {role: find_named(source, fields, name, flag) for role, flag, name in named if name}
        return chosen if rating or not (found := find_ratings(fields)) else chosen | {"ratings": found}

    spool, groups = _Spool(), Groups(by) if by else None
    lengths, dates, ratings = [], [], []
    for path, name in zip(paths, _file_names(paths), strict=True):
        days, stars = DateColumn(f"{path}: the column {date!r}", date_order), [np.empty(0)]
        for part, _ in (parts := partitions([path])):
            source = Source(part, reading, note)
            try:
                for texts, cells in read_columns(source, partial(choose, source), _BATCH):
                    spool.append(texts)
                    lengths.append(_lengths(texts))
                    days.extend(cells.get("dates", ()))
                    stars.append(_numbers(cells.get("ratings", [None] * len(texts))))
                    if groups:
                        groups.extend(cells.get("groups", [name] * len(texts)))
            except NoRows as error:  # engines often leave a partition empty
                if len(parts) == 1:
                    raise
                note(f"Skipped: {error}")
        dates += [days.dates(note)] if date else []
        ratings.append(
            _checked(np.concatenate(stars), f"{path}: {rating!r}") if rating else np.concatenate(stars)
        )
    return Reviews(
        spool,
        np.concatenate([_lengths([]), *lengths]),
        ", ".join(path.name for path in paths),
        groups,
        np.concatenate(dates) if date else None,
        _on_one_scale(ratings, note),
    )


class _Spool:
    """Batches of texts in a temporary file, which has no name."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []
        weakref.finalize(self, self._file.close)

    def append(self, texts: Sequence[str]) -> None:
        self._sizes.append(self._file.write(json.dumps(texts).encode()))

    def __iter__(self) -> Iterator[list[str]]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield json.loads(self._file.read(size))
            start += size


def _file_names(paths: Sequence[Path]) -> list[str]:
    """As short as tells them apart."""
    for length in range(1, max(len(path.parts) for path in paths) + 1):
        ends = [Path(*path.parts[-length:]).as_posix() for path in paths]
        for names in ([end.removesuffix(".gz").rsplit(".", 1)[0] for end in ends], ends):
            if len({name.casefold() for name in names}) == len(paths):
                return names
    raise InputError("A file is named twice, so its reviews would count twice. Name it once.")


def _lengths(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int32, len(texts))


def _numbers(cells: Iterable[Any]) -> np.ndarray:
    meanings = (meaning(as_text(cell)[:40]) for cell in cells)
    return np.array([each.rank if each.is_number else np.nan for each in meanings], np.float32)


def _checked(ratings: np.ndarray, name: str) -> np.ndarray:
    if np.isnan(ratings).all():
        raise InputError(f"{name}: no rating is a number. Choose a column of stars or scores.")
    return ratings


def _on_one_scale(files: Sequence[np.ndarray], note: Callable[[str], None]) -> np.ndarray | None:
    """Less the stray large number, such as a total."""
    tops = {np.searchsorted(_TOPS, np.nanquantile(each, 0.9)) for each in files if not np.isnan(each).all()}
    if len(tops) > 1:
        note("The files rate on different scales, so the report leaves out the ratings.")
    if len(tops) != 1:
        return None
    ratings = np.concatenate(files)
    return np.where(ratings > _TOPS[max(1, *tops)], np.nan, ratings)
