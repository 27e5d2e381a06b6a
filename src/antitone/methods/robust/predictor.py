"""Dual prediction with a single classifier, which some saved models of format 1 use."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from antitone.methods.rcda.predictor import Spelling, TwoSides
from antitone.rewriting.moves import mirror


@dataclass
class MirrorPredictor(TwoSides):
    """One classifier, which has learnt from rewrites, reads both the text and its rewrite by rule."""

    kind: ClassVar[str] = "mirror"

    def other_side(self, texts: Sequence[str]) -> tuple[np.ndarray, Spelling]:
        rewrites, classifier = list(map(mirror, texts)), self.original.classifier
        before, after = map(classifier.tokenizer.encode, (texts, rewrites))
        # A rewrite with the text's own tokens, as when both words are unknown, has nothing to add. Reading it
        # would give a tie, which 16-bit and 8-bit arithmetic can miss by more than `defers` allows.
        changed = [row for row, tokens in enumerate(after) if not np.array_equal(before[row], tokens)]
        log_probs = np.full((len(texts), classifier.classes), -np.log(classifier.classes))
        log_probs[changed] = self.original.log_probs([after[row] for row in changed])[:, ::-1]
        return log_probs, rewrites.__getitem__
