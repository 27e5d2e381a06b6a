"""Find what a classifier means by labels such as LABEL_0, whose numbers say nothing of sentiment."""

import re
import warnings
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from antitone.networks.classifier import Classifier

_FRAMES = (
    ("This is {}.", "terrible", "excellent"),
    ("The service was {}.", "awful", "wonderful"),
    ("It is a very {} product.", "bad", "good"),
    ("I {} it.", "hate", "love"),
    ("The food is {}!", "horrible", "great"),
    ("This is the {} film that I have seen.", "worst", "best"),
    ("The results were {}.", "very poor", "very good"),
    ("What a {} day.", "bad", "great"),
)
_ENOUGH = 13  # of the 16 sentences, which guessing reaches once in a hundred times


def placeholder_order(name: str, labels: Sequence[str], classifier: Classifier) -> list[str] | None:
    """The `labels` of the classifier's logits, most negative first. None if they are not placeholders."""
    if not all(re.fullmatch(r"(?i)(label_)?\d+", label) for label in labels):
        return None
    texts = [frame.format(word) for frame, *words in _FRAMES for word in words]
    answers = [labels[best] for best in classifier.logits(classifier.tokenizer.encode(texts)).argmax(1)]

    def right(order: Sequence[str]) -> int:
        sides = np.sign([2 * order.index(answer) - (len(order) - 1) for answer in answers])
        return int((sides == [-1, 1] * len(_FRAMES)).sum())

    counted = sorted(labels, key=lambda label: int(label.rpartition("_")[2]))
    # Two ends fix the order of three labels. A longer scale is taken to count up or down.
    orders = map(list, permutations(counted)) if len(counted) == 3 else [counted, counted[::-1]]
    order = max(orders, key=right)
    if right(order) < _ENOUGH:
        order, finding = counted, "Plain English sentences did not show their order, so they are taken to run"
    elif order != counted:
        finding = "On plain English sentences they run"
    else:
        return order
    warnings.warn(
        f"The labels of {name} are only numbers. {finding} {', '.join(order)} from negative to positive. "
        "To set the order, use --labels (in Python, labels=[...]).",
        stacklevel=5,
    )
    return order
