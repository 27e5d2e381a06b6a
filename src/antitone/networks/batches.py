"""Group sequences of like length, so that little work goes on padding."""

from collections.abc import Sequence

import numpy as np

# A batch holds at most this many token places, which bounds memory whatever the texts' lengths.
TOKEN_BUDGET = 4096
POLICY_BUDGET = 4 * TOKEN_BUDGET  # the policy is a small LSTM, which keeps less for each token
# Below this many places a batch is too small for its padding to matter.
_SMALL_BATCH = 1024


def by_length(
    lengths: Sequence[int] | np.ndarray, budget: int = TOKEN_BUDGET, pads: bool = True
) -> list[np.ndarray]:
    """Split the indices into batches that fit `budget` once padded; a longer sequence goes alone.

    Without `pads`, the sequences of a batch have one length.
    """
    order = np.argsort(lengths, kind="stable")
    cuts, start, used = [], 0, 0
    for position, length in enumerate(np.asarray(lengths)[order].tolist()):
        places = (position - start + 1) * length
        wasteful = places > _SMALL_BATCH and used + length < 0.85 * places
        uneven = used + length < places
        if position > start and (places > budget or wasteful or (uneven and not pads)):
            cuts.append(position)
            start, used = position, 0
        used += length
    return np.split(order, cuts) if len(order) else []


def padded(rows: Sequence[np.ndarray], value: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Ids [batch, longest] and the mask of the real ones."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, value, np.int64)
    ids[mask] = np.concatenate(rows)
    return ids, mask
