"""A BERT-shaped Transformer, trained from scratch or filled with pretrained weights.

Beside the Transformers classes it saves work in four ways: only attention sees padding; one product gives
queries, keys and values; attention has no dropout, which would rule out the fused kernel on a CPU; and the
last layer computes only the first token, the one that the classifier reads. A saved model also opens without
importing Transformers.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.encoder import Encoder, exporting, masked_mean

_SHORT = 320  # tokens
_ONE_DNN = torch.backends.mkldnn.is_available() and bool(torch.cpu.get_capabilities().get("avx2"))


class Packing:
    """Moves between a padded grid [batch, longest, ...] and its real tokens alone [tokens, ...]."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask
        self._cells = mask.flatten().nonzero()[:, 0]
        self._tokens = mask.flatten().long().cumsum(0) - 1  # padding repeats the token before it
        self.firsts = self._tokens.view_as(mask)[:, 0]

    def pack(self, grid: Tensor) -> Tensor:
        flat = grid.flatten(0, 1)
        return flat if len(flat) == len(self._cells) else flat.index_select(0, self._cells)

    def unpack(self, tokens: Tensor) -> Tensor:
        flat = tokens if len(tokens) == len(self._tokens) else tokens.index_select(0, self._tokens)
        return flat.view(*self.mask.shape, -1)


def project(linear: nn.Linear, states: Tensor, gelu: bool = False) -> Tensor:
    """To predict in float32 on x86, oneDNN's product stands in for MKL's, which is half as fast on AMD."""
    plain = torch.is_grad_enabled() or torch.is_autocast_enabled("cpu") or exporting()
    if _ONE_DNN and states.is_cpu and not plain:
        after = "gelu" if gelu else "none"
        return torch.ops.mkldnn._linear_pointwise(states, linear.weight, linear.bias, after, [], "none")
    return functional.gelu(linear(states)) if gelu else linear(states)


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """In bfloat16 on a CPU, the fused kernel's backward pass is up to ten times slower on short rows."""
    slow = query.is_cpu and query.requires_grad and query.dtype == torch.bfloat16 and key.shape[2] <= _SHORT
    if slow or exporting():
        scores = query * int(query.shape[3]) ** -0.5 @ key.transpose(2, 3)
        return (scores + torch.where(mask, 0, -torch.inf).to(scores.dtype)).softmax(3) @ value
    return functional.scaled_dot_product_attention(query, key, value, mask)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, epsilon: float, dropout_rate: float) -> None:
        super().__init__()
        self.heads, self.dropout_rate = heads, dropout_rate
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_output = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, epsilon)
        self.expand = nn.Linear(width, inner)
        self.contract = nn.Linear(inner, width)
        self.output_norm = nn.LayerNorm(width, epsilon)

    def forward(self, states: Tensor, packing: Packing, first_only: bool) -> Tensor:
        """From [tokens, width] to the same, or to [batch, width] for each row's first token."""
        projected = packing.unpack(project(self.query_key_value, states)).view(
            *packing.mask.shape, 3, self.heads, -1
        )
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))  # [row, head, token, size]
        if first_only:
            states, query = states[packing.firsts], query[:, :, :1]
        attended = attend(query, key, value, packing.mask[:, None, None])
        grid = attended.transpose(1, 2).flatten(2)
        change = project(self.attention_output, grid[:, 0] if first_only else packing.pack(grid))
        states = self.attention_norm(states + dropout(change, self.dropout_rate, self.training))
        change = project(self.contract, project(self.expand, states, gelu=True))
        return self.output_norm(states + dropout(change, self.dropout_rate, self.training))


class TransformerEncoder(Encoder):
    kind = "transformer"

    def __init__(
        self,
        words: int,
        width: int,
        layers: int,
        heads: int,
        inner: int,
        window: int,
        epsilon: float,
        dropout_rate: float,
    ) -> None:
        super().__init__()
        self.arguments = {
            "words": words,
            "width": width,
            "layers": layers,
            "heads": heads,
            "inner": inner,
            "window": window,
            "epsilon": epsilon,
            "dropout_rate": dropout_rate,
        }
        self.width, self.window, self.dropout_rate = width, window, dropout_rate
        self.embedding = nn.Embedding.from_pretrained(torch.empty(words, width), freeze=False)
        self.positions = nn.Parameter(torch.empty(window, width))
        self.embedding_norm = nn.LayerNorm(width, epsilon)
        self.layers = nn.ModuleList(Layer(width, heads, inner, epsilon, dropout_rate) for _ in range(layers))

    def randomise(self) -> None:
        """BERT's initialisation, for training from scratch."""
        for name, parameter in self.named_parameters():
            if parameter.dim() == 2:
                nn.init.normal_(parameter, std=0.02)
            elif name.endswith("bias"):
                nn.init.zeros_(parameter)
        # Small beside the positions, so that what a rare word learns outweighs what it started with.
        nn.init.normal_(self.embedding.weight, std=0.002)

    def keep_layers(self, count: int) -> None:
        """The lowest."""
        self.layers = nn.ModuleList(list(self.layers)[:count])
        self.arguments["layers"] = len(self.layers)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self._states(ids, Packing(mask), first_only=True)

    def mean_state(self, ids: Tensor, mask: Tensor) -> Tensor:
        return masked_mean(self.token_states(ids, mask), mask)

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        """[batch, tokens, width]"""
        packing = Packing(mask)
        return packing.unpack(self._states(ids, packing, first_only=False))

    def _states(self, ids: Tensor, packing: Packing, first_only: bool) -> Tensor:
        states = self.embedding_norm(packing.pack(self.embedding(ids) + self.positions[: ids.shape[1]]))
        states = dropout(states, self.dropout_rate, self.training)
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, packing, first_only and number == len(self.layers))
        return states
