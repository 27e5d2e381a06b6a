"""Train through the command, and report test accuracy, time and memory.

    python benchmarks/accuracy.py DATA/sst2 --encoder lstm --method rcda --seeds 3

An `rcda` run also scores each side alone; its original side is the `plain` model of the same seed. A selector
or a word-sentiment model starts from the `plain` model of its seed, so its time leaves out that phase. A
model that is already in the work folder is not trained again, and an interrupted one resumes.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from antitone.config import SELECTORS
from antitone.data.reading import read_examples
from antitone.methods.rcda.predictor import DualPredictor
from antitone.model.folder import load_model
from antitone.model.metrics import score
from antitone.model.model import Model
from antitone.setting import RAW_ENCODER
from record import ANTITONE, record, timed

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path, help="a folder with train, dev and test files")
parser.add_argument("--encoder", default=RAW_ENCODER)
parser.add_argument("--method", default="rcda")
parser.add_argument("--seeds", type=int, default=1)
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
parser.add_argument("--work", type=Path, default=Path("runs"), help="where the models go")
arguments = parser.parse_args()
files = {part: next(arguments.data.glob(f"{part}.*")) for part in ("train", "dev", "test")}


def case(method: str) -> str:
    return " ".join([arguments.data.name, Path(arguments.encoder).name, method, *settings(method)])


def settings(method: str) -> list[str]:
    return arguments.set if method == arguments.method or arguments.method == "rcda" else []


def folder_of(method: str, seed: int) -> Path:
    return arguments.work / f"{case(method)} {seed}".replace(" ", "_")


def trained(method: str, seed: int) -> tuple[Model, dict[str, float]]:
    folder = folder_of(method, seed)
    cost = folder.with_name(f"{folder.name}.json")
    if not cost.exists():
        resumed = folder.with_name(f"{folder.name}.checkpoints").exists()
        command = [*ANTITONE, "train", files["train"], "--dev", files["dev"], "-o", folder, "--resume"]
        command += ["--method", method, "--encoder", arguments.encoder, "--seed", seed]
        if method in (*SELECTORS, "word-sentiment"):
            trained("plain", seed)
            command += [f"--set=start_from={folder_of('plain', seed)}"]
        spent = timed([*command, *(f"--set={setting}" for setting in settings(method))])
        cost.write_text(json.dumps({} if resumed else spent))  # part of a run has no whole time
    return load_model(folder), json.loads(cost.read_text())


def measure(seed: int) -> dict[str, Any]:
    model, figures = trained(arguments.method, seed)
    test = read_examples([files["test"]], scale=model.scale, note=print)

    def accuracy(log_probs: np.ndarray) -> float:
        return 100 * float((log_probs.argmax(1) == test.labels).mean())

    scores = score(model.probabilities(test.texts), test)
    figures |= {
        "accuracy": 100 * scores.accuracy,
        "auc": scores.auc,
        "calibration_error": scores.calibration_error,
        "dev_accuracy": 100 * model.dev_scores["accuracy"],
    }
    for phase in dict.fromkeys(row["phase"] for row in model.curves if row["phase"] != "reinforcement"):
        figures[f"{phase} epoch seconds"] = fmean(
            row["seconds"] for row in model.curves if row["phase"] == phase
        )
    if isinstance(dual := model.predictor, DualPredictor):
        epochs = [row for row in model.curves if row["phase"] == "reinforcement"]
        original = dual.original.decide(test.texts).log_probs
        figures |= {
            "plain": accuracy(original),
            "weight" if hasattr(dual, "weight") else "tau": getattr(dual, "weight", dual.tau),
            "flip_rate": min(epochs, key=lambda row: row["dev_loss"])["flip_rate"],
            "mean_reinforcement_epoch_seconds": fmean(row["seconds"] for row in epochs),
            "slowest_reinforcement_epoch_seconds": max(row["seconds"] for row in epochs),
        }
        dual.tau = None
        figures["antonymous_side"] = accuracy(model.probabilities(test.texts))
    return figures


runs = [measure(seed) for seed in range(arguments.seeds)]
shared = [name for name in runs[0] if all(run.get(name) is not None for run in runs)]
means = {name: round(fmean(run[name] for run in runs), 4) for name in shared}
by_seed = {name: [round(run[name], 3) for run in runs] for name in shared}
record("accuracy", case(arguments.method), {"mean": means, "by_seed": by_seed})
