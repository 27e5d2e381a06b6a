"""`antitone train`."""

from __future__ import annotations

import tomllib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antitone.cli import options
from antitone.cli.terminal import note, printable
from antitone.config import DEFAULT_ENCODER, DEFAULT_METHOD, METHODS, PRESETS, Config
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.inference.model import Model


@click.command()
@options.labelled_data
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="MODEL", help="The folder to save in."
)
@click.option(
    "--dev", type=options.PATH, help="Labelled texts to tune on. Otherwise a tenth of DATA is held out."
)
@click.option(
    "--method", type=click.Choice(METHODS, case_sensitive=False), help=f"Default: {DEFAULT_METHOD}."
)
@click.option(
    "--encoder", help=f"lstm, transformer, or a Hugging Face name or folder. Default: {DEFAULT_ENCODER}."
)
@click.option("--preset", type=click.Choice(PRESETS), help="paper: the settings of the method's paper.")
@click.option(
    "--shortcut", "shortcuts", multiple=True, metavar="TERM", help="A term for robust to neutralise as well."
)
@click.option("--exempt", multiple=True, metavar="TERM", help="A term for robust to leave alone.")
@click.option("--seed", type=int, help="Default: 0.")
@click.option("--epochs", type=int, help="The most epochs of each phase that trains a classifier.")
@options.device
@click.option("--config", "config_file", type=options.PATH, help="A TOML file of settings.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="A setting. May be repeated.")
@click.option(
    "--classes", type=click.IntRange(2, 3), help="Group ratings from 1 to 5 into this many classes."
)
@click.option("--resume", is_flag=True, help="Carry on from the last finished epoch of an interrupted run.")
@options.columns
def train(
    data: Sequence[Path],
    output: Path,
    dev: Path | None,
    config_file: Path | None,
    assignments: Sequence[str],
    classes: int | None,
    resume: bool,
    text_column: str | None,
    label_column: str | None,
    labels: list[str] | None,
    **flags: Any,
) -> None:
    """Train a classifier on labelled texts, and save it."""
    from antitone.data.reading import read_examples
    from antitone.inference.destination import check_destination

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    config = Config.resolve(_read_settings(config_file) | dict(map(_assignment, assignments)) | given)
    if config.method != "robust" and {"shortcuts", "exempt"} & given.keys():
        raise InputError(f"--shortcut and --exempt are for --method robust, and this is {config.method}.")
    check_destination(output)
    if config.start_from and Path(config.start_from).resolve() == output.resolve():
        raise InputError(
            f"Saving to {output} would replace the model that start_from reads. Choose another name."
        )
    read = partial(
        read_examples, text_column=text_column, label_column=label_column, classes=classes, note=note
    )
    examples = read(data, order=labels)
    held_out = read([dev], scale=examples.scale) if dev else None

    # Only now that the input is known to be good does the user wait for torch.
    from antitone.inference.folder import save_model
    from antitone.methods.fitting import fit_model
    from antitone.training.checkpoints import discard_checkpoints

    checkpoints = output.resolve().with_name(f"{output.resolve().name}.checkpoints")
    try:
        model = fit_model(examples, held_out, config, verbose=True, checkpoints=checkpoints, resume=resume)
    except KeyboardInterrupt:
        note("Interrupted. To carry on, repeat the command with --resume.")
        raise SystemExit(130) from None
    model.grouped_stars = classes
    save_model(model, output)
    discard_checkpoints(checkpoints)
    if model.neutralised:
        click.echo(describe_neutralised(model))
    scores = model.dev_scores
    click.echo(
        printable(
            f"Saved {output}. On dev: accuracy {scores['accuracy']:.1%}, macro F1 {scores['macro_f1']:.3f}."
        )
    )


def describe_neutralised(model: Model) -> str:
    lines = [f"Neutralised {len(model.neutralised)} shortcuts (keep one with --exempt):"]
    for label in model.scale.names:
        if terms := [f"{each.term} ({each.count:,})" for each in model.neutralised if each.label == label]:
            lines.append(printable(f"  went with {label}: {', '.join(terms)}"))
    return "\n".join(lines)


def _read_settings(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the settings in {path}: {error}. Write one `key = value` a line."
        ) from error


def _assignment(assignment: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals:
        raise InputError(f"--set {assignment} has no value. Write it as key=value.")
    spelled = value.lower() if value in ("True", "False") else value
    try:
        return name.replace("-", "_"), tomllib.loads(f"value = {spelled}")["value"]
    except tomllib.TOMLDecodeError:
        return name.replace("-", "_"), value  # a bare word
