"""A predictor's torch weights, in a safetensors file."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from antitone.inference.structure import Predictor, networks, restore
from antitone.nn.classifier import Classifier
from antitone.nn.embeddings import Embeddings
from antitone.nn.generator import Generator
from antitone.nn.runnable import Runnable
from antitone.nn.selector import Selector
from antitone.nn.word_scorer import WordScorer
from antitone.text.candidates import Candidates

_KINDS: dict[str, type[Runnable]] = {
    each.kind: each for each in (Classifier, Embeddings, Generator, Selector, WordScorer)
}


def weights_of(predictor: Predictor) -> dict[str, torch.Tensor]:
    """Copies, since safetensors refuses tensors that share memory, as an LSTM's do on a GPU."""
    return {
        name: tensor.to("cpu", copy=True).contiguous()
        for path, network in networks(predictor)
        for name, tensor in Runnable.of(network).state_dict(prefix=path).items()
    }


def save_weights(predictor: Predictor, file: Path) -> None:
    try:
        save_file(weights_of(predictor), file)
    except SafetensorError as error:
        raise OSError(str(error)) from error


def with_weights(structure: dict[str, Any], candidates: Candidates, file: Path) -> Predictor:
    weights = load_file(file)

    def build(path: str, kind: str, description: dict[str, Any]) -> Runnable:
        network = _KINDS[kind].restore(description, candidates)
        network.load_state_dict(
            {name.removeprefix(path): weights[name] for name in weights if name.startswith(path)}
        )
        return network

    with torch.random.fork_rng(devices=[]):  # building a module draws its first weights
        return restore(structure, candidates, build)
