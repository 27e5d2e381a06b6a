"""Move weights between BERT's layout and our Transformer's, without importing Transformers."""

import json
from collections.abc import Mapping
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from antitone.networks.hub import Pinned
from antitone.networks.modules.transformer import TransformerEncoder
from antitone.networks.tokenizers import SubwordTokenizer

_ROLES = ("query", "key", "value")
_LAYER_NAMES = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_SHAPE = {
    "width": "hidden_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
    "inner": "intermediate_size",
    "epsilon": "layer_norm_eps",
}


def open_bert(model: Pinned) -> tuple[SubwordTokenizer, TransformerEncoder]:
    config = json.loads(model.file("config.json").read_bytes())
    tokenizer = SubwordTokenizer.adapt(
        Tokenizer.from_file(str(model.file("tokenizer.json"))), config["pad_token_id"]
    )
    weights = load_file(model.file("model.safetensors"))
    with torch.device("meta"):  # drawing first weights would take longer than reading these
        return tokenizer, from_bert(config, weights, 0, config["max_position_embeddings"], 0.0)


def from_bert(
    config: Mapping[str, Any], source: Mapping[str, Tensor], offset: int, window: int, dropout_rate: float
) -> TransformerEncoder:
    """`offset` is the first position. The encoder takes over the tensors of `source`."""
    weights = {
        "embedding.weight": source["embeddings.word_embeddings.weight"],
        # Every token is of type 0, so that vector folds into the positions.
        "positions": source["embeddings.position_embeddings.weight"][offset : offset + window]
        + source["embeddings.token_type_embeddings.weight"][0],
    }
    for ours, theirs in _names(config["num_hidden_layers"]).items():
        weights[ours] = torch.cat([source[name] for name in theirs])
    shape = {ours: config[theirs] for ours, theirs in _SHAPE.items()}
    words = len(weights["embedding.weight"])
    encoder = TransformerEncoder(words=words, window=window, dropout_rate=dropout_rate, **shape)
    encoder.load_state_dict(weights, assign=True)
    return encoder


def to_bert(encoder: TransformerEncoder) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The arguments of a `BertConfig`, and the weights of a `BertModel` less its pooler."""
    source, config = (
        encoder.state_dict(),
        {theirs: encoder.arguments[ours] for ours, theirs in _SHAPE.items()},
    )
    config |= {"vocab_size": encoder.arguments["words"], "max_position_embeddings": encoder.window}
    weights = {
        "embeddings.word_embeddings.weight": source["embedding.weight"],
        "embeddings.position_embeddings.weight": source["positions"],
        "embeddings.token_type_embeddings.weight": torch.zeros(2, encoder.width),
    }
    for ours, theirs in _names(len(encoder.layers)).items():
        weights |= zip(theirs, source[ours].chunk(len(theirs)), strict=True)
    return config, weights


def _names(layers: int) -> dict[str, list[str]]:
    """Each of our weights, and those of BERT's that it joins."""
    names = {"embedding_norm": ["embeddings.LayerNorm"]}
    for index in range(layers):
        ours, theirs = f"layers.{index}", f"encoder.layer.{index}"
        names[f"{ours}.query_key_value"] = [f"{theirs}.attention.self.{role}" for role in _ROLES]
        names |= {f"{ours}.{name}": [f"{theirs}.{other}"] for name, other in _LAYER_NAMES.items()}
    return {
        f"{ours}.{part}": [f"{name}.{part}" for name in theirs]
        for ours, theirs in names.items()
        for part in ("weight", "bias")
    }
