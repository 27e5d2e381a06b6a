"""Put a model's folder in place whole or not at all, and never over anything but a model."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from antitone.data.output import holding, recover, replacing, write_errors
from antitone.errors import InputError
from antitone.setting import EXPORTED, MANIFEST

_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def is_model_folder(path: Path) -> bool:
    """Ours or a Hugging Face one, whole or not."""
    return any((path / name).is_file() for name in (MANIFEST, "predictor.json", "config.json"))


def check_destination(path: Path, source: Path | None = None) -> None:
    """Refuse a place where saving would fail, or would destroy a user's file or the model at `source`."""
    path = path.resolve()
    if source and source.resolve() in (path, *path.parents):
        raise InputError(
            f"Saving to {path} would change the model that it is made from. Choose another name."
        )
    parent = next(folder for folder in [*path.parents, path] if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"Cannot write {path}: {parent} is not a folder that you can write to.")
    recover(path)
    if not path.exists():
        return
    if not path.is_dir():
        raise InputError(f"{path} is a file, and a model is a folder. Choose another name.")
    if path == Path.cwd() or os.path.ismount(path):
        raise InputError(f"Saving replaces the whole folder, and {path} is in use. Name a folder inside it.")
    strangers = sorted({entry.name for entry in path.iterdir()} - _own_files(path) - _CLUTTER)
    if strangers:
        raise InputError(
            f"{path} holds {strangers[0]!r}, which is not part of a model and would be lost. "
            "Choose another folder, or move that away."
        )


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Keep other trainings from `path`, and so from its checkpoints, while the block runs."""
    target = path.resolve()
    with write_errors(path):
        target.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(holding(target.with_name(f".{target.name}.lock")))
        except Timeout:
            raise InputError(
                f"Another run is training into {path}. Wait for it to end, or choose another folder."
            ) from None
        yield


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yields an empty folder beside `path`, which takes its place if the block ends well."""
    check_destination(path)
    with write_errors(path):
        path.resolve().parent.mkdir(parents=True, exist_ok=True)
        with replacing(path.resolve()) as draft:
            draft.mkdir()
            yield draft


def _own_files(path: Path) -> set[str]:
    listing = EXPORTED if (path / EXPORTED).exists() else MANIFEST
    try:
        return {listing, *json.loads((path / listing).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return set()
