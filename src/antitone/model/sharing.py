"""Keep the user's folders and private terms out of the settings that a model carries."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from antitone.text.privacy import public_keys

_TERMS = ("shortcuts", "exempt")
_SCAFFOLDING = ("start_from", "translation_cache")  # they save time, and training again needs neither


def without_private_terms(settings: Mapping[str, Any], words: Container[str]) -> dict[str, Any]:
    """Only terms made of `words`, which are those that the model may hold."""
    return dict(settings) | {
        name: tuple(term for term in settings[name] if all(key in words for key in public_keys(term)))
        for name in _TERMS
    }


def without_folders(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: None if name in _SCAFFOLDING else value if name in _TERMS else shortened(value)
        for name, value in settings.items()
    }


def shortened(value: Any) -> Any:
    """A path that leaves the working folder becomes ./NAME, which no Hugging Face model can be called."""
    if isinstance(value, list | tuple):
        return list(map(shortened, value))
    if isinstance(value, str) and (Path(value).anchor or ".." in Path(value).parts):
        return f"./{Path(value).name}"
    return value
