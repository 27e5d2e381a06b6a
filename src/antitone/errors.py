"""The one exception that stands for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad data, settings or model folder. The message names the cause and the remedy.

    The command prints it without a traceback and exits with status 2.
    """


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports of an optional part."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}. Install it with: pip install 'antitone[{extra}]'"
        ) from error
