"""The `antitone` command. Each subcommand imports the library only when it runs, so that help is instant."""

import io
import sys
from typing import Any

import click

from antitone.cli.audit import audit
from antitone.cli.augment import augment
from antitone.cli.compare import compare
from antitone.cli.demo import demo
from antitone.cli.distil import distil
from antitone.cli.evaluate import evaluate
from antitone.cli.explain import explain
from antitone.cli.export import export
from antitone.cli.flip import flip
from antitone.cli.predict import predict
from antitone.cli.reproduce import reproduce
from antitone.cli.serve import serve
from antitone.cli.terminal import printable
from antitone.cli.train import train
from antitone.errors import InputError


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a redirected stream on Windows cannot spell an emoji
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(printable(str(error))) from error


@click.group(
    cls=_Commands,
    commands=[
        demo,
        train,
        predict,
        evaluate,
        explain,
        flip,
        augment,
        audit,
        compare,
        reproduce,
        distil,
        export,
        serve,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="antitone")
def main() -> None:
    """Train sentiment classifiers on your own reviews, and use them."""
