"""`robust` against `plain`: with planted shortcuts, on human counterfactuals, and on ordinary data.

    python benchmarks/robustness.py DATA --jobs 12
    python benchmarks/robustness.py DATA --only "planted sst2" --encoder lstm

A planted model is tested with the wrong side's term in every test text. `tweets` has no splits of its own, so
a fifth is held out for testing and a tenth for dev. Finished runs are kept, and are not repeated.
"""

import argparse
import multiprocessing
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from antitone.audit.auditing import audit_suspects
from antitone.audit.effects import measure_shortcuts
from antitone.config import Config
from antitone.data.examples import Examples
from antitone.data.reading import read_examples
from antitone.data.splits import split
from antitone.methods.fitting import fit_model
from antitone.setting import RAW_ENCODER
from antitone.shortcuts.planting import plant
from record import record, recorded

TERMS = {
    "name": ("Marlowe", "Okonkwo"),
    "topic": ("sailing", "bakery"),
    "phrase": ("as my neighbour put it", "on the way home from work"),
}
SEEDS = range(3)
PLANTED_SETS = ("sst2", "cebab", "imdb_cad")
STRENGTHS = ((1.0, 0.98), (0.1, 0.8), (0.5, 0.9))  # the share of rows, and the agreement


def cases() -> list[str]:
    listed = [f"pairs imdb_cad {method} {seed}" for seed in SEEDS for method in ("robust", "human", "plain")]
    ordinary = product(SEEDS, ("tweets", "sst5", "rt", "sst2"), ("robust", "plain"))
    listed += [f"ordinary {name} {method} {seed}" for seed, name, method in ordinary]
    planted = product(STRENGTHS, PLANTED_SETS, TERMS, ("robust", "plain"))
    planted_cases = [f"planted {name} {method} 0 {kind} {a} {b}" for (a, b), name, kind, method in planted]
    return [*listed, "ordinary cebab plain 0", "ordinary cebab robust 0", *planted_cases]


def read(*paths: Path) -> Examples:
    return read_examples(paths, note=lambda _: None)


def splits(folder: Path) -> list[Examples]:
    if folder.name == "tweets":
        rest, test = split(read(folder / "all.csv"), 0.2, seed=0)
        return [*split(rest, 0.125, seed=0), test]
    return [read(min(folder.glob(f"{part}*"))) for part in ("train", "dev", "test")]


def run(data: Path, encoder: str, case: str) -> tuple[str, dict[str, Any]]:
    study, name, method, seed, *planting = case.split()
    folder = data / name
    train, dev, test = splits(folder)
    tests = {"accuracy": test}
    if study == "pairs":
        tests["revised"] = read(folder / "test_revised.csv")
        if method == "human":
            train, method = read(folder / "train_original.csv", folder / "train_revised.csv"), "plain"
    if planting:
        terms, share, agreement = TERMS[planting[0]], float(planting[1]), float(planting[2])
        train, dev = plant(train, terms, share, agreement, 0), plant(dev, terms, share, agreement, 1)
        tests["reversed"] = plant(test, terms, 1, 0, 2)
    model = fit_model(train, dev, Config.resolve({"method": method, "encoder": encoder, "seed": int(seed)}))
    figures: dict[str, Any] = {
        title: round(100 * float((model.log_probs(each.texts).argmax(1) == each.labels).mean()), 2)
        for title, each in tests.items()
    }
    figures |= {
        "dev_accuracy": round(100 * model.dev_scores["accuracy"], 2),
        "predictor": model.predictor.kind,
    }
    figures["device"] = str(model.device)
    if planting:
        wanted = [term.lower() for term in terms]
        found = [each.term for each in model.neutralised]
        if method == "plain":
            suspects = audit_suspects(train, [model])
            shortcuts, _ = measure_shortcuts(model, train, model.probabilities(train.texts), suspects)
            found = [each.term for each in shortcuts]
        figures["ranks"] = [found.index(term) + 1 if term in found else None for term in wanted]
    return case, figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--encoder", default=RAW_ENCODER)
    parser.add_argument("--only", default="", help="run the cases that start with this")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; a GPU has room for many")
    arguments = parser.parse_args()
    prefix, done = Path(arguments.encoder).name, recorded("robustness")
    left = [case for case in cases() if case.startswith(arguments.only) and f"{prefix} {case}" not in done]
    with multiprocessing.Pool(arguments.jobs) as pool:
        for case, figures in pool.imap_unordered(partial(run, arguments.data, arguments.encoder), left):
            record("robustness", f"{prefix} {case}", figures, timed=False)
