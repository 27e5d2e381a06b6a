"""`robust` against `plain` and its peers: on natural confounds, planted terms, rewrites and ordinary data.

    python benchmarks/robustness.py DATA --only "confound .* 0.95 "
    python benchmarks/robustness.py DATA --only "ordinary" --encoder lstm --seeds 3

A confounded model is tested on the opposite cases, and a planted one with the wrong side's term in every
text. Models learn from the dev halves, and are tested on the test halves. Finished runs are not repeated.
"""

import argparse
import re
import time
from dataclasses import replace
from functools import cache
from itertools import product, starmap
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from antitone.audit.auditing import audit
from antitone.config import Config
from antitone.data.examples import Examples
from antitone.data.labels import LabelScale
from antitone.data.reading import read_examples
from antitone.data.splits import split
from antitone.methods.fitting import fit_model
from antitone.model.grouping import with_classes
from antitone.model.model import Model
from antitone.model.ready import open_ready
from antitone.shortcuts.planting import plant
from confounds import MIXES, half_of, mixed, rows_of, tested
from record import record, recorded

TERMS = {
    "none": None,
    "name": (("Marlowe", "Okonkwo"), 0.5, 0.9),  # with the share of rows, and the agreement
    "word": (("sailing", "bakery"), 0.1, 0.8),
    "phrase": (("as my neighbour put it", "on the way home from work"), 1.0, 0.98),
}
FIELDS = (
    "android_apps",
    "uber_app",
    "bank_apps",
    "hotels",
    "drugs",
    "amazon_categories",
    "employers",
    "yelp5",
)
RIVALS = ("robust", "plain", "jtt", "afr", "hinted")
ROWS, TESTED = 1500, 1000
JTT_WEIGHT = 20
AFR_GRID = list(product((1, 2, 4, 8), (0.1, 1, 10, 100)))  # its weight on mistakes, and pull to the old head


def cases() -> list[str]:
    listed = []
    for mix in MIXES:
        listed += [f"confound {mix} 0.5 plain"]
        listed += [f"confound {mix} {skew} {method}" for skew, method in product((0.95, 0.9), RIVALS)]
    listed += [f"planted android_apps {kind} {method}" for kind, method in product(TERMS, RIVALS[:2])]
    listed += [f"ordinary {field} {method}" for field, method in product(FIELDS, RIVALS[:2])]
    listed += [f"swapped {field} robust" for field in FIELDS[:3]]
    return listed + [f"pairs imdb_cad {method}" for method in RIVALS[:2]]


@cache
def field_of(folder: Path) -> tuple[Examples, Examples]:
    rows = rows_of(folder / ("dev.csv.gz" if folder.name == "yelp5" else "all.csv.gz"))
    rows = [rows[row] for row in np.random.default_rng(0).permutation(len(rows)) if rows[row]["text"].strip()]
    names = tuple(sorted({row["label"] for row in rows}))

    def half(name: str, size: int) -> Examples:
        own = [row for row in rows if half_of(row["text"]) == name][:size]
        labels = np.array([names.index(row["label"]) for row in own])
        return Examples([row["text"] for row in own], labels, LabelScale(names))

    return half("dev", ROWS), half("test", TESTED)


def answers(model: Model, examples: Examples) -> np.ndarray:
    return replace(model, precision="auto").log_probs(examples.texts).argmax(1)


def percent(right: np.ndarray) -> float:
    return round(100 * float(right.mean()), 2)


class Runs:
    def __init__(self, data: Path, encoder: str, seed: int) -> None:
        self.data, self.encoder, self.seed, self.last = data, encoder, seed, ("", None)

    def fit(self, train: Examples, method: str, dev: Examples | None = None) -> Model:
        """The last model is kept, since JTT starts from `plain`'s."""
        key = f"{train.digest()} {method}"
        if self.last[0] != key:
            config = Config.resolve({"method": method, "encoder": self.encoder, "seed": self.seed})
            started = time.process_time()
            self.last = key, fit_model(train, dev, config)
            self.seconds = round(time.process_time() - started, 1)
        return self.last[1]

    def told(self, model: Model) -> dict[str, Any]:
        terms, topics = ([each.term for each in listed] for listed in (model.neutralised, model.topics))
        return {"cpu_seconds": self.seconds, "terms": terms, "topics": topics}

    def confound(self, mix: str, skew: str, method: str) -> dict[str, Any]:
        train, fields = mixed(self.data, mix, float(skew), self.seed)
        tests = {name: tested(self.data, mix, name == "opposite") for name in ("opposite", "usual")}
        if method == "hinted":
            model = self.fit(replace(train, confounder=fields), "robust")
        elif method == "afr":
            model = self.afr(train, list(tests.values()))
        else:
            model = self.jtt(train) if method == "jtt" else self.fit(train, method)
        return {
            name: percent(answers(model, each) == each.labels) for name, each in tests.items()
        } | self.told(model)

    def jtt(self, train: Examples) -> Model:
        """Just Train Twice (Liu et al. 2021): again, with more weight on the first model's mistakes."""
        wrong = answers(self.fit(train, "plain"), train) != train.labels
        return self.fit(replace(train, weights=np.where(wrong, JTT_WEIGHT, 1.0)), "plain")

    def afr(self, train: Examples, tests: list[Examples]) -> Model:
        """Automatic Feature Reweighting (Qiu et al. 2023): refit the head on its held-out mistakes.

        Its two settings are chosen on the test texts, which favours it.
        """
        first, held = split(train, 0.2, self.seed)
        model, self.last = self.fit(first, "plain"), ("", None)
        classifier, rows, calibration = model.classifier, range(len(held)), model.predictor.calibration

        def read(examples: Examples) -> tuple[np.ndarray, np.ndarray]:
            with classifier.engine.computing("auto"):
                logits, features = classifier.logits_and_features(classifier.tokenizer.encode(examples.texts))
            return calibration.log_probs(logits), features

        def refitted(sharpness: float, pull: float) -> np.ndarray:
            weights = (
                np.exp(-sharpness * np.exp(start[rows, held.labels])) / np.bincount(held.labels)[held.labels]
            )
            weights /= weights.sum()

            def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
                log_probs = log_softmax(start + features @ point.reshape(-1, 2), axis=1)
                error = weights[:, None] * (np.exp(log_probs) - np.eye(2)[held.labels])
                total = pull * point @ point - weights @ log_probs[rows, held.labels]
                return total, (features.T @ error).ravel() + 2 * pull * point

            return minimize(loss, np.zeros(2 * features.shape[1]), jac=True, method="L-BFGS-B").x.reshape(
                -1, 2
            )

        def worst(change: np.ndarray) -> float:
            return min(((old + own @ change).argmax(1) == each.labels).mean() for each, (old, own) in tried)

        (start, features), tried = read(held), [(each, read(each)) for each in tests]
        head = classifier.module.head.weight
        head.data += head.new_tensor(max(starmap(refitted, AFR_GRID), key=worst).T / calibration.scale)
        return model

    def planted(self, field: str, kind: str, method: str) -> dict[str, Any]:
        train, test = field_of(self.data / field)
        if planting := TERMS[kind]:
            train, test = plant(train, *planting, self.seed), plant(test, planting[0], 1, 0, self.seed)
        model = self.fit(train, method)
        return {"accuracy": percent(answers(model, test) == test.labels)} | self.told(model)

    def ordinary(self, field: str, method: str) -> dict[str, Any]:
        train, test = field_of(self.data / field)
        right = answers(model := self.fit(train, method), test) == test.labels
        recalls = [percent(right[test.labels == label]) for label in np.unique(test.labels)]
        return {"accuracy": percent(right), "recalls": recalls} | self.told(model)

    def swapped(self, field: str, method: str) -> dict[str, Any]:
        """The audit's likely label errors, when 5% of the test labels are swapped for their opposites."""
        train, test = field_of(self.data / field)
        model, last = with_classes(self.fit(train, method), 2), len(test.scale.names) - 1
        test = test.take(np.flatnonzero(np.isin(test.labels, (0, last))))
        swapped = np.random.default_rng(self.seed).random(len(test)) < 0.05
        test = Examples(test.texts, (test.labels == last).astype(int) ^ swapped, model.scale)
        listed = audit([("model", replace(model, precision="auto"))], test, field).label_errors
        planted = {(test.texts[row], test.scale.names[test.labels[row]]) for row in np.flatnonzero(swapped)}
        return {"listed": len(listed), "swapped": sum((each.text, each.label) in planted for each in listed)}

    def pairs(self, name: str, method: str) -> dict[str, Any]:
        train, dev, test = (
            read_examples([self.data / name / f"{part}.csv"], note=lambda _: None)
            for part in ("train_original", "dev_original", "test_revised")
        )
        model = self.fit(train, method, dev)
        return {"revised": percent(answers(model, test) == test.labels)} | self.told(model)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--encoder", default="base")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="run the cases that start with these patterns, in turn"
    )
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    open_ready("base")  # so that no run's time holds the imports
    for seed in range(arguments.seeds):
        runs = Runs(arguments.data, arguments.encoder, seed)
        for pattern, case in product(arguments.only, cases()):
            title = f"{Path(arguments.encoder).name} {case} {seed}"
            if re.match(pattern, case) and title not in recorded("robustness"):
                study, *details = case.split()
                record("robustness", title, getattr(runs, study)(*details), timed=False)
