"""What `antitone compare` and `antitone.compare` share: the splits, the trials and the reports."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from antitone.config import Config
from antitone.data.examples import Examples
from antitone.data.output import write_text
from antitone.data.splits import split
from antitone.errors import InputError

if TYPE_CHECKING:
    from antitone.experiments.comparison import Comparison

_TEST_SHARE = 0.2


def trials_of(tune: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination of the values."""
    for name, values in tune.items():
        if name in ("method", "seed", "dev_share"):
            raise InputError(f"Tuning cannot vary {name}, which the comparison fixes.")
        if isinstance(values, str) or not isinstance(values, Iterable) or not list(values):
            raise InputError(f"Give a list of values to try for {name}, not {values!r}.")
    return [dict(zip(tune, values, strict=True)) for values in product(*tune.values())]


def completed(
    train: Examples,
    dev: Examples | None,
    tests: Mapping[str, Examples],
    config: Config,
    note: Callable[[str], None],
) -> tuple[Examples, Examples, dict[str, Examples]]:
    """The three splits, with those that were not given held out of `train`."""
    tests = dict(tests)
    if not tests:
        train, tests["held out"] = split(train, _TEST_SHARE, config.seed)
    if dev is None:
        train, dev = split(train, config.dev_share, config.seed)
    seen = {*train.texts, *dev.texts}
    for name, test in tests.items():
        if shared := sum(text in seen for text in test.texts):
            note(
                f"{name}: {shared:,} of its {len(test):,} texts are in the training data too, which flatters"
            )
    return train, dev, tests


def write_reports(result: "Comparison", folder: Path, inputs: Sequence[Path] = ()) -> None:
    from antitone.experiments import summary

    write_text(folder / "comparison.json", [json.dumps(asdict(result), default=str), "\n"], inputs)
    write_text(folder / "comparison.md", [summary.markdown(result, "comparison.png")], inputs)
    summary.draw(result, folder / "comparison.png")
