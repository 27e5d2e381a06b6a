"""Write to the terminal so that a user's text stays text."""

import io
import json
import os
import re
import sys
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from typing import Any

import click

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class _Output(io.FileIO):
    """Python's own stream drops the rest of a partial write when unbuffered, and else fails again at exit."""

    def write(self, data: Any, /) -> int:
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(self.fileno(), rest) :]
        except BrokenPipeError:
            raise  # as after `| head`, which Click ends quietly
        except OSError as error:
            raise click.ClickException(
                f"Cannot write to standard output: {error.strerror}. The output is incomplete."
            ) from None
        return len(data)


def checked_output() -> AbstractContextManager[object]:
    """Within it, standard output to a file or a pipe is written whole, or the command fails."""
    stream = sys.__stdout__
    if stream is None or stream is not sys.stdout or stream.isatty():
        return nullcontext()
    stream.flush()
    file = _Output(stream.fileno(), "w", closefd=False)
    return redirect_stdout(io.TextIOWrapper(file, stream.encoding, write_through=True))


def printable(text: str) -> str:
    """One line, with escape codes and other control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def note(line: str) -> None:
    click.echo(printable(line), err=True)


def json_line(result: Any) -> str:
    return json.dumps(result, default=vars)


def table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
