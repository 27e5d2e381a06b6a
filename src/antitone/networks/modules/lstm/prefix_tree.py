"""Run a frozen LSTM on a CPU with its input projection as a table, computing each shared prefix once.

The M rewrites of a text share much of their beginnings; unrelated texts gain from the table alone.
"""

import numpy as np
import torch
from torch import Tensor, nn


def pooled_states(
    embedding: nn.Embedding, lstm: nn.LSTM, padded: Tensor, mask: Tensor, pooling: str
) -> Tensor:
    """The maximum or the last of each row's states, [rows, size]. It gives no gradients."""
    ids, lengths = (padded * mask).numpy(), mask.sum(1).numpy()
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
    table = ((embedding(words) @ input_weight.T).float() + input_bias + state_bias) * doubled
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
        peak = peak.index_select(0, parents).clamp_min_(state) if pooling == "max" else state
        if running[step + 1] < running[step]:
            ended = slice(running[step + 1], running[step])
            result[torch.from_numpy(order[ended])] = peak[torch.from_numpy(nodes[step, ended])]
    return result
