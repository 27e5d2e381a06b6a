"""A predictor over ONNX graphs."""

from collections.abc import Mapping
from typing import Any

from antitone.inference.structure import Predictor, networks, restore
from antitone.runtime.classifying import Classifying
from antitone.runtime.embedding import Embedding
from antitone.runtime.graphs import Graph
from antitone.runtime.network import Network
from antitone.runtime.rewriting import Rewriting
from antitone.runtime.scoring import Scoring
from antitone.runtime.selecting import Selecting
from antitone.text.candidates import Candidates

SUFFIX = ".onnx"
_KINDS: dict[str, type[Network]] = {
    each.kind: each for each in (Classifying, Embedding, Rewriting, Scoring, Selecting)
}


def with_graphs(structure: dict[str, Any], candidates: Candidates, files: Mapping[str, bytes]) -> Predictor:
    """A file is named by its network's path and its graph, such as "original.classifier.read.onnx"."""

    def build(path: str, kind: str, description: dict[str, Any]) -> Network:
        network = _KINDS[kind].restore(description, candidates)
        network.description = description
        own = (name for name in files if name.startswith(path))
        network.graphs = {name[len(path) : -len(SUFFIX)]: Graph(files[name]) for name in own}
        return network

    return restore(structure, candidates, build)


def graph_files(predictor: Predictor) -> dict[str, bytes]:
    return {
        f"{path}{name}{SUFFIX}": graph.content
        for path, network in networks(predictor)
        for name, graph in network.graphs.items()
    }
