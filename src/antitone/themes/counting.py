"""Count the mentions into a report's figures: shares, ratings, groups and periods."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from antitone.model.reading import Tally
from antitone.themes.findings import Share, findings, tallied
from antitone.themes.grouping import NO_THEME, Grouping
from antitone.themes.periods import best_grain, periods
from antitone.themes.quotes import Quotes
from antitone.themes.report import LABELS, Part, Stars, Theme, Themes
from antitone.themes.reviews import Reviews

MENTION = np.dtype([("row", "i4"), ("start", "i4"), ("end", "i4"), ("side", "i1"), ("theme", "i2")])
_LEAST_RATED = 5


def count(
    reviews: Reviews,
    read: np.ndarray,
    mentions: np.ndarray,
    grouping: Grouping,
    quotes: Quotes,
    tally: Tally,
    sampled: int,
) -> Themes:
    """Every share is of the reviews that were `read`."""
    mentions = mentions[np.argsort(mentions["row"], kind="stable")]
    marks = _marks(mentions, len(reviews), len(grouping.names))
    sizes = (marks[:, ::2] + marks[:, 1::2] > 0).sum(0)
    order = np.lexsort((-sizes, -marks.sum(0).reshape(-1, 2).sum(1)))
    marks = marks[:, (2 * order[:, None] + [0, 1]).ravel()]
    series = [(grouping.names[theme], LABELS[side]) for theme in order for side in (-1, 1)]

    def parts(codes: np.ndarray, names: Sequence[str]) -> list[Part]:
        hits, totals = tallied(marks, codes, len(names))
        return [
            Part(name, int(total), each[::2].tolist(), each[1::2].tolist())
            for name, each, total in zip(names, hits, totals, strict=True)
            if total
        ]

    def theme(place: int, name: str, words: list[str]) -> Theme:
        own = mentions[mentions["theme"] == place]
        blaming, praising = (np.unique(own["row"][own["side"] == side]) for side in (-1, 1))
        return Theme(
            name,
            words,
            Share.of(len(blaming), read.sum()),
            Share.of(len(praising), read.sum()),
            _stars(reviews.ratings, blaming, read),
            {LABELS[side]: quotes.typical(place, side) for side in (-1, 1)},
            own,
        )

    groups = (np.where(read, reviews.groups.codes, -1), reviews.groups.names) if reviews.groups else None
    calendars = []
    if reviews.dates is not None:
        dates = np.where(read, reviews.dates, np.datetime64("NaT"))
        calendars = [periods(dates, grain) for grain in dict.fromkeys([best_grain(dates), "month"])]
    blaming, praising = (len(np.unique(mentions["row"][mentions["side"] == side])) for side in (-1, 1))
    return Themes(
        [theme(place, grouping.names[place], grouping.words[place]) for place in order.tolist()],
        theme(NO_THEME, "", []),
        Share.of(blaming, read.sum()),
        Share.of(praising, read.sum()),
        sorted(parts(*groups), key=lambda part: -part.reviews) if groups else [],
        parts(calendars[0].codes, [*map(str, calendars[0].starts)]) if calendars else [],
        calendars[0] if calendars else None,
        findings(marks, series, np.bincount(mentions["row"], minlength=len(reviews)), groups, calendars),
        tally,
        sampled,
        reviews,
    )


def _marks(mentions: np.ndarray, reviews: int, themes: int) -> sparse.csr_array:
    """[reviews, 2 * themes]: 1 where a review blames a theme, and in the next column where it praises it."""
    own = mentions[(mentions["theme"] != NO_THEME) & (mentions["side"] != 0)]
    places = own["row"], 2 * own["theme"].astype(np.int32) + (own["side"] > 0)
    return sparse.csr_array((np.ones(len(own), bool), places), (reviews, 2 * themes)).astype(np.int32)


def _stars(ratings: np.ndarray | None, blaming: np.ndarray, read: np.ndarray) -> Stars | None:
    if ratings is None:
        return None
    rated, blames = read & ~np.isnan(ratings), np.zeros(len(read), bool)
    blames[blaming] = True
    own, others = ratings[rated & blames].astype(float), ratings[rated & ~blames].astype(float)
    if min(len(own), len(others)) < _LEAST_RATED:
        return None
    reach = 1.96 * own.std(ddof=1) / len(own) ** 0.5
    figures = own.mean(), own.mean() - reach, own.mean() + reach, others.mean()
    return Stars(len(own), *(round(float(each), 2) for each in figures))
