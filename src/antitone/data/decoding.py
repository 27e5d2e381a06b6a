"""A file's lines, whatever its encoding and whether or not it is gzipped."""

import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from antitone.data.limits import MAX_LINE_CHARACTERS
from antitone.errors import InputError


def suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `Reviews.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _open(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if is_gzip(path) else path.open("rb")


def bounded_lines(stream: IO[str], name: object) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name}, row {number}: the line is over {MAX_LINE_CHARACTERS:,} characters long. "
                "Put one text on each line."
            )
        yield line


@dataclass(frozen=True)
class TextFile:
    """Each iteration reads the file afresh, and gives lines with their ends."""

    path: Path
    encoding: str

    @classmethod
    def at(cls, path: Path) -> "TextFile":
        import chardet

        with _open(path) as stream:  # ASCII says nothing about an encoding, so the sample starts past it
            blocks = iter(lambda: stream.read(1 << 16) + stream.readline(1 << 16), b"")
            sample = next((block for block in blocks if not block.isascii()), b"")
        return cls(path, chardet.detect(sample, prefer_superset=True)["encoding"] or "utf-8")

    def open(self) -> IO[str]:
        return io.TextIOWrapper(_open(self.path), self.encoding, newline="")

    def __iter__(self) -> Iterator[str]:
        with self.open() as stream:
            yield from bounded_lines(stream, self.path)

    def start(self) -> str:
        """Enough of the beginning to tell the format by."""
        with self.open() as stream:
            return stream.read(1 << 14)
