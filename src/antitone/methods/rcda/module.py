"""RCDA's antonymous sentence generator (section 3.1)."""

import numpy as np
import torch
from torch import Tensor

from antitone.methods.rcda.generator import Slots
from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.lstm import word_embedding
from antitone.networks.modules.policy import Policy
from antitone.networks.tokenizers import WordTokenizer
from antitone.text.choices import NO_OPTION


class GeneratorModule(TorchEngine):
    def __init__(self, words: list[str], limit: int, size: int | None, reverses: bool = False) -> None:
        super().__init__()
        self.shape = {"words": words, "limit": limit, "size": size, "reverses": reverses}
        count = len(WordTokenizer(words))
        self.policy = (
            Policy(word_embedding(count, size), size, size, count, both_ways=False) if size else None
        )

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        slots = Slots(np.ones((2, 4), np.int64), np.arange(3) % 2, np.arange(3), np.ones((3, 5), np.int64))
        return {"choose": slots.layout(np.arange(2))} if self.policy else {}

    def choose(self, words: Tensor, owner: Tensor, place: Tensor, options: Tensor, valid: Tensor) -> Tensor:
        assert self.policy is not None
        return self.policy.log_probs(self.states(words, owner, place), options, valid)

    def states(self, words: Tensor, owner: Tensor, place: Tensor) -> Tensor:
        assert self.policy is not None
        return self.policy.states(self.policy.embedding(words))[owner, place]

    def log_probs(self, slots: Slots, ids: np.ndarray) -> Tensor:
        """The log of Eq. 2, [slots, K]."""
        if self.policy is None:
            return torch.from_numpy(slots.options != NO_OPTION).float().log().log_softmax(1)
        return self.choose(*self.tensors(slots.layout(ids)))
