"""`antitone train`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antitone.cli import options, settings
from antitone.cli.terminal import note, printable
from antitone.config import DEFAULT_METHOD, METHODS, Config, is_trained
from antitone.data.source import Reading
from antitone.errors import InputError
from antitone.setting import AUTO

if TYPE_CHECKING:
    from antitone.model.model import Model


@click.command()
@options.labelled_data
@options.model_folder
@settings.dev
@click.option(
    "--method", type=click.Choice(METHODS, case_sensitive=False), help=f"Default: {DEFAULT_METHOD}."
)
@click.option(
    "--shortcut", "shortcuts", multiple=True, metavar="TERM", help="A term for robust to neutralise as well."
)
@click.option("--exempt", multiple=True, metavar="TERM", help="A term for robust to leave alone.")
@options.confounder
@settings.given(AUTO)
@settings.data_dir
@settings.resume
@options.columns
def train(
    shared: dict[str, Any],
    data: Sequence[Path],
    output: Path,
    dev: Path | None,
    data_dir: Path | None,
    resume: bool,
    reading: Reading,
    confounder: str | None,
    **flags: Any,
) -> None:
    """Train a classifier on labelled texts, and save it."""
    from antitone.data.named import resolve_splits
    from antitone.data.reading import read_examples
    from antitone.model.destination import check_destination
    from antitone.training.direction import oriented

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    config = Config.resolve(shared | given)
    if config.method != "robust" and (confounder or {"shortcuts", "exempt"} & given.keys()):
        raise InputError(
            f"--shortcut, --exempt and --confounder are for --method robust, and this is {config.method}."
        )
    source = config.start_from or config.encoder
    check_destination(
        output, Path(source) if config.start_from or (is_trained(source) and Path(source).is_dir()) else None
    )
    data, dev, _ = resolve_splits(data, data_dir, dev)
    examples = read_examples(data, reading, note=note, confounder=confounder)
    if not reading.labels:
        examples = oriented(examples, note, grouped=bool(reading.classes))
    held_out = (
        read_examples([dev], reading, scale=examples.scale, note=note, confounder=confounder) if dev else None
    )

    # Only now that the input is known to be good does the user wait for torch.
    from antitone.methods.fitting import fit_model

    reserve(output)
    with options.resumable("repeat the command with --resume"):
        model = fit_model(examples, held_out, config, True, checkpoints_of(output), resume)
    finish(model, output)


def checkpoints_of(output: Path) -> Path:
    return output.resolve().with_name(f"{output.resolve().name}.checkpoints")


def reserve(output: Path) -> None:
    """Until the command ends. Of a launch's processes, the one that will save does."""
    from antitone.model.destination import reserved
    from antitone.training import distributed

    if distributed.is_first():
        click.get_current_context().with_resource(reserved(output))


def finish(model: Model, output: Path) -> None:
    """Save the model and report on it. Of a launch's processes, the first does."""
    from antitone.model.folder import save_model
    from antitone.model.metrics import Scores
    from antitone.model.verdict import Comparison, verdict
    from antitone.training import distributed
    from antitone.training.checkpoints import discard_checkpoints

    if distributed.rank():
        return
    save_model(model, output)
    discard_checkpoints(checkpoints_of(output))
    summary, warnings = verdict(Scores.restore(model.dev_scores))
    compared = [str(Comparison(**model.against_start))] if model.against_start else []
    for line in (*model.account, f"Saved {output}. {summary}", *warnings, *compared):
        click.echo(printable(line))
