"""The one exception that stands for a user's mistake."""


class InputError(ValueError):
    """Bad data, settings or model folder. The message names the cause and the remedy.

    The command prints it without a traceback and exits with status 2.
    """
