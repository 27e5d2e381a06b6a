"""RCDA's two-sided reward (Eq. 6), with no rewrite scored twice."""

from typing import Any

import numpy as np
import torch

from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer


@torch.no_grad()
def score_rewrites(side: RewriteTokenizer, rows: np.ndarray, rewrites: np.ndarray) -> torch.Tensor:
    """Logits on the CPU for `rewrites` [n, longest], many of which come from the same text."""
    classifier = side.classifier
    if side.ids is None or classifier.window is not None or classifier.engine.device_name != "cpu":
        return torch.from_numpy(classifier.logits(side.tokens(rows, rewrites)))
    # With no windows to cut, the rewrites go in as one array, which keeps those of a text together.
    mask = np.arange(rewrites.shape[1]) < side.choices.lengths[rows, None]
    return torch.from_numpy(classifier.engine.run("read", side.ids[rewrites], mask)[0])


class DualReward:
    def __init__(
        self, original: RewriteTokenizer, antonymous: RewriteTokenizer, labels: np.ndarray, samples: int
    ) -> None:
        self.original, self.antonymous = original, antonymous
        self.alpha = 0.0
        self._reversed = original.classifier.classes - 1 - labels
        # A rewrite is known by a random linear hash of its forms; two differ with odds of about 2**-50.
        self._multipliers = np.random.default_rng(0).integers(
            1 << 63, size=original.choices.lengths.max() + 1
        )
        # The frozen side's rewards for each text's latest samples, which a settled policy draws again.
        self._hashes = np.zeros((len(labels), samples), np.int64)
        self._rewards = np.full((len(labels), samples), np.nan, np.float32)

    def __call__(self, rows: np.ndarray, rewrites: np.ndarray) -> np.ndarray:
        """Rewards [texts, M] for the `rewrites` [texts, M, longest] of training rows `rows`."""
        hashes = (
            rewrites @ self._multipliers[1 : rewrites.shape[2] + 1] + rows[:, None] * self._multipliers[0]
        )
        reward = np.zeros(hashes.shape, np.float32)
        if self.alpha < 1:
            same = hashes[:, :, None] == self._hashes[rows][:, None]
            known = np.take_along_axis(self._rewards[rows], same.argmax(2), axis=1)
            frozen = self._score(self.original, rows, rewrites, hashes, np.where(same.any(2), known, np.nan))
            self._hashes[rows], self._rewards[rows] = hashes, frozen
            reward += (1 - self.alpha) * frozen
        if self.alpha > 0:
            reward += self.alpha * self._score(
                self.antonymous, rows, rewrites, hashes, np.full_like(reward, np.nan)
            )
        return reward

    def raise_alpha(self, antonymous_accuracy: float, original_accuracy: float, chance: float) -> None:
        """Alpha is how far the antonymous side has come from chance to the original side's dev accuracy."""
        if antonymous_accuracy > chance:
            lead = antonymous_accuracy - chance
            self.alpha = max(self.alpha, lead / max(lead, original_accuracy - chance))

    def state_dict(self) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "hashes": torch.from_numpy(self._hashes),
            "rewards": torch.from_numpy(self._rewards),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.alpha, self._hashes, self._rewards = (
            state["alpha"],
            state["hashes"].numpy(),
            state["rewards"].numpy(),
        )

    def _score(
        self,
        side: RewriteTokenizer,
        rows: np.ndarray,
        rewrites: np.ndarray,
        hashes: np.ndarray,
        known: np.ndarray,
    ) -> np.ndarray:
        """Fill the gaps of `known` with p(reversed label | rewrite); for two classes, 1 - p(label | ...)."""
        text, draw = np.nonzero(np.isnan(known))
        if len(text):
            _, first, copies = np.unique(hashes[text, draw], return_index=True, return_inverse=True)
            probabilities = (
                score_rewrites(side, rows[text[first]], rewrites[text[first], draw[first]]).softmax(1).numpy()
            )
            known[text, draw] = probabilities[copies, self._reversed[rows[text]]]
        return known
