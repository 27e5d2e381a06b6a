"""Read texts of any length with an encoder that sees only a window of tokens at once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from antitone.networks.batches import by_length, padded
from antitone.networks.network import Engine
from antitone.networks.tokenizers import AnyTokenizer


class Windows:
    """Each text in the fewest windows of equal length, in batches of at most `budget` token places."""

    def __init__(
        self, tokens: Sequence[np.ndarray], tokenizer: AnyTokenizer, window: int | None, budget: int
    ) -> None:
        prefix, suffix = np.array(tokenizer.prefix, np.int32), np.array(tokenizer.suffix, np.int32)
        room = window and window - len(prefix) - len(suffix)
        self.counts = [-(-len(row) // room) if room and len(row) else 1 for row in tokens]
        rows = (
            np.concatenate([prefix, piece, suffix])
            for row, count in zip(tokens, self.counts, strict=True)
            for piece in (np.array_split(row, count) if count > 1 else [row])
        )
        # A tokenizer with no special tokens leaves an empty text with nothing to read.
        self._rows = [row if len(row) else np.array([tokenizer.padding]) for row in rows]
        self._batches = by_length(list(map(len, self._rows)), budget, tokenizer.pads)
        self._padding = tokenizer.padding
        self.order = np.argsort(np.concatenate(self._batches))  # from the batches' order to the texts'
        self.tokens = sum(map(len, tokens))

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each batch's ids and mask."""
        return map(self._padded, self._batches)

    def mean(self, engine: Engine, read: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """Of `read(ids, mask)` over each text's windows, [texts, width]."""
        found = engine.map(lambda batch: read(*self._padded(batch)), self._batches)
        return means(np.concatenate(found)[self.order], self.counts)

    def _padded(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return padded([self._rows[index] for index in batch], self._padding)


def means(values: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    """Of each run of `counts` rows. An empty run has zeros."""
    sizes, result = np.array(counts), np.zeros((len(counts), values.shape[1]), np.float32)
    filled = sizes > 0
    result[filled] = np.add.reduceat(values, (sizes.cumsum() - sizes)[filled]) / sizes[filled, None]
    return result
