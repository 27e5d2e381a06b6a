"""Whether one method beats another by more than the luck of the test texts and of the seeds."""

from collections.abc import Sequence

import numpy as np
from scipy import stats


def paired_p_value(differences: np.ndarray, families: Sequence[int]) -> float:
    """Two-sided, for differences in correctness [seeds, texts]. The texts of a family count as one draw.

    The mean's variance is that over texts plus that over seeds, with Satterthwaite's degrees of freedom.
    """
    mean, (seeds, texts) = differences.mean(), differences.shape
    totals = np.bincount(np.unique(families, return_inverse=True)[1], differences.mean(0) - mean)
    parts = [(np.square(totals).sum() / texts**2 * len(totals) / max(1, len(totals) - 1), len(totals) - 1)]
    if seeds > 1:
        parts.append((differences.mean(1).var(ddof=1) / seeds, seeds - 1))
    variance = sum(part for part, _ in parts)
    if variance < 1e-20:  # every text tells the same story, so only their number counts
        return min(1.0, 2 * 0.5 ** len(totals)) if mean else 1.0
    freedom = variance**2 / sum(part**2 / max(1, count) for part, count in parts)
    return float(2 * stats.t.sf(abs(mean) / np.sqrt(variance), freedom))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for their number (Holm 1979)."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)].tolist()
