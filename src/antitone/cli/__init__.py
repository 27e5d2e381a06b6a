"""The `antitone` command. Each subcommand imports the library only when it runs, so that help is instant."""

import io
import sys
import warnings
from typing import Any

import click

from antitone.cli.commands.audit import audit
from antitone.cli.commands.augment import augment
from antitone.cli.commands.compare import compare
from antitone.cli.commands.demo import demo
from antitone.cli.commands.distil import distil
from antitone.cli.commands.evaluate import evaluate
from antitone.cli.commands.explain import explain
from antitone.cli.commands.export import export
from antitone.cli.commands.flip import flip
from antitone.cli.commands.predict import predict
from antitone.cli.commands.reproduce import reproduce
from antitone.cli.commands.serve import serve
from antitone.cli.commands.themes import themes
from antitone.cli.commands.train import train
from antitone.cli.terminal import checked_output, note, printable
from antitone.errors import InputError


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        with checked_output(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(str(message))  # without our source line
            return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected stream on Windows cannot spell an emoji
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(printable(str(error))) from error


_COMMANDS = (
    demo,
    train,
    predict,
    evaluate,
    explain,
    themes,
    flip,
    augment,
    audit,
    compare,
    reproduce,
    distil,
    export,
    serve,
)


@click.group(
    cls=_Commands, commands=list(_COMMANDS), context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="antitone")
def main() -> None:
    """Train sentiment classifiers on your own reviews, and use them."""
