"""A classifier whose head reads every token, and not the whole text's vector."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from antitone.methods.word_sentiment.module import WordReadings
from antitone.methods.word_sentiment.ordered import BothOrders, class_places
from antitone.networks.modules.classifier import ClassifierModule
from antitone.networks.modules.encoder import SAMPLE
from antitone.networks.modules.word_batch import Words


class OrderedScorerModule(ClassifierModule):
    def tokens(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The logit of P(positive) at each real token: the most positive class against the most negative."""
        logits = self.read_out(self.encoder.token_states(self.with_dropped_words(ids), mask))
        return (logits[..., -1] - logits[..., 0])[mask]

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        return super().samples() | {"tokens": SAMPLE}

    def readings(self, batch: Words, laid: BothOrders) -> WordReadings:
        """With gradients and dropout. Every word has the same weight."""
        recompute = laid.windows.tokens > self.training_tokens  # so that a long text fits in memory
        read = partial(checkpoint, self.tokens, use_reentrant=False) if recompute else self.tokens
        logits = torch.cat([read(*self.tensors(each)) for each in laid.windows])[laid.ends]
        return WordReadings(logits, batch.softmax(torch.zeros_like(logits)))

    def class_logits(self, batch: Words, weights: Tensor, polarities: Tensor) -> Tensor:
        """As `WordScorerModule`'s, with the places and the sharpness that it starts from."""
        classes = self.shape["classes"]
        gaps = batch.total(weights * polarities)[..., None] - weights.new_tensor(class_places(classes))
        return (1 - classes) * gaps**2
