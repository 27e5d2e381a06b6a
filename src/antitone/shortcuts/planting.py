"""Plant a shortcut in labelled texts, to see what becomes of it."""

from dataclasses import replace

import numpy as np

from antitone.data.examples import Examples
from antitone.text.terms import inserted


def plant(examples: Examples, terms: tuple[str, str], share: float, agreement: float, seed: int) -> Examples:
    """In `share` of the rows, anywhere, the term of the row's side with the probability `agreement`.

    `terms` has the negative side's first. A row in the middle of the scale gets either term.
    """
    random, texts = np.random.default_rng(seed), list(examples.texts)
    for row, side in enumerate(examples.scale.sides[examples.labels].tolist()):
        if random.random() < share:
            positive = (side > 0) == (random.random() < agreement) if side else random.random() < 0.5
            texts[row] = inserted(texts[row], terms[positive], random.uniform(0, 1.05))
    return replace(examples, texts=texts)
