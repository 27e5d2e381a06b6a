"""T5 version 1.1 (Raffel et al. 2020), in which several outputs of one input share the encoder's work."""

import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from antitone.networks.hub import Pinned

_BUCKETS, _FARTHEST, _EPSILON = 32, 128, 1e-6


class Memory(NamedTuple):
    """What the decoder reads of the inputs."""

    layers: list[Tensor]  # [keys and values, inputs, heads, tokens, head width]
    mask: Tensor  # [inputs, 1, 1, tokens]


class Norm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))

    def forward(self, states: Tensor) -> Tensor:
        return functional.rms_norm(states, self.weight.shape, self.weight, _EPSILON)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int, decodes: bool) -> None:
        super().__init__()
        self.heads = heads
        self.attention_norm, self.feed_norm = Norm(width), Norm(width)
        self.attention, self.attention_output = _linear(width, 3 * width), _linear(width, width)
        self.expand, self.contract = _linear(width, 2 * inner), _linear(inner, width)
        if decodes:
            self.cross_norm, self.cross_query = Norm(width), _linear(width, width)
            self.cross_memory, self.cross_output = _linear(width, 2 * width), _linear(width, width)

    def attend(self, states: Tensor, bias: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Also returns the keys and values so far, [2, rows, heads, tokens, head width]."""
        query, seen = self.split(self.attention(self.attention_norm(states)), 3).split([1, 2])
        seen = seen if past is None else torch.cat([past, seen], 3)
        return states + self.attention_output(_attention(query[0], seen, bias)), seen

    def recall(self, states: Tensor, memory: Tensor, mask: Tensor, seats: Tensor, each: int) -> Tensor:
        query = self.cross_query(self.cross_norm(states))
        seated = query.new_zeros(len(mask) * each, *query.shape[1:]).index_copy(0, seats, query)
        found = _attention(self.split(seated.view(len(mask), -1, query.shape[2]), 1)[0], memory, mask)
        return states + self.cross_output(found.reshape(seated.shape)[seats])

    def feed(self, states: Tensor) -> Tensor:
        gate, values = self.expand(self.feed_norm(states)).chunk(2, -1)
        return states + self.contract(functional.gelu(gate, approximate="tanh") * values)

    def split(self, states: Tensor, roles: int) -> Tensor:
        """[roles, rows, heads, tokens, head width]"""
        return states.unflatten(2, (roles, self.heads, -1)).permute(2, 0, 3, 1, 4)


class T5(nn.Module):
    def __init__(self, vocabulary: int, width: int, heads: int, inner: int, layers: int) -> None:
        super().__init__()
        self.embedding, self.unembedding = (nn.Parameter(torch.empty(vocabulary, width)) for _ in range(2))
        self.encoder_offsets, self.decoder_offsets = (
            nn.Parameter(torch.empty(_BUCKETS, heads)) for _ in range(2)
        )
        self.encoder = nn.ModuleList(Layer(width, heads, inner, False) for _ in range(layers))
        self.decoder = nn.ModuleList(Layer(width, heads, inner, True) for _ in range(layers))
        self.encoder_norm, self.decoder_norm = Norm(width), Norm(width)

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(ids.shape[1], device=ids.device)
        offsets = places - places[:, None]
        buckets = _bucket(offsets.abs(), _BUCKETS // 2) + (offsets > 0) * (_BUCKETS // 2)
        bias = self.encoder_offsets[buckets].permute(2, 0, 1).masked_fill(~mask[:, None, None], -math.inf)
        states = self.embedding[ids]
        layers: Any = self.encoder
        for layer in layers:
            states = layer.feed(layer.attend(states, bias)[0])
        return self.encoder_norm(states)

    def remember(self, encoded: Tensor, mask: Tensor) -> Memory:
        layers: Any = self.decoder
        return Memory([each.split(each.cross_memory(encoded), 2) for each in layers], mask[:, None, None])

    def decode(
        self, ids: Tensor, memory: Memory, seats: Tensor, each: int, past: list[Tensor] | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """The states after `ids` [rows, tokens], and the `past` of the next step.

        Every input has `each` seats for its outputs. A row in seat s continues input s // each.
        """
        done = past[0].shape[3] if past else 0
        places = torch.arange(done + ids.shape[1], device=ids.device)
        behind = places[done:, None] - places
        bias = self.decoder_offsets[_bucket(behind.clamp(min=0), _BUCKETS)].permute(2, 0, 1)
        bias = bias.masked_fill(behind < 0, -math.inf)[None]
        states, present = self.embedding[ids], []
        layers: Any = self.decoder
        for number, layer in enumerate(layers):
            states, seen = layer.attend(states, bias, past[number] if past else None)
            states = layer.feed(layer.recall(states, memory.layers[number], memory.mask, seats, each))
            present.append(seen)
        return self.decoder_norm(states), present


def open_t5(model: Pinned) -> T5:
    config = json.loads(model.file("config.json").read_bytes())
    return from_transformers(config, load_file(model.file("model.safetensors")))


def from_transformers(config: Mapping[str, Any], source: Mapping[str, Tensor]) -> T5:
    """The network takes over the tensors of `source`."""
    weights = {"embedding": source["shared.weight"], "unembedding": source["lm_head.weight"]}
    for stack in ("encoder", "decoder"):
        offsets = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        weights[f"{stack}_offsets"] = source[offsets]
        weights[f"{stack}_norm.weight"] = source[f"{stack}.final_layer_norm.weight"]
        for number in range(config["num_layers"]):
            for ours, theirs in _layer_names(stack == "decoder").items():
                parts = [source[f"{stack}.block.{number}.layer.{name}.weight"] for name in theirs]
                weights[f"{stack}.{number}.{ours}.weight"] = torch.cat(parts) if parts[1:] else parts[0]
    with torch.device("meta"):
        network = T5(*(config[key] for key in ("vocab_size", "d_model", "num_heads", "d_ff", "num_layers")))
    network.load_state_dict(weights, assign=True)
    return network


def _layer_names(decodes: bool) -> dict[str, list[str]]:
    last = 1 + decodes
    names = {
        "attention_norm": ["0.layer_norm"],
        "attention": [f"0.SelfAttention.{role}" for role in "qkv"],
        "attention_output": ["0.SelfAttention.o"],
        "feed_norm": [f"{last}.layer_norm"],
        "expand": [f"{last}.DenseReluDense.wi_{half}" for half in (0, 1)],
        "contract": [f"{last}.DenseReluDense.wo"],
    }
    cross = {
        "cross_norm": ["1.layer_norm"],
        "cross_query": ["1.EncDecAttention.q"],
        "cross_memory": [f"1.EncDecAttention.{role}" for role in "kv"],
        "cross_output": ["1.EncDecAttention.o"],
    }
    return names | cross if decodes else names


def _linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)


def _attention(query: Tensor, seen: Tensor, bias: Tensor) -> Tensor:
    keys, values = seen.unbind()
    return (
        functional.scaled_dot_product_attention(query, keys, values, bias, scale=1.0)
        .transpose(1, 2)
        .flatten(2)
    )


def _bucket(distances: Tensor, buckets: int) -> Tensor:
    """Half of the buckets hold one distance each, and the rest ever wider ranges."""
    exact = buckets // 2
    far = exact + ((distances / exact).clamp(min=1).log() / math.log(_FARTHEST / exact) * exact).long()
    return torch.where(distances < exact, distances, far.clamp(max=buckets - 1))
