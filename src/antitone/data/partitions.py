"""A table in several files, as Spark and Dask write one, and where each file's labelled copy goes."""

import re
from collections.abc import Sequence
from pathlib import Path

from antitone.data.output import write_errors
from antitone.data.source import suffix
from antitone.errors import InputError

_WRITTEN = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_TABLES = (*_WRITTEN, ".json", ".pq")


def partitions(paths: Sequence[Path]) -> list[tuple[Path, Path]]:
    """Each file, with its name within the folder that was given. A folder of text files stays whole."""
    found = []
    for path in paths:
        names = _names(path)
        tables = [name for name in names if suffix(name) in _TABLES]
        if tables and len(tables) < len(names):
            other = min(set(names) - set(tables))
            raise InputError(f"{path} holds tables, and also {other}. Move that away, or name the tables.")
        found += [(path / name, name) for name in tables] or [(path, Path(path.name))]
    return found


def destinations(parts: Sequence[tuple[Path, Path]], folder: Path) -> list[Path]:
    """In `folder`, under their own names, and in their own formats where those can be written."""
    names = [name if suffix(name) in _WRITTEN else Path(f"{name}.jsonl") for _, name in parts]
    if len(set(names)) < len(names):
        raise InputError(f"Two inputs have one name, so {folder} cannot hold both. Write to one file.")
    # An earlier run's file would put its rows in the table twice.
    if strangers := sorted(set(_names(folder)) - set(names)):
        raise InputError(f"{folder} holds {strangers[0]}, which this run would not write. Choose another.")
    with write_errors(folder):
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return [folder / name for name in names]


def _names(folder: Path) -> list[Path]:
    """Less hidden files and markers such as _SUCCESS. "part.2" comes before "part.10"."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    shown = (name for name in names if not any(part[0] in "._" for part in name.parts))
    return sorted(shown, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name)))
