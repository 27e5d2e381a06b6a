"""Read a column of dates as exports spell them. The whole column decides whether day or month comes first."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from antitone.data.labels import is_missing, quoted
from antitone.data.table import as_text
from antitone.errors import InputError

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# In English, Spanish, Portuguese, French, Italian, German and Dutch, less accents.
_MONTHS = """
    jan(uary?|uari|eiro|v|vier)?|ene(ro)?|gen(naio)? feb(ruary?|ruari|rero|braio)?|fev(r|rier|ereiro)?
    mar(ch|zo?|co|s)?|maart|mrt a[pb]r(il|ile)?|avr(il)? ma[yi]o?|mag(gio)?|mei jun(e|io?|ho)?|juin|giu(gno)?
    jul(y|io?|ho)?|juil(let)?|lug(lio)? aug(ust|ustus)?|ago(sto)?|aout se[pt]t?(ember|i?embre|embro)?
    o[ckut]t(ober|[ou]bre|ubro)? nov(ember|i?embre|embro)? d[ei][cz](ember|i?embre|embro)?
"""
_NAMED = re.compile("|".join(rf"(?<![a-z])(?P<m{n}>{m})(?![a-z])" for n, m in enumerate(_MONTHS.split(), 1)))
_TIME = re.compile(r"t?\d{1,2}:\d\d(:\d\d([.,]\d+)?)?(\s*(gmt|utc)?[+-]\d\d:?\d\d)?")
_NUMERIC = re.compile(
    r"(?<!\d)(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})(?!\d)|(\d{4})\D ?(\d\d?)\D ?(\d\d?)\D?$"
)
_EPOCH = date(1970, 1, 1)
_EXCEL_EPOCH = date(1899, 12, 30)
_MISSING, _UNREADABLE = -1, 0  # any other day is an ordinal
_MOST_UNREADABLE = 0.05


class DateColumn:
    """Takes cells in any number of batches, and keeps each as it would read in each of `ORDERS`."""

    def __init__(self, name: str, order: str | None = None) -> None:
        if order not in (None, *ORDERS):
            raise InputError(f"The order of a date must be one of {', '.join(ORDERS)}, not {order!r}.")
        self._name, self._order = name, order
        self._days = array("i")
        self._examples: dict[tuple[bool, ...], str] = {}  # by the orders that can read them

    def extend(self, cells: Iterable[Any]) -> None:
        for text in map(as_text, cells):
            self._days.extend(days := _readings(text[:200]))
            if days[0] != _MISSING and (len(set(days)) > 1 or not days[0]):
                self._examples.setdefault(tuple(map(bool, days)), text)

    def dates(self, note: Callable[[str], None]) -> np.ndarray:
        """As datetime64[D], with NaT where there is none."""
        readings = np.array(self._days).reshape(-1, len(ORDERS))
        days = readings[:, self._chosen_order(readings)]
        unreadable, given = (days == _UNREADABLE).sum(), (days != _MISSING).sum()
        if not given:
            raise InputError(f"{self._name} is empty. Choose the column of dates.")
        if unreadable:
            place = list(ORDERS).index(self._order) if self._order else slice(None)
            example = next(text for fits, text in self._examples.items() if not np.any(fits[place]))
            cause = (
                f"{self._name}: cannot read {unreadable:,} of {given:,} dates, such as {quoted([example])}"
            )
            if unreadable > _MOST_UNREADABLE * given:
                raise InputError(f"{cause}. Write them like 2024-03-31.")
            note(f"{cause}. Those rows are left out of the trend.")
        found = (days - _EPOCH.toordinal()).astype("datetime64[D]")
        return np.where(days > _UNREADABLE, found, np.datetime64("NaT"))

    def _chosen_order(self, readings: np.ndarray) -> int:
        if self._order:
            return list(ORDERS).index(self._order)
        readable = readings[readings.max(1) > _UNREADABLE]
        fitting = np.flatnonzero((readable > _UNREADABLE).all(0))
        if not len(fitting):
            examples = quoted([text for fits, text in self._examples.items() if sum(fits) == 1])
            raise InputError(f"{self._name} has dates in different orders: {examples}. Write them in one.")
        if (readable[:, fitting] != readable[:, fitting[:1]]).any():
            example = next(text for fits, text in self._examples.items() if sum(fits) > 1)
            orders = [list(ORDERS)[each] for each in fitting]
            raise InputError(
                f"{self._name}: dates such as {quoted([example])} could have the "
                f"{' or the '.join(map(ORDERS.__getitem__, orders))}. "
                f"Say which with --date-order {' or '.join(orders)}."
            )
        return int(fitting[0])


@lru_cache(maxsize=4096)
def _readings(cell: str) -> tuple[int, int, int]:
    """The day's ordinal in each of `ORDERS`. A time is dropped, so the day is the one that is written."""
    if is_missing(cell) or cell == "NaT":
        return (_MISSING,) * 3
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell)).casefold()
    text = _TIME.sub(" ", text).strip()
    if not (match := _NUMERIC.search(text)):
        return (_counted(text) if re.fullmatch(r"\d+(\.\d+)?", text) else _spelled(text),) * 3
    first, second, third = match.group(1, 3, 4) if match[1] else match.group(5, 6, 7)
    if len(first) > 2:
        return (_day(first, second, third),) * 3
    return _day(third, second, first), _day(third, first, second), _day(first, second, third)


def _counted(text: str) -> int:
    """20240331, a spreadsheet's count of days, or a count of seconds, or of parts of them, since 1970."""
    digits = text.partition(".")[0]
    if len(digits) in (6, 8, 14):
        return _day(digits[:4], digits[4:6], digits[6:8] or "1")
    if len(digits) == 5 and 25_000 < int(digits) < 60_000:
        return _EXCEL_EPOCH.toordinal() + int(digits)
    if len(digits) in (10, 13, 16, 19):
        return (_EPOCH + timedelta(seconds=int(digits[:10]))).toordinal()
    return _UNREADABLE


def _spelled(text: str) -> int:
    """With a month's name, or as a year and a month alone."""
    numbers = re.findall(r"\d+", text)
    years, others = [n for n in numbers if len(n) == 4], [n for n in numbers if len(n) <= 2]
    if months := list(_NAMED.finditer(text)):
        month = str(months[-1].lastgroup)[1:]  # "mar" may first be a Tuesday
        if not years and len(others) == 2:
            years = [others.pop()]
        return _day(years[0], month, [*others, "1"][0]) if years and len(others) < 2 else _UNREADABLE
    is_month = re.fullmatch(r"\d+[-/.]\d+", text) and years and others
    return _day(years[0], others[0], "1") if is_month else _UNREADABLE


def _day(year: str, month: str, day: str) -> int:
    """A year of two digits is in this century, and not far ahead."""
    full = 2000 + int(year) if len(year) == 2 else int(year)
    if len(day) > 2 or not 1900 <= full <= (date.today().year + 1 if len(year) == 2 else 2200):
        return _UNREADABLE
    try:
        return date(full, int(month), int(day)).toordinal()
    except ValueError:
        return _UNREADABLE
