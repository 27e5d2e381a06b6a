"""Read texts of any length with an encoder that sees only a window of tokens at once."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from antitone.nn.batches import by_length, pad
from antitone.nn.tokenizers import SubwordTokenizer, WordTokenizer


def read_in_windows(
    read: Callable[[Tensor, Tensor], Tensor],
    tokens: Sequence[np.ndarray],
    tokenizer: WordTokenizer | SubwordTokenizer,
    window: int | None,
    budget: int,
    device: torch.device,
) -> Tensor:
    """The mean of `read(ids, mask)` over each text's windows, [texts, width], in batches within `budget`."""
    windows, counts = _cut(tokens, tokenizer, window)
    batches = by_length([len(row) for row in windows], budget)
    # Recomputing in the backward pass keeps a book-length text within the memory of one batch.
    recompute = torch.is_grad_enabled() and counts.max() > 1 and sum(map(len, tokens)) > budget
    parts = []
    for batch in batches:
        ids, mask = pad([windows[index] for index in batch], device, tokenizer.padding)
        parts.append(checkpoint(read, ids, mask, use_reentrant=False) if recompute else read(ids, mask))
    features = torch.cat(parts)[torch.from_numpy(np.argsort(np.concatenate(batches)))]
    if len(windows) == len(tokens):
        return features
    return torch.stack([part.mean(0) for part in features.split(counts.tolist())])


def window_batches(
    tokens: Sequence[np.ndarray],
    tokenizer: WordTokenizer | SubwordTokenizer,
    window: int | None,
    budget: int,
    device: torch.device,
) -> Iterator[tuple[Tensor, Tensor]]:
    """The ids and masks of the texts' windows, for work that need not know whose each is."""
    windows, _ = _cut(tokens, tokenizer, window)
    for batch in by_length([len(row) for row in windows], budget):
        yield pad([windows[index] for index in batch], device, tokenizer.padding)


def _cut(
    tokens: Sequence[np.ndarray], tokenizer: WordTokenizer | SubwordTokenizer, window: int | None
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each text in the fewest windows of equal length, and how many it took."""
    prefix, suffix = np.array(tokenizer.prefix, np.int32), np.array(tokenizer.suffix, np.int32)
    room = window and window - len(prefix) - len(suffix)
    counts = [-(-len(row) // room) if room and len(row) else 1 for row in tokens]
    windows = [
        np.concatenate([prefix, piece, suffix])
        for row, count in zip(tokens, counts, strict=True)
        for piece in (np.array_split(row, count) if count > 1 else [row])
    ]
    # A tokenizer with no special tokens leaves an empty text with nothing to read.
    return [row if len(row) else np.array([tokenizer.padding]) for row in windows], np.array(counts)
