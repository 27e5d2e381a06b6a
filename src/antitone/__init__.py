"""Sentiment classifiers that are right for the right words."""

import os
from typing import TYPE_CHECKING, Any

from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.estimator import SentimentClassifier, load
    from antitone.experiments.in_python import compare

__all__ = ["InputError", "SentimentClassifier", "compare", "load"]

# ONNX Runtime and the Hub's client report on their use, and Transformers sends the name of a model that has
# only .bin weights to a conversion service. The first two read their switch once, as they are imported.
for _switch in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
    os.environ.setdefault(_switch, "1")


def __getattr__(name: str) -> Any:
    """The estimator brings in torch, which `antitone --help` should not wait for."""
    if name == "compare":
        from antitone.experiments.in_python import compare

        return compare
    if name in __all__:
        from antitone import estimator

        return getattr(estimator, name)
    raise AttributeError(f"module 'antitone' has no attribute {name!r}")
