"""Dual prediction with a single classifier."""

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
        rewrites = list(map(mirror, texts))
        log_probs = self.original.decide(rewrites).log_probs[:, ::-1].copy()
        log_probs[[old == new for old, new in zip(texts, rewrites, strict=True)]] = -np.log(
            log_probs.shape[1]
        )
        return log_probs, rewrites.__getitem__
