"""The order in which an epoch meets the training texts."""

from dataclasses import dataclass

import numpy as np

_POOL = 100  # batches that are sorted by length together


@dataclass(frozen=True)
class Batches:
    """Shuffled batches of texts of like length. A small data set repeats until it has `minimum` of them."""

    lengths: np.ndarray
    size: int
    minimum: int = 0

    def __len__(self) -> int:
        one_pass = -(-len(self.lengths) // self.size)
        return one_pass * max(1, -(-self.minimum // one_pass))

    def draw(self, random: np.random.Generator) -> list[np.ndarray]:
        batches: list[np.ndarray] = []
        while len(batches) < len(self):
            order, one_pass = random.permutation(len(self.lengths)), []
            for start in range(0, len(order), _POOL * self.size):
                pool = order[start : start + _POOL * self.size]
                pool = pool[np.argsort(self.lengths[pool], kind="stable")]
                one_pass += np.array_split(pool, -(-len(pool) // self.size))
            batches += [one_pass[index] for index in random.permutation(len(one_pass))]
        return batches
