"""Run a frozen LSTM over many rewrites of the same texts, computing each shared prefix once."""

import numpy as np
import torch
from torch import Tensor, nn

from antitone.nn.lstm import LstmEncoder, reverse_rows


@torch.no_grad()
def encode_shared(encoder: LstmEncoder, ids: Tensor, mask: Tensor) -> Tensor:
    """What `encoder(ids, mask)` gives in eval mode, on a CPU."""
    pooled = []
    for backward, lstm in enumerate(encoder.directions):
        assert isinstance(lstm, nn.LSTM)
        rows = reverse_rows(ids, mask) if backward else ids
        pooled.append(_walk(encoder, lstm, (rows * mask).numpy(), mask.sum(1).numpy()))
    return torch.cat(pooled, 1)


def _walk(encoder: LstmEncoder, lstm: nn.LSTM, ids: np.ndarray, lengths: np.ndarray) -> Tensor:
    size = lstm.hidden_size
    # Longest first, so that the rows still running are always the leading ones; then in dictionary order.
    keys = np.column_stack([lengths.max() - lengths, ids]).astype(">u4")
    order = np.argsort(keys.view(f"S{4 * keys.shape[1]}")[:, 0])
    keys, lengths = keys[order], lengths[order]
    differs = np.ones(keys.shape, bool)
    differs[1:] = keys[1:] != keys[:-1]
    opens = np.logical_or.accumulate(differs, axis=1)[:, 1:].T.copy()  # [step, row]: the row starts a node
    nodes = opens.cumsum(1) - 1
    running = (lengths > np.arange(lengths[0] + 1)[:, None]).sum(1).tolist()

    # With frozen weights the input projection is a table, one row for each distinct word.
    words, table_rows = torch.from_numpy(ids[order].T.copy()).unique(return_inverse=True)
    input_weight, state_weight, input_bias, state_bias = lstm.parameters()
    # tanh(x) = 2 sigmoid(2x) - 1, so one contiguous sigmoid serves the gates i, f, g and o.
    doubled = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(size)
    table = ((encoder.embedding(words) @ input_weight.T).float() + input_bias + state_bias) * doubled
    state_weight_t = (state_weight * doubled[:, None]).T.contiguous()

    state = cell = torch.zeros(1, size)
    peak = state - 1
    result = torch.empty(len(ids), size)
    for step in range(lengths[0]):
        first = np.flatnonzero(opens[step, : running[step]])  # the first row of each node
        parents = torch.from_numpy(nodes[step - 1, first] if step else 0 * first)
        gates = table.index_select(0, table_rows[step, torch.from_numpy(first)])
        gates.add_(state.index_select(0, parents) @ state_weight_t).sigmoid_()
        enter, forget, update, leave = gates.chunk(4, 1)
        cell = cell.index_select(0, parents).mul_(forget).addcmul_(enter, update, value=2).sub_(enter)
        state = cell.mul(2).sigmoid_().mul_(2).sub_(1).mul_(leave)
        peak = peak.index_select(0, parents).clamp_min_(state) if encoder.pooling == "max" else state
        if running[step + 1] < running[step]:
            ended = slice(running[step + 1], running[step])
            result[torch.from_numpy(order[ended])] = peak[torch.from_numpy(nodes[step, ended])]
    return result
