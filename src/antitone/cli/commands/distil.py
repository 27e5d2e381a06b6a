"""`antitone distil`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from antitone.cli import options, settings
from antitone.cli.commands.train import checkpoints_of, finish, reserve
from antitone.cli.terminal import note
from antitone.config import Config
from antitone.data.source import Reading


@click.command()
@click.argument("teacher", type=options.PATH)
@options.labelled_data
@options.model_folder
@settings.dev
@click.option("--layers", type=int, help="Of a pretrained student's encoder. Default: the lower half.")
@settings.given(encoder=None)
@settings.resume
@settings.data_dir
@options.columns
def distil(
    given: dict[str, Any],
    teacher: Path,
    data: Sequence[Path],
    output: Path,
    dev: Path | None,
    layers: int | None,
    resume: bool,
    data_dir: Path | None,
    reading: Reading,
) -> None:
    """Train a smaller, faster model to answer as TEACHER does. DATA is best the teacher's training data."""
    from antitone.data.named import resolve_splits
    from antitone.model.destination import check_destination

    check_destination(output, teacher)
    given |= {"method": "plain"} | ({} if layers is None else {"student_layers": layers})
    Config.resolve(given)
    data, dev, _ = resolve_splits(data, data_dir, dev)
    inputs = options.Inputs(teacher, given.get("device"), "float32", reading)
    model, train = inputs.matched(data, keep_middle=True)
    held_out = inputs.examples([dev], model.scale) if dev else None

    from antitone.methods import distil

    config = distil.student_config(model, given)
    reserve(output)
    with options.resumable("repeat the command with --resume"):
        student = distil.distil(model, train, held_out, config, True, checkpoints_of(output), resume)
    finish(student, output)
    note(f"To run it faster still: antitone export {output} -o DIR --int8")
