"""`robust`'s generator: a policy that keeps or reverses each sentiment site of a sentence, and its reward.

It has RCDA's frame, one choice for each slot from a short list, and RCDA's update. Its slots are the sites of
`antitone.rewriting.moves`, and its reward is the checker's verdict, less the edits, plus their fluency.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from antitone.methods.robust.usage import Usage
from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.moves import KINDS, MOST_MOVES, Move, Site, find_sites
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.words import Word, split_words, word_keys
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, sample, update_policy
from antitone.training.run import Run

# What the policy sees of a move, and the weight that each starts with.
_FEATURES = {
    "fluency": 0.5,  # against the site's most fluent move
    "best fluency": 0.0,
    "sure": 5.0,
    "rank": -0.5,
    "old word's lean": 0.5,
    "new word's lean": 0.5,
    "sentence's lean": 0.5,
    **dict.fromkeys(KINDS, -2.5),
}
_EDIT_COST, _FLUENCY_GAIN = 0.05, 0.01  # for each move and each nat, where reversing the sentence earns 1
_SAMPLES, _BATCH, _RATE = 4, 32, 0.02
_BIASES = 1 << 14


@dataclass
class Draft:
    """A sentence whose sentiment on `side` is to go."""

    text: str
    side: int
    sites: list[Site]
    features: np.ndarray  # [sites, moves, features]
    words: np.ndarray  # [sites, moves, the old word and the new] hashed; 0 where there is no such move

    def edits(self, picks: Sequence[int]) -> list[Edit]:
        """Pick 0 keeps a site, and pick k makes its kth move."""
        chosen = zip(self.sites, picks, strict=True)
        return merge_edits(site.moves[pick - 1].edits for site, pick in chosen if pick)


def draft(text: str, side: int, lean: float, usage: Usage) -> Draft:
    """`lean` is the checker's probability that the sentence is on that side."""
    words = split_words(text)
    sites = [site for site in find_sites(text, words) if site.side == side]
    features = np.zeros((len(sites), MOST_MOVES, len(_FEATURES)), np.float32)
    hashes = np.zeros((len(sites), MOST_MOVES, 2), np.int64)
    for row, site in enumerate(sites):
        old, fluencies = (
            words[site.words.start].key,
            [_fluency(text, words, move, usage) for move in site.moves],
        )
        for rank, move in enumerate(site.moves):
            features[row, rank] = [
                fluencies[rank] - max(fluencies),
                max(fluencies) / 4,
                site.sure,
                rank,
                side * usage.lean(old),
                -side * usage.lean(move.new) if move.kind == "swap" else 0,
                2 * lean - 1,
                *(move.kind == kind for kind in KINDS),
            ]
            hashes[row, rank] = [1 + crc32(name.encode()) % _BIASES for name in (f"{old}>", f">{move.new}")]
    return Draft(text, side, sites, features, hashes)


def _fluency(text: str, words: Sequence[Word], move: Move, usage: Usage) -> float:
    """What the move does to the log-probability of its stretch of the sentence, within bounds."""
    first, last = min(move.edits).start, max(move.edits).end
    start = max((word.start for word in words if word.end <= first), default=0)
    end = min((word.end for word in words if word.start >= last), default=len(text))
    before = text[start:end]
    after = apply_edits(before, [edit.shifted(-start) for edit in move.edits])
    opening = [""] if start == first else []
    gain = usage.fluency(opening + word_keys(after)) - usage.fluency(opening + word_keys(before))
    return min(max(gain, -8.0), 2.0)


class Editor(nn.Module):
    """Log-linear in a move's features, with a learnt bias for each word that goes and each that comes."""

    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.tensor(list(_FEATURES.values())))
        self.biases = nn.Parameter(torch.zeros(1 + _BIASES))

    def forward(self, drafts: Sequence[Draft]) -> Tensor:
        """Log-probabilities [sites, keep and each move]."""
        words = torch.from_numpy(np.concatenate([each.words for each in drafts]))
        logits = _features(drafts) @ self.weights + self.biases[words].sum(2)
        return nn.functional.pad(logits.masked_fill(words[..., 0] == 0, -torch.inf), (1, 0)).log_softmax(1)

    @torch.no_grad()
    def write(self, drafts: Sequence[Draft]) -> list[list[Edit]]:
        """Changes a site where that is likelier than not. The move is drawn, for variety."""
        log_probs = self(drafts)
        picks = (sample(log_probs[:, 1:].log_softmax(1), 1)[:, 0] + 1) * (log_probs[:, 0].exp() < 0.5)
        parts = picks.split([len(each.sites) for each in drafts])
        return [each.edits(part.tolist()) for each, part in zip(drafts, parts, strict=True)]


def _features(drafts: Sequence[Draft]) -> Tensor:
    return torch.from_numpy(np.concatenate([each.features for each in drafts]))


def reward_editor(editor: Editor, drafts: Sequence[Draft], checker: CachedModel, run: Run) -> None:
    """One epoch over `drafts`, which all have sites."""
    if not drafts:
        return
    optimiser = Optimiser(editor, _RATE)

    def step(rows: np.ndarray) -> loop.Figures:
        batch = [drafts[row] for row in rows]
        sizes = [len(each.sites) for each in batch]
        log_probs, owner = editor(batch), torch.arange(len(batch)).repeat_interleave(torch.tensor(sizes))
        picks = sample(log_probs, _SAMPLES)
        texts = [
            apply_edits(each.text, each.edits(sampled))
            for each, part in zip(batch, picks.split(sizes), strict=True)
            for sampled in part.T.tolist()
        ]
        targets = np.repeat([-each.side for each in batch], _SAMPLES)
        reversed_ = torch.from_numpy(checker.on_side(texts, targets)).float().view(-1, _SAMPLES)
        worth = nn.functional.pad(_FLUENCY_GAIN * _features(batch)[..., 0] - _EDIT_COST, (1, 0))
        rewards = reversed_.index_add(0, owner, worth.gather(1, picks))
        rollout = Rollout(Forecast(log_probs), picks, owner, rewards)
        return update_policy(optimiser, [rollout], len(batch), Algorithm()) | {
            "flip_rate": float(reversed_.mean())
        }

    batches = Batches(np.zeros(len(drafts)), _BATCH)
    loop.train(loop.Phase("generator", 1, batches, [optimiser], step), run)
