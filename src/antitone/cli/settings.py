"""The options by which the commands that train are given their settings."""

import tomllib
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from antitone.cli import options
from antitone.config import COMPARABLE, PRESETS
from antitone.errors import InputError
from antitone.setting import AUTO, RAW_ENCODER

dev = click.option(
    "--dev", type=options.PATH, help="Labelled texts to tune on. Otherwise a tenth of DATA is held out."
)
seeds = click.option(
    "--seeds", type=click.IntRange(1, 1000), default=3, help="Runs of each method. Default: 3."
)
resume = click.option(
    "--resume", is_flag=True, help="Carry on from the last finished epoch of an interrupted run."
)
data_dir = click.option(
    "--data-dir",
    type=options.PATH,
    envvar=options.DATA_VARIABLE,
    help="A folder with sst2, sst5, rt or yelp5 in it. Default: fetch them from the Hugging Face Hub.",
)


def listed(
    *flags: str, choices: tuple[str, ...], **others: Any
) -> Callable[[options.Command], options.Command]:
    """An option that takes some of `choices`, with commas between them."""

    def parsed(_context: click.Context, _option: click.Parameter, value: str | None) -> list[str] | None:
        names = list(dict.fromkeys(name.strip().lower() for name in (value or "").split(",") if name.strip()))
        if unknown := [name for name in names if name not in choices] or [""] * (
            value is not None and not names
        ):
            raise InputError(f"{flags[0]} has no {unknown[0]!r}. Choose from {', '.join(choices)}.")
        return names or None

    return click.option(*flags, metavar="A,B", callback=parsed, **others)


def methods(**others: Any) -> Callable[[options.Command], options.Command]:
    return listed("--methods", choices=COMPARABLE, **others)


def given(encoder: str | None = RAW_ENCODER) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Adds the options, whose settings the command gets as its first parameter."""

    default = {None: "the teacher's", AUTO: "base, or base-multilingual for other languages"}.get(
        encoder, encoder
    )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @click.option(
            "--encoder",
            help=f"A ready or saved model to carry on from, lstm, transformer, or a Hugging Face encoder. "
            f" Default: {default}.",
        )
        @click.option(
            "--preset", type=click.Choice(PRESETS), help="paper: the settings of the method's paper."
        )
        @click.option("--seed", type=int, help="Default: 0.")
        @click.option("--epochs", type=int, help="The most epochs of each phase that trains a classifier.")
        @options.device
        @click.option("--config", "file", type=options.PATH, help="A TOML file of settings.")
        @click.option(
            "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="A setting. May be repeated."
        )
        @wraps(command)
        def bundled(file: Path | None, assignments: tuple[str, ...], **others: Any) -> None:
            flags = {name: others.pop(name) for name in ("encoder", "preset", "seed", "epochs", "device")}
            settings: dict[str, Any] = {"encoder": encoder} if encoder else {}
            settings |= _read_settings(file) | dict(map(assignment, assignments))
            command(settings | {name: value for name, value in flags.items() if value is not None}, **others)

        return bundled

    return decorate


def _read_settings(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the settings in {path}: {error}. Write one `key = value` a line."
        ) from error


def assignment(written: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in written.partition("="))
    if not equals:
        raise InputError(f"The setting {written} has no value. Write it as key=value.")
    spelled = value.lower() if value in ("True", "False") else value
    try:
        return name.replace("-", "_"), tomllib.loads(f"value = {spelled}")["value"]
    except tomllib.TOMLDecodeError:
        return name.replace("-", "_"), value  # a bare word
