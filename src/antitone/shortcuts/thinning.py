"""Make shortcut terms say nothing about the label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from antitone.data.examples import Examples
from antitone.text.terms import Terms, without
from antitone.text.words import split_words, word_keys


def thin(examples: Examples, terms: Sequence[str], random: np.random.Generator) -> Examples:
    """Take each term out of random texts until it is as rare in every class as in its rarest.

    What is left of it stands in its natural places, so neither its presence nor its position is a cue. A word
    of sentiment that was taken for a shortcut is only seen less often, and never taught to be neutral.
    """
    matcher, sizes = Terms(terms), np.bincount(examples.labels)
    holders: list[dict[int, list[range]]] = [defaultdict(list) for _ in terms]
    for row, text in enumerate(examples.texts if terms else ()):
        for number, span in matcher.find(word_keys(text)):
            holders[number][row].append(span)
    doomed: dict[int, list[range]] = defaultdict(list)
    for spans in holders:
        rows = random.permutation(np.fromiter(spans, np.int64))
        labels = examples.labels[rows]
        rarest = (np.bincount(labels, minlength=len(sizes))[sizes > 0] / sizes[sizes > 0]).min()
        for label, size in enumerate(sizes.tolist()):
            for row in rows[labels == label][round(rarest * size) :].tolist():
                doomed[row] += spans[row]
    texts = list(examples.texts)
    for row, gone in doomed.items():
        texts[row] = without(texts[row], split_words(texts[row]), gone)
    return replace(examples, texts=texts)
