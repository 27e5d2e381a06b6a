"""A predictor's torch weights, in a safetensors file."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from antitone.model.structure import NETWORKS, networks, restore
from antitone.networks.network import Engine
from antitone.networks.predictor import Predictor
from antitone.text.candidates import Candidates


def stored_weights(predictor: Predictor) -> dict[str, torch.Tensor]:
    """Copies, since safetensors refuses tensors that share memory, as an LSTM's do on a GPU."""
    return {
        name: tensor.to("cpu", copy=True).contiguous()
        for path, network in networks(predictor)
        for name, tensor in network.module.state_dict(prefix=path).items()
    }


def save_weights(predictor: Predictor, file: Path) -> None:
    try:
        save_file(stored_weights(predictor), file)
    except SafetensorError as error:
        raise OSError(str(error)) from error


def with_weights(structure: dict[str, Any], candidates: Candidates, file: Path) -> Predictor:
    weights = load_file(file)

    def build(path: str, kind: str, description: dict[str, Any]) -> Engine:
        module = resolve_name(f"antitone.{NETWORKS[kind][1]}").restore(description)
        module.load_state_dict(
            {name.removeprefix(path): weights[name] for name in weights if name.startswith(path)}
        )
        return module

    with torch.random.fork_rng(devices=[]):  # building a module draws its first weights
        return restore(structure, candidates, build)
