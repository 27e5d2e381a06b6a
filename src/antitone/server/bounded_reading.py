"""Read a file whose sender is not known, within the server's limits.

A few kilobytes of gzip, Excel or Parquet can unpack to gigabytes, as when a sheet has one far-off cell.
So a process with little memory tries such a file first, and the server reads only what that survived.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from antitone.data.reading import read_rows
from antitone.data.source import Reading
from antitone.data.table import Rows
from antitone.errors import InputError

_UNPACKED = (".csv", ".tsv", ".txt", ".json", ".jsonl")
_MEMORY = 600_000_000  # bytes
_SECONDS = 60
_AT_ONCE = 500  # rows
_REMEDY = "Split it, or use the antitone command, which has no such limit."


def read_bounded(
    path: Path, reading: Reading, most_rows: int, most_characters: int, note: Callable[[str], None]
) -> list[Rows]:
    if path.suffix.lower() not in _UNPACKED:
        trial = [sys.executable, "-P", "-m", __name__, str(path), str(most_rows), str(most_characters)]
        try:
            subprocess.run(
                trial,
                input="".join(reading.text_columns).encode(),
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},  # each takes memory
                capture_output=True,
                check=True,
                timeout=_SECONDS,
            )
        except subprocess.SubprocessError:
            raise InputError(
                f"{path} unpacks to more than the server can hold. Save its reviews as CSV."
            ) from None
    return _read(path, reading, most_rows, most_characters, note)


def _read(
    path: Path, reading: Reading, most_rows: int, most_characters: int, note: Callable[[str], None]
) -> list[Rows]:
    found, count, characters = [], 0, 0
    for rows in read_rows(path, reading, note=note, size=_AT_ONCE):
        found.append(rows)
        count, characters = count + len(rows.texts), characters + sum(map(len, rows.texts))
        if count > most_rows:
            raise InputError(f"{path} has over {most_rows:,} rows. {_REMEDY}")
        if characters > most_characters:
            raise InputError(f"{path} has over {most_characters:,} characters of reviews. {_REMEDY}")
    return found


if __name__ == "__main__":
    if sys.platform == "linux":  # other systems do not enforce this, so there only the time is limited
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    column = sys.stdin.buffer.read().decode()
    try:
        _read(
            Path(sys.argv[1]), Reading([column] if column else ()), int(sys.argv[2]), int(sys.argv[3]), print
        )
    except InputError as error:  # the server will meet it too, and report it
        sys.exit(isinstance(error.__context__, MemoryError))
