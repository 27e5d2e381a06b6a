"""One input file: what the user said about it, its text, and what to tell the user."""

import gzip
import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import IO, cast

from antitone.data.limits import MAX_ENCODING_BYTES, MAX_LINE_CHARACTERS
from antitone.errors import InputError

# One encoding for each script: a short text cannot show which of two Latin ones it is in.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1251 cp1252 cp932 cp949 gbk big5"


@dataclass(frozen=True)
class Reading:
    """How the user wants files read. Each field is the flag of that name."""

    text_columns: Sequence[str] = ()
    label_column: str | None = None
    labels: Sequence[str] | None = None
    classes: int | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    skip_labels: Sequence[str] = ()


def suffix(path: Path) -> str:
    """The suffix that names the format: `.csv` for `Reviews.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


class Source:
    def __init__(self, path: Path, options: Reading, note: Callable[[str], None]) -> None:
        self.path, self.options = path, options
        self.tell = cache(lambda message: note(f"{path}: {message}"))  # each note once
        self.skipped: dict[str, set[int]] = defaultdict(set)  # row numbers, by reason

    def fault(self, message: str, row: int | None = None) -> InputError:
        return InputError(f"{self.path}{f', row {row}' if row else ''}: {message}")

    def bad_row(self, row: int, cause: str, remedy: str = "Mend it") -> None:
        if not self.options.skip_bad_rows:
            raise self.fault(f"{cause}. {remedy}, or leave out such rows with --skip-bad-rows.", row)
        self.skipped["broken"].add(row)
        self.tell(f"skipped row {row}: {cause}")

    @cached_property
    def member(self) -> str | None:
        """The name of the one file in a zip archive."""
        if suffix(self.path) != ".zip":
            return None
        with zipfile.ZipFile(self.path) as archive:
            names = [name for name in archive.namelist() if name[-1:] != "/" and "/." not in f"/{name}"]
        if len(names) != 1:
            raise self.fault(f"the archive holds {len(names)} files. Unpack it, and name those to read.")
        return names[0]

    def open_bytes(self) -> IO[bytes]:
        if self.member:
            with zipfile.ZipFile(self.path) as archive:  # its file stays open as long as the member does
                return archive.open(self.member)
        return cast(IO[bytes], gzip.open(self.path)) if is_gzip(self.path) else self.path.open("rb")

    @cached_property
    def encoding(self) -> str:
        import chardet

        with self.open_bytes() as stream:
            sample = stream.read(MAX_ENCODING_BYTES)
        guess = chardet.detect(sample, max_bytes=MAX_ENCODING_BYTES, include_encodings=_ENCODINGS.split())
        name = guess["encoding"] or "utf-8"
        if name.lower().startswith("utf"):
            return name
        # A cut character is damage to report. Read in another encoding, it would garble every accent.
        text = sample.decode(errors="replace")
        if len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd"):
            return "utf-8"
        self.tell(f"not UTF-8; read as {name}. If letters look wrong, give --encoding")
        return name

    def open(self) -> IO[str]:
        errors = "surrogateescape" if self.options.skip_bad_rows else "strict"
        return io.TextIOWrapper(self.open_bytes(), self.options.encoding or self.encoding, errors, newline="")

    def lines(self, stream: IO[str] | None = None) -> Iterator[str]:
        """With their ends. Each call reads the file afresh."""
        with stream or self.open() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise self.fault(f"a line is over {MAX_LINE_CHARACTERS:,} characters. Split it.", number)
                yield line.removeprefix("\ufeff") if number == 1 else line

    @cached_property
    def start(self) -> str:
        """Enough of the beginning to tell the format by."""
        with self.open() as stream:
            return stream.read(1 << 14).removeprefix("\ufeff")
