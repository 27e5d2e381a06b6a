"""Several methods on the same splits, seeds and tuning budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, stdev
from typing import Any

import numpy as np

from antitone.config import CONTROL, SECOND_PAPER
from antitone.data.examples import Examples
from antitone.experiments.runs import Runs
from antitone.experiments.significance import holm, paired_p_value
from antitone.methods.rcda.fit import join, tune_tau
from antitone.model.metrics import score

_TWIN = 1000  # added to a seed, for the control's second model


@dataclass
class Result:
    """Of one method on one test set."""

    accuracy: float  # the mean over the seeds
    spread: float | None  # their standard deviation
    by_seed: list[float]
    macro_f1: float
    difference: float | None = None  # from the baseline
    p_value: float | None = None  # paired, and adjusted for the number of methods


@dataclass
class Entry:
    method: str
    seconds: float  # of one training run
    dev_accuracy: float
    tuned: Mapping[str, Any]  # the trial that dev chose
    models: list[str]  # each seed's, among the runs
    tests: dict[str, Result]


@dataclass
class Comparison:
    encoder: str
    baseline: str
    seeds: list[int]
    train: int  # texts
    dev: int
    tests: dict[str, int]
    methods: list[Entry]

    def __str__(self) -> str:
        from antitone.experiments import summary  # which imports this module

        return f"{summary.markdown_table(summary.rows(self))}\n\n{summary.caption(self)}"

    _repr_markdown_ = __str__  # for a notebook


@dataclass
class _Outcome:
    seconds: float
    dev_accuracy: float
    model: str
    log_probs: list[np.ndarray]  # of each test set


def compare(
    runs: Runs,
    tests: Mapping[str, Examples],
    methods: Sequence[str],
    seeds: Sequence[int],
    trials: Sequence[Mapping[str, Any]] = ({},),
) -> Comparison:
    """Each method tries every one of `trials` on the first seed, and keeps the best on dev.

    The baseline is `plain` if that is among the methods, and otherwise the first. All have the same
    classifier: under the paper preset that is RCDA's, unless only the second paper's methods meet `plain`.
    """
    own = [method for method in methods if method not in ("plain", CONTROL)]
    if own and runs.settings.get("preset") == "paper" and set(own) <= set(SECOND_PAPER):
        runs = replace(runs, classifier_of=runs.classifier_of or own[0])
    options = [(trial, replace(runs, settings={**runs.settings, **trial})) for trial in trials]
    for method in set(methods) - {CONTROL}:  # a bad setting is refused before any work
        for _, option in options:
            option.config(method, seeds[-1])
    entries, right = [], {}
    for method in methods:
        trial, best = max(options, key=lambda pair: _outcome(pair[1], method, seeds[0], []).dev_accuracy)
        outcomes = [_outcome(best, method, seed, list(tests.values())) for seed in seeds]
        results = {}
        for number, (name, test) in enumerate(tests.items()):
            found = [each.log_probs[number] for each in outcomes]
            right[method, name] = np.array([each.argmax(1) == test.labels for each in found], float)
            by_seed = right[method, name].mean(1).tolist()
            macro_f1 = fmean(score(np.exp(each), test).macro_f1 for each in found)
            results[name] = Result(fmean(by_seed), stdev(by_seed) if seeds[1:] else None, by_seed, macro_f1)
        seconds, dev_accuracy = np.mean([(each.seconds, each.dev_accuracy) for each in outcomes], 0).tolist()
        entries.append(
            Entry(method, seconds, dev_accuracy, trial, [each.model for each in outcomes], results)
        )
    baseline = "plain" if "plain" in methods else methods[0]
    rivals = [entry for entry in entries if entry.method != baseline]
    for name, test in tests.items():
        gaps, families = (
            [right[each.method, name] - right[baseline, name] for each in rivals],
            test.families(),
        )
        p_values = holm([paired_p_value(gap, families) for gap in gaps])
        for entry, gap, p_value in zip(rivals, gaps, p_values, strict=True):
            entry.tests[name].difference, entry.tests[name].p_value = float(gap.mean()), p_value
    sizes, encoder = {name: len(test) for name, test in tests.items()}, runs.config("plain", 0).encoder
    return Comparison(encoder, baseline, list(seeds), len(runs.train), len(runs.dev), sizes, entries)


def _outcome(runs: Runs, method: str, seed: int, tests: Sequence[Examples]) -> _Outcome:
    if method != CONTROL:
        run = runs.trained(method, seed)
        return _Outcome(run.seconds, run.dev_accuracy, run.folder.name, list(map(run.log_probs, tests)))
    one, other = runs.trained("plain", seed), runs.trained("plain", (seed + _TWIN) % 2**32)
    tau = tune_tau(one.log_probs(runs.dev), other.log_probs(runs.dev), runs.dev.labels)
    on_dev, *joined = (join(one.log_probs(each), other.log_probs(each), tau) for each in [runs.dev, *tests])
    accuracy = float((on_dev.argmax(1) == runs.dev.labels).mean())
    return _Outcome(one.seconds + other.seconds, accuracy, f"{one.folder.name} + {other.folder.name}", joined)
