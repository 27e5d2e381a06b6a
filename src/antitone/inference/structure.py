"""Describe a predictor as JSON, and build it again over networks of either engine."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, fields
from typing import Any, get_args

from antitone.inference.predictors import Calibration, SelectivePredictor, SinglePredictor, WordwisePredictor
from antitone.inference.two_sided import BlendPredictor, DualPredictor, MirrorPredictor
from antitone.runtime.network import Network
from antitone.text.candidates import Candidates

Predictor = (
    SinglePredictor
    | DualPredictor
    | MirrorPredictor
    | BlendPredictor
    | SelectivePredictor
    | WordwisePredictor
)
PREDICTORS = {predictor.kind: predictor for predictor in get_args(Predictor)}
Builder = Callable[[str, str, dict[str, Any]], Network]  # from a network's path, kind and description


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
        return PREDICTORS[described["predictor"]](**built)
    if "network" in described:
        return build(path, described["network"], described["description"])
    if "calibration" in described:
        return Calibration(**described["calibration"])
    return candidates if "candidates" in described else described["value"]


def networks(part: Any, path: str = "") -> Iterator[tuple[str, Network]]:
    """Each with its path, such as "original.classifier.", which opens the names of its weights or graphs."""
    if isinstance(part, Network):
        yield path, part
    elif isinstance(part, Predictor):
        for field in fields(part):
            yield from networks(getattr(part, field.name), f"{path}{field.name}.")
