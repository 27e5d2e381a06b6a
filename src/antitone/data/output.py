"""Put a file or a folder in place whole or not at all, and never over an input."""

import glob
import gzip
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout

from antitone.data.source import is_gzip
from antitone.errors import InputError

_LOCK = "lock"  # held in a staging folder while its writer lives


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields where to write a file or a folder, which takes the place of `path` if the block ends well."""
    target = Path(os.path.realpath(path))
    recover(target)
    with write_errors(path):
        staging = tempfile.TemporaryDirectory(
            prefix=_prefix(target), dir=target.parent, ignore_cleanup_errors=True
        )
    with staging, holding(Path(staging.name, _LOCK), patience=-1):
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


def recover(path: Path) -> None:
    """Remove the drafts of `path` that killed runs left, and put back a folder that one had moved aside."""
    target = Path(os.path.realpath(path))
    for staging in target.parent.glob(f"{glob.escape(_prefix(target))}*/"):
        with suppress(OSError, NotImplementedError):  # its writer is alive, or it is not ours to remove
            # A writer locks before it adds anything else, so an emptier folder may be just starting.
            if staging.is_symlink() or not {entry.name for entry in staging.iterdir()} - {_LOCK}:
                continue
            with FileLock(staging / _LOCK, timeout=0):
                if (staging / "old").exists() and not target.is_file() and not any(target.glob("*")):
                    (staging / "old").rename(target)
            shutil.rmtree(staging)


@contextmanager
def holding(file: Path, patience: float = 0) -> Iterator[None]:
    """Hold a lock, which is freed if we die. Raises `Timeout` after `patience` seconds (-1: never)."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(file, timeout=patience))
        except Timeout:
            raise
        except (OSError, NotImplementedError):
            pass  # some network disks have no locks, and can still be written to
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                file.unlink()


def _prefix(target: Path) -> str:
    rest = os.fsencode(target.name[100:])  # a name has a limit, and two long ones must still differ
    return f".{target.name[:100]}{zlib.crc32(rest) or ''}.saving-"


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
