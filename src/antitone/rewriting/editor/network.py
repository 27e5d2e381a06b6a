"""The editor's network: T5, a list of the tokens that it may write, and two marks for each token read."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from antitone.networks.modules.engine import pad
from antitone.networks.modules.t5 import T5, Memory

START, END = 0, 1  # T5's tokens
STALE, ODD = 0, 1  # the marks: a token that is still on the old side, and one that does not fit its sentence


class Reading(NamedTuple):
    ids: Tensor  # [inputs, tokens]
    mask: Tensor
    states: Tensor
    marks: Tensor  # [inputs, tokens, 2] as logits


class Choices(NamedTuple):
    """An output may hold the listed tokens and those of its own input."""

    ids: Tensor  # [choices], sorted
    vectors: Tensor  # [choices, width]
    barred: Tensor  # [inputs, choices]

    def log_probs(self, states: Tensor, owners: Tensor) -> Tensor:
        """[rows, choices], for rows that continue those inputs."""
        return (states @ self.vectors.T).float().masked_fill(self.barred[owners], -math.inf).log_softmax(1)


class EditorNetwork(nn.Module):
    writable: Tensor

    def __init__(self, t5: T5, writable: Tensor) -> None:
        super().__init__()
        self.t5, self.marker = t5, nn.Linear(t5.embedding.shape[1], 2)
        self.register_buffer("writable", writable.long())

    def read(self, inputs: Sequence[np.ndarray]) -> Reading:
        ids, mask = pad(inputs, self.writable.device)
        states = self.t5.encode(ids, mask)
        return Reading(ids, mask, states, self.marker(states).float())

    def prepare(self, reading: Reading) -> tuple[Memory, Choices]:
        ids = torch.cat([self.writable, reading.ids.flatten()]).unique()
        barred = torch.isin(ids, self.writable, invert=True).repeat(len(reading.ids), 1)
        barred.scatter_(1, torch.searchsorted(ids, reading.ids.masked_fill(~reading.mask, END)), False)
        return self.t5.remember(reading.states, reading.mask), Choices(ids, self.t5.unembedding[ids], barred)

    def score(self, reading: Reading, outputs: Sequence[Sequence[np.ndarray]]) -> Tensor:
        """The log-probability of each of each input's outputs, in that order."""
        memory, choices = self.prepare(reading)
        each, device = max(map(len, outputs)), self.writable.device
        places = [number * each + rank for number, own in enumerate(outputs) for rank in range(len(own))]
        seats = torch.tensor(places, device=device)
        ids, mask = pad([output for own in outputs for output in own], device)
        before = nn.functional.pad(ids[:, :-1], (1, 0), value=START)
        states, rows = self.t5.decode(before, memory, seats, each)[0], mask.nonzero()[:, 0]
        log_probs = choices.log_probs(states[mask], seats[rows] // each)
        picked = log_probs.gather(1, torch.searchsorted(choices.ids, ids[mask])[:, None])[:, 0]
        return picked.new_zeros(len(ids)).index_add(0, rows, picked)
