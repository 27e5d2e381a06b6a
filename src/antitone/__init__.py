"""Sentiment classifiers that are right for the right words."""

from typing import TYPE_CHECKING, Any

from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.estimator import SentimentClassifier, load

__all__ = ["InputError", "SentimentClassifier", "load"]


def __getattr__(name: str) -> Any:
    """The estimator brings in torch, which `antitone --help` should not wait for."""
    if name in __all__:
        from antitone import estimator

        return getattr(estimator, name)
    raise AttributeError(f"module 'antitone' has no attribute {name!r}")
