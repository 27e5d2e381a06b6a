"""`antitone compare`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from antitone.cli import options, settings
from antitone.cli.terminal import json_line, note, printable, table
from antitone.config import Config
from antitone.data.source import Reading


@click.command()
@options.labelled_data
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=options.PATH,
    help="Labelled texts to score on. May be repeated. Otherwise a fifth of DATA is held out.",
)
@settings.dev
@settings.methods(default="plain,robust", help="Default: plain,robust. two-plain joins two plain models.")
@settings.seeds
@click.option(
    "--tune", multiple=True, metavar="KEY=A,B", help="Values that every method tries on dev. May be repeated."
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="comparison",
    metavar="DIR",
    help="For the reports, and the runs from which it resumes. Default: comparison.",
)
@settings.given()
@settings.data_dir
@options.columns
@options.as_json
def compare(
    given: dict[str, Any],
    data: Sequence[Path],
    tests: Sequence[Path],
    dev: Path | None,
    methods: list[str],
    seeds: int,
    tune: Sequence[str],
    output: Path,
    data_dir: Path | None,
    as_json: bool,
    reading: Reading,
) -> None:
    """Train several methods on the same splits and seeds, and test the differences."""
    from antitone.data.named import resolve_splits
    from antitone.data.reading import read_examples
    from antitone.experiments.protocol import completed, trials_of, write_reports
    from antitone.training.direction import oriented

    config, trials = Config.resolve(given | {"method": "plain"}), trials_of(_values(tune))
    data, dev, tests = resolve_splits(data, data_dir, dev, tests)
    read = partial(read_examples, options=reading, note=note)
    train = read(data)
    if not reading.labels:
        train = oriented(train, note, grouped=bool(reading.classes))
    distinct = len({path.name for path in tests}) == len(set(tests))
    scored = {path.name if distinct else str(path): read([path], scale=train.scale) for path in tests}
    held_out = read([dev], scale=train.scale) if dev else None
    train, held_out, scored = completed(train, held_out, scored, config, note)

    from antitone.experiments import comparison, summary
    from antitone.experiments.runs import Runs, claim

    runs = Runs(claim(output), train, held_out, given, verbose=True)
    with options.resumable("repeat the command"):
        result = comparison.compare(runs, scored, methods, range(config.seed, config.seed + seeds), trials)
    write_reports(result, output, data)
    lines = table([list(map(printable, row)) for row in summary.rows(result)])
    click.echo(json_line(result) if as_json else "\n".join([*lines, "", printable(summary.caption(result))]))
    note(f"Wrote comparison.md, comparison.json and comparison.png in {output}. The models are in its runs.")


def _values(tune: Sequence[str]) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for written in tune:
        name, equals, values = written.partition("=")
        for key, value in (settings.assignment(f"{name}{equals}{each}") for each in values.split(",")):
            found.setdefault(key, []).append(value)
    return found
