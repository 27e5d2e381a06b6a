"""Sort dated reviews into days, weeks, months, quarters or years."""

from dataclasses import dataclass

import numpy as np

_GRAINS = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.2}  # in days
_MOST_PERIODS = 36
_LEAST_MEAN_SIZE = 60  # reviews in a period, below which a chart shows little but noise


@dataclass(frozen=True)
class Periods:
    grain: str
    codes: np.ndarray  # each row's place in `starts`, or -1
    starts: np.ndarray  # the first days of the periods that have reviews

    def name(self, place: int) -> str:
        day = self.starts[place].item()
        if self.grain in ("day", "week"):
            return f"{day.day} {day:%B %Y}"
        quarter = f"Q{(day.month + 2) // 3} {day.year}"
        return {"month": f"{day:%B %Y}", "quarter": quarter, "year": str(day.year)}[self.grain]

    def during(self, place: int) -> str:
        return {"day": "on", "week": "in the week of"}.get(self.grain, "in") + f" {self.name(place)}"


def periods(dates: np.ndarray, grain: str) -> Periods:
    known = ~np.isnat(dates)
    days = dates[known]
    if grain == "week":
        days = days - (days.astype(np.int64) + 3) % 7  # Mondays
    elif grain != "day":
        months = days.astype("datetime64[M]")
        days = months - months.astype(np.int64) % {"month": 1, "quarter": 3, "year": 12}[grain]
    starts, places = np.unique(days.astype("datetime64[D]"), return_inverse=True)
    codes = np.full(len(dates), -1)
    codes[known] = places
    return Periods(grain, codes, starts)


def best_grain(dates: np.ndarray) -> str:
    """The finest that leaves few and full periods. A stray date in 1970 does not count."""
    days = dates[~np.isnat(dates)].astype(np.int64)
    span = np.ptp(np.quantile(days, [0.01, 0.99])) + 1 if len(days) else 0
    most = np.clip(len(days) / _LEAST_MEAN_SIZE, 8, _MOST_PERIODS)
    return next((grain for grain, length in _GRAINS.items() if span / length <= most), "year")
