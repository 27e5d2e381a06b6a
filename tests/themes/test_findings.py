import numpy as np
import pytest
from scipy import sparse, stats

from antitone.themes.findings import Share, findings
from antitone.themes.periods import best_grain, periods

SERIES = [(f"theme {n}", "negative") for n in range(20)]
DATES = np.datetime64("2024-01-01") + np.arange(3660) // 10
BRANDS = np.arange(3660) % 3, ["a", "b", "c"]


def found(chances, groups=BRANDS, seed=0, opinions=1):
    marks = np.random.default_rng(seed).random((len(DATES), 20)) < np.linspace(0.005, 0.2, 20)
    marks[:, 0] = np.random.default_rng(seed + 1000).random(len(DATES)) < chances
    opinions = np.broadcast_to(opinions, len(DATES))
    return findings(sparse.csr_array(marks.astype(int)), SERIES, opinions, groups, [periods(DATES, "month")])


def test_the_interval_is_wilsons():
    share, exact = Share.of(7, 90), stats.binomtest(7, 90).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(exact, abs=1e-4)


def test_a_peak_a_step_and_a_group_are_each_told_once():
    month = DATES.astype("datetime64[M]").astype(int) % 12
    for chances, expected in [
        (np.where(month == 4, 0.2, 0.05), ("period", "in May 2024")),
        (np.where(month >= 8, 0.2, 0.05), ("since", "since September 2024")),
        (np.where(BRANDS[0] == 1, 0.15, 0.05), ("group", "b")),
    ]:
        assert [(each.kind, each.where, each.theme, each.higher) for each in found(chances)] == [
            (*expected, "theme 0", True)
        ]


def test_chance_is_seldom_a_finding():
    assert sum(bool(found(0.05, seed=seed)) for seed in range(40)) <= 1


def test_a_brands_arrival_is_no_change():
    brand = (np.arange(len(DATES)) > 1800) & (np.arange(len(DATES)) % 4 > 0)
    chances = np.where(brand, 0.3, 0.03)
    assert [each.kind for each in found(chances, groups=None)] == ["since"]
    assert [each.kind for each in found(chances, (brand.astype(int), ["old", "new"]))] == ["group"]


def test_longer_reviews_are_no_change():
    opinions = np.where((np.arange(len(DATES)) > 1800) & (np.arange(len(DATES)) % 4 > 0), 10, 1)
    assert found(0.03 * opinions) and not found(0.03 * opinions, opinions=opinions)


def test_the_grain_suits_the_span_despite_a_stray_date():
    assert best_grain(np.append(DATES, np.datetime64("1970-01-01"))) == "month"
    assert best_grain(np.repeat(DATES[:200], 10)) == "day"
    weeks = periods(np.array(["2024-01-07", "NaT", "2024-01-08"], "datetime64[D]"), "week")
    assert weeks.codes.tolist() == [0, -1, 1] and weeks.during(0) == "in the week of 1 January 2024"
