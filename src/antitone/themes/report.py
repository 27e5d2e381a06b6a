"""The report as data, and as JSON, a data frame, a page or a table of mentions."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from antitone.data.output import check_output, write_text
from antitone.data.source import suffix
from antitone.data.table import Rows
from antitone.data.writing import table_writer
from antitone.errors import InputError, needing
from antitone.model.reading import Tally
from antitone.pages import framed, template
from antitone.themes.findings import ERROR_RATE, LEAST_REVIEWS, Finding, Share
from antitone.themes.periods import Periods
from antitone.themes.quotes import Quote
from antitone.themes.reviews import Reviews
from antitone.themes.summary import describe, share, summarise

LABELS = {-1: "negative", 0: "neutral", 1: "positive"}
_PAGES = (".html", ".htm")
_TABLES = (".xlsx", ".csv", ".tsv", ".jsonl", ".parquet")
_AT_ONCE = 10_000  # mentions


class Mention(NamedTuple):
    """`texts[row][start:end]` is an opinion."""

    row: int
    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Stars:
    """The mean rating of the reviews that complain about a theme, its 95% interval, and the others' mean."""

    reviews: int
    mean: float
    low: float
    high: float
    others: float


@dataclass(frozen=True)
class Part:
    """A group or a period. For each theme in order, how many of its reviews blame and praise that."""

    name: str
    reviews: int
    negative: list[int]
    positive: list[int]


@dataclass(frozen=True, eq=False, repr=False)
class Theme:
    name: str
    words: list[str]
    complaints: Share
    praise: Share
    stars: Stars | None
    quotes: dict[str, list[Quote]]  # by label
    packed: np.ndarray  # the mentions, as `MENTION` has them

    @property
    def negative(self) -> int:
        return self.complaints.count

    @property
    def positive(self) -> int:
        return self.praise.count

    @property
    def mentions(self) -> list[Mention]:
        return _unpacked(self.packed)

    def __repr__(self) -> str:
        return f"Theme({self.name!r}, negative={self.negative}, positive={self.positive})"

    def json_parts(self) -> Iterator[str]:
        plain = {name: value for name, value in vars(self).items() if name != "packed"}
        counts = {"name": self.name, "negative": self.negative, "positive": self.positive}
        yield json.dumps(counts | plain, default=asdict)[:-1] + ', "mentions": ['
        for start in range(0, len(self.packed), _AT_ONCE):
            some = [each._asdict() for each in _unpacked(self.packed[start : start + _AT_ONCE])]
            yield ", " * bool(start) + json.dumps(some)[1:-1]
        yield "]}"


@dataclass(frozen=True, eq=False, repr=False)
class Themes:
    """What the reviews praise and blame. A notebook draws it."""

    themes: list[Theme]  # largest first
    other: Theme  # the opinions that are in no theme
    complaints: Share  # the reviews with any complaint
    praise: Share
    groups: list[Part]
    periods: list[Part]  # each named by its first day
    calendar: Periods | None
    findings: list[Finding]
    tally: Tally
    sampled: int  # the number of reviews that the themes were found in
    reviews: Reviews

    @cached_property
    def summary(self) -> list[str]:
        """Five plain sentences, or fewer if there is little to say."""
        return summarise(self)

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def json_parts(self) -> Iterator[str]:
        """One object, in pieces, since the mentions may be millions."""
        head = {
            "summary": self.summary,
            "rows": len(self.reviews),
            "unread": {why: self.tally[why] for why in ("empty", "language")},
            "sampled": self.sampled,
            "findings": [asdict(each) | {"sentence": describe(each)} for each in self.findings],
            "groups": self.groups,
            "period": self.calendar and self.calendar.grain,
            "periods": self.periods,
        }
        yield json.dumps(head, default=asdict)[:-1] + ', "themes": ['
        for place, theme in enumerate(self.themes):
            yield ", " * bool(place)
            yield from theme.json_parts()
        yield '], "other": '
        yield from self.other.json_parts()
        yield "}"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return json.loads("".join(self.json_parts()))

    def to_frame(self, mentions: bool = False) -> Any:
        """A pandas data frame with a row for each theme, or else for each mention."""
        with needing("pandas"):
            import pandas

        if mentions:
            return pandas.concat(map(pandas.DataFrame, self._mention_columns()), ignore_index=True)
        columns: dict[str, list[Any]] = {"theme": [theme.name for theme in self.themes]}
        for label, side in (("negative", "complaints"), ("positive", "praise")):
            for field in ("count", "share", "low", "high"):
                name = f"{label}_{field}".removesuffix("_count")
                columns[name] = [getattr(getattr(theme, side), field) for theme in self.themes]
        if self.reviews.ratings is not None:
            columns["complaint_rating"] = [theme.stars and theme.stars.mean for theme in self.themes]
        return pandas.DataFrame(columns)

    def to_html(self) -> str:
        page = template("antitone.themes", "report.html")
        return page.render(
            report=self, describe=describe, share=share, least=LEAST_REVIEWS, error_rate=ERROR_RATE
        )

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    def save(self, path: str | os.PathLike[str], inputs: Sequence[Path] = ()) -> None:
        """As a page, or as a table with a row for each mention, by the suffix. Never over one of `inputs`."""
        check_destination(path := Path(path), inputs)
        if suffix(path) in _PAGES:
            write_text(path, [self.to_html()], inputs)
            return
        with table_writer(path, inputs=inputs) as write:
            for columns in self._mention_columns():
                rows = columns.pop("row")
                write(Rows([], ["review_number"], [[row + 1] for row in rows], [int]), columns)

    def _mention_columns(self) -> Iterator[dict[str, list[Any]]]:
        """In the order of the reviews. An opinion that is in no theme has an empty one."""
        reviews, every = self.reviews, [*self.themes, self.other]
        mentions = np.concatenate([theme.packed for theme in every])
        mentions = mentions[np.lexsort((mentions["start"], mentions["row"]))]
        names = {int(theme.packed["theme"][0]): theme.name for theme in every if len(theme.packed)}
        for rows, texts in reviews.texts(np.bincount(mentions["row"], minlength=len(reviews)) > 0):
            own = mentions[slice(*np.searchsorted(mentions["row"], [rows[0], rows[-1] + 1]))]
            by_row, found = dict(zip(rows.tolist(), texts, strict=True)), _unpacked(own)
            columns: dict[str, list[Any]] = {
                "row": own["row"].tolist(),
                "theme": [names[theme] for theme in own["theme"].tolist()],
                "label": [each.label for each in found],
                "opinion": [by_row[each.row][each.start : each.end] for each in found],
                "start": own["start"].tolist(),
                "end": own["end"].tolist(),
            }
            if reviews.groups:
                named = [*reviews.groups.names, ""]
                columns["group"] = [named[code] for code in reviews.groups.codes[own["row"]].tolist()]
            if reviews.dates is not None:
                columns["date"] = [str(day or "") for day in reviews.dates[own["row"]].tolist()]
            if reviews.ratings is not None:
                stars = reviews.ratings[own["row"]].tolist()
                columns["rating"] = [None if np.isnan(each) else round(each, 3) for each in stars]
            yield columns


def check_destination(path: Path, inputs: Sequence[Path]) -> None:
    if suffix(path) not in _PAGES + _TABLES:
        raise InputError(f"End {path} in .html for the report, or in {', '.join(_TABLES)} for its mentions.")
    check_output(path, inputs)


def _unpacked(packed: np.ndarray) -> list[Mention]:
    return [Mention(row, start, end, LABELS[side]) for row, start, end, side, _ in packed.tolist()]
