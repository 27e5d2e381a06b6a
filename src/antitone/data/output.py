"""Put an output file in place whole or not at all, and never over an input."""

import gzip
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from antitone.data.decoding import is_gzip
from antitone.errors import InputError


@contextmanager
def drafting(path: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """Yields where to write a file that takes the place of `path` if the block ends well."""
    with write_errors(path):
        target = _destination(path, inputs)
        staging = tempfile.TemporaryDirectory(prefix=".antitone-", dir=target.parent)
    with staging:
        draft = Path(staging.name, path.name)
        yield draft
        with write_errors(path):
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            draft.replace(target)


def write_text(path: Path, parts: Iterable[str], inputs: Sequence[Path]) -> None:
    with drafting(path, inputs) as draft, write_errors(path), open_text(draft) as file:
        file.writelines(parts)


def open_text(path: Path) -> IO[str]:
    # Half an emoji, which JSON input can hold, is written as the escape that it came as.
    opener: Callable[..., IO[str]] = gzip.open if is_gzip(path) else open
    return opener(path, "wt", encoding="utf-8", errors="backslashreplace", newline="")


def _destination(path: Path, inputs: Sequence[Path]) -> Path:
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
    if target.exists():
        if not target.is_file() or not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: it is a folder or is read-only. Choose another name.")
        for source in filter(Path.exists, inputs):
            if target.samefile(source) or source.resolve() in target.parents:
                raise InputError(f"Writing {path} would overwrite the input {source}. Choose another name.")
    return target


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot write {path}: {cause}. Check the free space and permissions.") from None
