"""Put a file or a folder in place whole or not at all, and never over an input."""

import gzip
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

from antitone.data.decoding import is_gzip
from antitone.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields where to write a file or a folder, which takes the place of `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    with write_errors(path):
        staging = tempfile.TemporaryDirectory(prefix=f".{target.name[:100]}.saving-", dir=target.parent)
    with staging:
        draft, old = Path(staging.name, "new", path.name or target.name), Path(staging.name, "old")
        draft.parent.mkdir()
        yield draft
        with write_errors(path):
            for written in draft.iterdir() if draft.is_dir() else [draft]:
                with written.open("r+b") as file:
                    os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)  # what was private stays private
            try:
                if target.is_dir():  # no system replaces a folder in one step
                    target.rename(old)
                draft.replace(target)
            finally:
                if old.exists() and not target.exists():
                    old.rename(target)


def drafting(path: Path, inputs: Sequence[Path]) -> AbstractContextManager[Path]:
    """As `replacing`, for a file."""
    with write_errors(path):
        check_output(path, inputs)
    return replacing(path)


def write_text(path: Path, parts: Iterable[str], inputs: Sequence[Path]) -> None:
    with drafting(path, inputs) as draft, write_errors(path), open_text(draft) as file:
        file.writelines(parts)


def open_text(path: Path) -> IO[str]:
    # Half an emoji, which JSON input can hold, is written as the escape that it came as.
    opener: Callable[..., IO[str]] = gzip.open if is_gzip(path) else open
    return opener(path, "wt", encoding="utf-8", errors="backslashreplace", newline="")


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if target.exists():
        if not target.is_file() or not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: it is a folder or is read-only. Choose another name.")
        for source in filter(Path.exists, inputs):
            if target.samefile(source) or source.resolve() in target.parents:
                raise InputError(f"Writing {path} would overwrite the input {source}. Choose another name.")


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot write {path}: {cause}. Check the free space and permissions.") from None
