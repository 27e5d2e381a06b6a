"""`antitone.compare`."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from antitone.config import COMPARABLE, Config, with_main_settings
from antitone.data.in_memory import as_examples
from antitone.errors import InputError
from antitone.experiments import comparison
from antitone.experiments.protocol import completed, trials_of, write_reports
from antitone.experiments.runs import Runs, claim
from antitone.setting import RAW_ENCODER
from antitone.training.direction import oriented

Labelled = tuple[Any, Any]  # texts and their labels


def compare(
    X: Any,
    y: Any,
    methods: Sequence[str] = ("plain", "robust"),
    *,
    test: Labelled | Mapping[str, Labelled] | None = None,
    dev: Labelled | None = None,
    groups: Any = None,
    seeds: int = 3,
    tune: Mapping[str, Sequence[Any]] | None = None,
    output: str | os.PathLike[str] | None = None,
    encoder: str | os.PathLike[str] = RAW_ENCODER,
    preset: str = "default",
    seed: int = 0,
    epochs: int | None = None,
    device: str = "auto",
    labels: Sequence[Any] | None = None,
    classes: int | None = None,
    settings: Mapping[str, Any] | None = None,
    verbose: bool = True,
) -> comparison.Comparison:
    """Train several methods on the same splits and seeds, and test the differences. Print the result.

    `test` is (texts, labels), or several of those by name; without it a fifth of the rows is held out.
    Every method tries the values in `tune` on dev. The folder `output` gets the reports and the models, and
    a later call resumes from it. The other parameters are those of `SentimentClassifier` and its `fit`.
    """
    methods = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not methods or not set(methods) <= set(COMPARABLE):
        raise InputError(f"The methods are {methods}. Choose from {', '.join(COMPARABLE)}.")
    if not isinstance(seeds, int) or seeds < 1:
        raise InputError(f"seeds is the number of runs of each method, such as 3, and not {seeds!r}.")
    given = with_main_settings(
        settings, encoder=encoder, preset=preset, seed=seed, epochs=epochs, device=device
    )
    config, trials = Config.resolve(given | {"method": "plain"}), trials_of(tune or {})
    read, warn = partial(as_examples, order=labels, classes=classes), partial(warnings.warn, stacklevel=3)
    train = read(X, y, groups=groups)
    if labels is None:
        train = oriented(train, warn, grouped=bool(classes))
    named = test if isinstance(test, Mapping) else {} if test is None else {"test": test}
    tests = {name: read(*pair, scale=train.scale) for name, pair in named.items()}
    held_out = None if dev is None else read(*dev, scale=train.scale)
    train, held_out, tests = completed(train, held_out, tests, config, warn)
    with TemporaryDirectory() if output is None else nullcontext(output) as folder:
        runs = Runs(claim(Path(folder)), train, held_out, given, verbose)
        result = comparison.compare(runs, tests, methods, range(seed, seed + seeds), trials)
    if output is not None:
        write_reports(result, Path(output))
    return result
