"""Beam search that drops unlikely beams. Most of a rewrite is copied, and there one beam is enough."""

import math
from typing import NamedTuple

import torch

from antitone.rewriting.editor.network import END, STALE, START, EditorNetwork, Reading

_GROWTH = 12  # tokens by which an output may be longer than its input
_SHRINKAGE = 5  # and shorter than its input's unmarked tokens, which include the prefix and the end


class Output(NamedTuple):
    log_prob: float
    ids: list[int]


def likeliest(network: EditorNetwork, reading: Reading, width: int, margin: float) -> list[list[Output]]:
    """For each input, up to `width` outputs, best first and at most `margin` nats apart."""
    memory, choices = network.prepare(reading)
    count, device = len(reading.ids), reading.ids.device
    longest = reading.mask.sum(1) + _GROWTH
    # A short output is likelier than a long one, so without this the search would drop whole clauses.
    shortest = (reading.mask & (reading.marks[:, :, STALE] < -1.5)).sum(1) - _SHRINKAGE
    found: list[list[Output]] = [[] for _ in range(count)]
    best_found = torch.full((count, 1), -math.inf, device=device)
    seats, scores = torch.arange(count, device=device) * width, torch.zeros(count, device=device)
    ids, past = torch.full((count, 1), START, device=device), None
    end = int(torch.searchsorted(choices.ids, END))
    while len(seats):
        states, past = network.t5.decode(ids[:, -1:], memory, seats, width, past)
        log_probs = choices.log_probs(states[:, 0], seats // width)
        log_probs[shortest[seats // width] >= ids.shape[1], end] = -math.inf
        gains, tokens = log_probs.topk(width)  # [rows, width]
        grid = gains.new_full((count * width, width), -math.inf).index_copy(0, seats, scores[:, None] + gains)
        best, places = grid.view(count, -1).topk(width)  # [inputs, width]
        kept = (best > best[:, :1].maximum(best_found) - margin) & (longest >= ids.shape[1])[:, None]
        owners, ranks = kept.nonzero().T
        parents = torch.searchsorted(seats, owners * width + places[kept] // width)
        new = choices.ids[tokens[parents, places[kept] % width]]
        ids, scores, going = torch.cat([ids[parents], new[:, None]], 1), best[kept], new != END
        for owner, score, row in zip(*(each[~going].tolist() for each in (owners, scores, ids)), strict=True):
            found[owner].append(Output(score, row[1:]))
            best_found[owner] = max(found[owner]).log_prob
        seats, scores, ids = (owners * width + ranks)[going], scores[going], ids[going]
        past = [layer.index_select(1, parents[going]) for layer in past]
    ranked = (sorted(outputs, reverse=True)[:width] for outputs in found)
    return [[each for each in outputs if each.log_prob > outputs[0].log_prob - margin] for outputs in ranked]
