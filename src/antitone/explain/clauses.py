"""Cut a text into clauses. Further afield, other praise or blame masks what one word does."""

from collections.abc import Sequence

_SHORTEST = 4
_ENDS = frozenset(".!?,;:")


def clauses(keys: Sequence[str], longest: int) -> list[range]:
    """Consecutive runs of at most `longest` words, which end at punctuation where they can."""
    found: list[range] = []
    start = 0
    for end, key in enumerate(keys, 1):
        if (key in _ENDS and end - start >= _SHORTEST) or end == len(keys):
            parts = -(-(end - start) // longest)
            cuts = [start + (end - start) * part // parts for part in range(parts + 1)]
            found += map(range, cuts, cuts[1:])
            start = end
    return found
