"""Shares with their intervals, and the differences and changes that are too large to be chance.

Every comparison is a two-sided Fisher's exact test. All of a report's tests share one Bonferroni correction.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse, special, stats

from antitone.themes.periods import Periods

ERROR_RATE = 0.01  # the chance of any false finding in a report
LEAST_REVIEWS = 15  # in a group or period, for it to be compared
_LEAST_RATIO = 1.25  # with very many reviews, a trifle passes any test
_LENGTHS = 2, 6, 14  # the most opinions of a review in each stratum but the last
_Z = 1.96


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    share: float
    low: float  # Wilson's 95% interval
    high: float

    @classmethod
    def of(cls, count: float, total: float) -> "Share":
        count, total = int(count), int(total)
        share = count / max(1, total)
        middle, reach = count + _Z**2 / 2, _Z * (count * (1 - share) + _Z**2 / 4) ** 0.5
        low, high = (round((middle + sign * reach) / (total + _Z**2), 4) for sign in (-1, 1))
        return cls(count, total, round(share, 4), abs(low), high)


@dataclass(frozen=True)
class Finding:
    kind: str  # "group": one against the others. "period": one against the others. "since": against before.
    theme: str
    label: str  # "negative" or "positive"
    where: str  # the group's name, or words such as "in March 2024"
    inside: Share
    outside: Share
    p_value: float  # corrected for the number of tests

    @property
    def higher(self) -> bool:
        return self.inside.share > self.outside.share


class _Comparison(NamedTuple):
    """Some parts of the reviews, each against the rest."""

    kind: str
    names: Sequence[str]
    hits: np.ndarray  # [strata, parts, series]
    sizes: np.ndarray  # [strata, parts]
    all_hits: np.ndarray  # [strata, series]
    all_sizes: np.ndarray  # [strata]


def tallied(marks: sparse.csr_array, codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """From `marks` [reviews, series], each code's hits [codes, series] and size. A code of -1 is left out."""
    rows = np.flatnonzero(codes >= 0)
    member = sparse.csr_array((np.ones(len(rows), np.int64), (codes[rows], rows)), (count, len(codes)))
    return (member @ marks).toarray(), member.sum(1)


def findings(
    marks: sparse.csr_array,
    series: Sequence[tuple[str, str]],
    opinions: np.ndarray,
    groups: tuple[np.ndarray, Sequence[str]] | None,
    calendars: Sequence[Periods],
) -> list[Finding]:
    """`series` has the theme and label of each column of `marks`. The surest findings come first.

    A long review mentions more of everything, so its number of `opinions` sets its stratum. Over time so does
    its group, or a brand's arrival would be taken for a change.
    """
    strata, comparisons = np.searchsorted(_LENGTHS, opinions), []
    if groups:
        comparisons.append(_against_rest("group", groups[1], marks, groups[0], strata))
        strata = strata + (len(_LENGTHS) + 1) * _largest(groups[0])
    comparisons += [each for periods in calendars for each in _over_time(marks, periods, strata)]
    tests = len(series) * sum(len(_comparable(each)) for each in comparisons)
    ranked = sorted((each for one in comparisons for each in _passed(one, series, tests)), key=lambda f: f[0])
    best: dict[tuple[str, ...], Finding] = {}  # overlapping periods would tell one change many times
    for _, found in ranked:
        if found.kind != "group":
            best.setdefault((found.theme, found.label), found)
        elif found.higher:  # its mirror is that the others are lower
            best[found.theme, found.label, found.where] = found
    return list(best.values())


def _against_rest(
    kind: str, names: Sequence[str], marks: sparse.csr_array, codes: np.ndarray, strata: np.ndarray
) -> _Comparison:
    shape = strata.max() + 1, len(names)
    hits, sizes = tallied(marks, np.where(codes < 0, -1, strata * len(names) + codes), shape[0] * shape[1])
    hits, sizes = hits.reshape(*shape, marks.shape[1]), sizes.reshape(shape)
    return _Comparison(kind, names, hits, sizes, hits.sum(1), sizes.sum(1))


def _over_time(marks: sparse.csr_array, periods: Periods, strata: np.ndarray) -> Iterator[_Comparison]:
    places = range(len(periods.starts))
    alone = _against_rest("period", [*map(periods.during, places)], marks, periods.codes, strata)
    later_hits, later_sizes = (each[:, ::-1].cumsum(1)[:, ::-1] for each in (alone.hits, alone.sizes))
    names = [f"since {periods.name(place)}" for place in places]
    yield alone._replace(kind="since", names=names, hits=later_hits, sizes=later_sizes)
    yield alone


def _largest(codes: np.ndarray, count: int = 50) -> np.ndarray:
    """The codes renumbered by size, with the smallest groups as one."""
    return np.argsort(np.argsort(-np.bincount(codes + 1), kind="stable")).clip(max=count)[codes + 1]


def _comparable(comparison: _Comparison) -> np.ndarray:
    sizes = comparison.sizes.sum(0)
    return np.flatnonzero(np.minimum(sizes, comparison.all_sizes.sum() - sizes) >= LEAST_REVIEWS)


def _passed(
    comparison: _Comparison, series: Sequence[tuple[str, str]], tests: int
) -> Iterator[tuple[float, Finding]]:
    """Each finding, after the logarithm of its p-value."""
    parts = _comparable(comparison)
    hits, sizes = comparison.hits[:, parts], comparison.sizes[:, parts, None]
    all_hits, all_sizes = comparison.all_hits[:, None], comparison.all_sizes[:, None, None]
    # Cochran, Mantel and Haenszel's test allows for the strata. A finding must pass it too.
    rate, share = all_hits / all_sizes.clip(1), sizes / all_sizes.clip(1)
    excess, spread = (hits - sizes * rate).sum(0), (sizes * rate * (1 - rate) * (1 - share)).sum(0)
    stratified = np.log(2) + special.log_ndtr(-abs(excess) / np.sqrt(spread.clip(1e-9)))
    bar = np.log(ERROR_RATE / max(1, tests))
    for part, column in np.argwhere(stratified < bar):
        inside = Share.of(hits[:, part, column].sum(), sizes[:, part].sum())
        outside = Share.of(all_hits[..., column].sum() - inside.count, all_sizes.sum() - inside.total)
        table = [[each.count, each.total - each.count] for each in (inside, outside)]
        exact = np.log(max(stats.fisher_exact(table).pvalue, 1e-300))
        low, high = sorted([inside.share, outside.share])
        agree = (excess[part, column] > 0) == (inside.share > outside.share)
        if exact < bar and agree and high >= _LEAST_RATIO * low:
            log_p = max(exact, stratified[part, column])
            where, corrected = comparison.names[parts[part]], float(f"{np.exp(log_p) * tests:.2g}")
            theme, label = series[column]
            yield log_p, Finding(comparison.kind, theme, label, where, inside, outside, corrected)
