"""Run the paper's studies, and keep each figure in a file of results as soon as it is known."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from antitone.data.named import find_splits
from antitone.data.output import write_text
from antitone.data.reading import read_examples
from antitone.data.splits import split
from antitone.errors import InputError
from antitone.experiments.page import Results, write_page
from antitone.experiments.runs import Runs, claim
from antitone.experiments.studies import STUDIES, Setup

RESULTS = "results.json"
_LEAST_TEST = 2000  # texts, on which an accuracy's standard error is at most 1.1 points


@dataclass(frozen=True)
class Reproduction:
    folder: Path
    data_dir: Path | None
    settings: Mapping[str, Any]
    methods: Sequence[str]
    seeds: Sequence[int]
    subset: int | None  # training texts; dev gets a quarter as many
    say: Callable[[str], None]

    def run(self, studies: Sequence[str], data_sets: Sequence[str]) -> Results:
        runs = claim(self.folder)
        for name in data_sets:
            setup = self._setup(name, runs)
            encoder, column = Path(setup.runs.config("plain", 0).encoder).name, name
            column += f" ({self.subset:,} texts)" if self.subset else ""
            settings = {
                key: value for key, value in self.settings.items() if key not in ("encoder", "device")
            }
            for study in studies:
                for row, figures in STUDIES[study](setup):
                    with FileLock(runs / "results.lock"):
                        results = read_results(self.folder)
                        cells = results.setdefault(study, {}).setdefault(encoder, {}).setdefault(column, {})
                        cells[row] = figures | ({"settings": settings} if settings else {})
                        write_text(self.folder / RESULTS, [json.dumps(results, indent=1), "\n"], [])
                        write_page(results, self.folder)
        return read_results(self.folder)

    def _setup(self, name: str, runs: Path) -> Setup:
        files = find_splits([Path(name)], self.data_dir)
        train = read_examples([files["train"]], note=self.say)
        test = read_examples([files["test"]], scale=train.scale, note=self.say)
        if "dev" in files:
            dev = read_examples([files["dev"]], scale=train.scale, note=self.say)
        else:
            train, dev = split(train, 0.1, 0)
        if self.subset:
            sizes = self.subset, self.subset // 4, max(self.subset, _LEAST_TEST)
            train, dev, test = (
                each.take(np.sort(np.random.default_rng(0).permutation(len(each))[:size]))
                for each, size in zip((train, dev, test), sizes, strict=True)
            )
        trained = Runs(runs, train, dev, self.settings, True, classifier_of="plain")
        return Setup(trained, test, self.methods, self.seeds, self.say)


def read_results(folder: Path) -> Results:
    path = folder / RESULTS
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise InputError(f"{path} is damaged. Delete it: the runs beside it will fill it again.") from error
