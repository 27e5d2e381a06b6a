"""Describe a predictor as JSON, and build it again over either engine."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields
from pkgutil import resolve_name
from typing import Any

from antitone.networks.network import Engine, Network
from antitone.networks.onnx_engine import Graph, OnnxEngine
from antitone.networks.predictor import Calibration, Predictor
from antitone.text.candidates import Candidates

SUFFIX = ".onnx"
# Where each kind that a saved model may name is written. Opening a model imports only its own kinds.
PREDICTORS = {
    "single": "networks.classifier:SinglePredictor",
    "grouped": "model.grouping:GroupedPredictor",
    "dual": "methods.rcda.predictor:DualPredictor",
    "dual blend": "methods.rcda.predictor:BlendingPredictor",
    "mirror": "methods.robust.predictor:MirrorPredictor",
    "blend": "methods.baselines.dsa_predictor:BlendPredictor",
    "selective": "methods.selector.predictor:SelectivePredictor",
    "wordwise": "methods.word_sentiment.predictor:WordwisePredictor",
    "ordered": "methods.word_sentiment.ordered:OrderedPredictor",
}
NETWORKS = {  # each with its torch module
    "classifier": ("networks.classifier:Classifier", "networks.modules.classifier:ClassifierModule"),
    "generator": ("methods.rcda.generator:Generator", "methods.rcda.module:GeneratorModule"),
    "selector": ("methods.selector.predictor:Selector", "methods.selector.module:SelectorModule"),
    "forward selector": (
        "methods.selector.predictor:ForwardSelector",
        "methods.selector.forward_module:ForwardSelectorModule",
    ),
    "ordered scorer": (
        "methods.word_sentiment.ordered:OrderedScorer",
        "methods.word_sentiment.ordered_module:OrderedScorerModule",
    ),
    "embeddings": (
        "methods.selector.embeddings:Embeddings",
        "methods.selector.embeddings_module:EmbeddingsModule",
    ),
    "word scorer": (
        "methods.word_sentiment.predictor:WordScorer",
        "methods.word_sentiment.module:WordScorerModule",
    ),
}
Builder = Callable[[str, str, dict[str, Any]], Engine]  # from a network's path, kind and description


def describe(part: Any) -> dict[str, Any]:
    if isinstance(part, Predictor):
        parts = {field.name: describe(getattr(part, field.name)) for field in fields(part)}
        return {"predictor": part.kind, "parts": parts}
    if isinstance(part, Network):
        return {"network": part.kind, "description": part.describe()}
    if isinstance(part, Calibration):
        return {"calibration": asdict(part)}
    return {"candidates": True} if isinstance(part, Candidates) else {"value": part}


def restore(described: dict[str, Any], candidates: Candidates, build: Builder, path: str = "") -> Any:
    if "predictor" in described:
        parts = described["parts"].items()
        built = {name: restore(part, candidates, build, f"{path}{name}.") for name, part in parts}
        return resolve_name(f"antitone.{PREDICTORS[described['predictor']]}")(**built)
    if "network" in described:
        kind, description = described["network"], described["description"]
        network = resolve_name(f"antitone.{NETWORKS[kind][0]}")
        return network.restore(build(path, kind, description), description, candidates)
    if "calibration" in described:
        return Calibration(**described["calibration"])
    return candidates if "candidates" in described else described["value"]


def networks(part: Any, path: str = "") -> Iterator[tuple[str, Network[Any]]]:
    """Each with its path, such as "original.classifier.", which opens the names of its weights or graphs."""
    if isinstance(part, Network):
        yield path, part
    elif isinstance(part, Predictor):
        for field in fields(part):
            yield from networks(getattr(part, field.name), f"{path}{field.name}.")


def with_graphs(structure: dict[str, Any], candidates: Candidates, files: Mapping[str, bytes]) -> Predictor:
    """A file is named by its network's path and its graph, such as "original.classifier.read.onnx"."""

    def build(path: str, kind: str, description: dict[str, Any]) -> Engine:
        own = {name[len(path) : -len(SUFFIX)]: Graph(files[name]) for name in files if name.startswith(path)}
        return OnnxEngine(own, description)

    return restore(structure, candidates, build)


def graph_files(predictor: Predictor) -> dict[str, bytes]:
    return {
        f"{path}{name}{SUFFIX}": graph.content
        for path, network in networks(predictor)
        if isinstance(network.engine, OnnxEngine)
        for name, graph in network.engine.graphs.items()
    }
