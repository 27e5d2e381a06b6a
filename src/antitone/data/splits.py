"""A stratified dev split that keeps related rows on one side."""

from collections import Counter

import numpy as np

from antitone.data.examples import Examples, members
from antitone.errors import InputError


def split(examples: Examples, dev_share: float, seed: int) -> tuple[Examples, Examples]:
    """Train and dev rows, each in their original order. Every class keeps a row in train."""
    if not 0 < dev_share < 1:
        raise InputError(f"The dev share is {dev_share}. Choose a number between 0 and 1, such as 0.1.")
    families = members(examples.families())
    families = [families[index] for index in np.random.default_rng(seed).permutation(len(families))]
    labels = examples.labels.tolist()
    held_out = _hold_out([Counter(labels[row] for row in family) for family in families], dev_share)
    if not held_out:
        raise InputError(
            f"None of the {len(examples)} rows can be held out as dev data: each class needs a row to train "
            "on, and duplicates and pairs stay together. Add different examples, or give a file with --dev."
        )
    in_dev = np.zeros(len(examples), dtype=bool)
    in_dev[[row for index in held_out for row in families[index]]] = True
    return examples.take(np.flatnonzero(~in_dev)), examples.take(np.flatnonzero(in_dev))


def _hold_out(families: list[Counter[int]], dev_share: float) -> set[int]:
    """Choose dev families, given each one's count of rows per class, in random order."""
    in_train = Counter(label for family in families for label in family.elements())
    sizes = dict(in_train)
    wanted = {label: max(1, round(dev_share * size)) for label, size in sizes.items()}
    chosen: set[int] = set()

    def can_spare(index: int) -> bool:
        return index not in chosen and all(in_train[label] > n for label, n in families[index].items())

    def gain(index: int) -> int:
        """How much nearer to its wanted counts this family brings dev."""
        return sum(abs(wanted[label]) - abs(wanted[label] - n) for label, n in families[index].items())

    def priority(index: int) -> tuple[int, int]:
        new_classes = sum(in_train[label] == sizes[label] for label in families[index])
        return min(gain(index), 0), new_classes

    def choose(index: int) -> None:
        chosen.add(index)
        for label, n in families[index].items():
            in_train[label] -= n
            wanted[label] -= n

    # First one family for each class, starting with the class that has the fewest to choose from.
    for label, _ in reversed(Counter(label for family in families for label in family).most_common()):
        if in_train[label] == sizes[label]:
            options = [index for index, family in enumerate(families) if label in family and can_spare(index)]
            if options:
                choose(max(options, key=priority))
    for index in range(len(families)):
        if gain(index) > 0 and can_spare(index):
            choose(index)
    return chosen
