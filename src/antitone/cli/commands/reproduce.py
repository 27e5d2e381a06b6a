"""`antitone reproduce`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from antitone.cli import options, settings
from antitone.cli.terminal import note
from antitone.config import BASELINES, CONTROL, Config

_STUDIES = ("table1", "table2", "table3", "table4", "table5", "figure2", "figure3")


@click.command()
@click.argument(
    "studies", nargs=-1, required=True, type=click.Choice([*_STUDIES, "all"], case_sensitive=False)
)
@settings.listed(
    "--datasets",
    choices=("sst2", "sst5", "rt", "yelp5"),
    default="sst2,sst5,rt",
    help="Default: sst2,sst5,rt.",
)
@settings.methods(help=f"Of Table 1. Default: the paper's, with robust and {CONTROL}.")
@settings.seeds
@click.option(
    "--subset", type=click.IntRange(100), metavar="N", help="Train on N random texts of each data set."
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="reproduction",
    metavar="DIR",
    help="For the results, and the runs from which it resumes. Default: reproduction.",
)
@settings.given(encoder="lstm")
@settings.data_dir
def reproduce(
    given: dict[str, Any],
    studies: Sequence[str],
    datasets: list[str],
    methods: list[str] | None,
    seeds: int,
    subset: int | None,
    output: Path,
    data_dir: Path | None,
) -> None:
    """Rerun tables and figures of the RCDA paper, and print them beside the published ones."""
    first = Config.resolve(given | {"method": "plain"}).seed
    studies = _STUDIES if "all" in studies else studies
    methods = methods or ["plain", *BASELINES, "rcda", CONTROL, "robust"]

    from antitone.experiments.page import PAGE, section
    from antitone.experiments.reproduction import Reproduction

    reproduction = Reproduction(output, data_dir, given, methods, range(first, first + seeds), subset, note)
    with options.resumable("repeat the command"):
        results = reproduction.run(studies, datasets)
    click.echo("\n\n".join(section(study, results) for study in studies))
    note(f"Wrote {output / PAGE}")
