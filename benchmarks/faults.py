"""Kill training at random moments, and watch the memory of prediction as its file grows.

    python benchmarks/faults.py SENTENCES

After each kill the older model in the destination must still open, and the resumed run must write the very
weights of an unbroken one.
"""

import argparse
import csv
import itertools
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from antitone import load
from antitone.data.reading import read_examples
from record import ANTITONE, record, timed

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("sentences", type=Path, help="a small labelled file")
parser.add_argument("--kills", type=int, default=20)
parser.add_argument("--method", default="rcda")
arguments = parser.parse_args()


def training(model: Path) -> list[str]:
    flags = [f"--method={arguments.method}", "--encoder=lstm", "--epochs=2"]
    return [*ANTITONE, "train", str(arguments.sentences), "-o", str(model), *flags]


def started(model: Path) -> subprocess.Popen[bytes]:
    """A run that has got past its imports."""
    process = subprocess.Popen(training(model), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    next(line for line in process.stderr if line.startswith(b"Training"))
    return process


def kills(folder: Path) -> dict[str, int]:
    process, start = started(folder / "unbroken"), time.perf_counter()
    process.communicate()
    seconds, weights = time.perf_counter() - start, (folder / "unbroken/weights.safetensors").read_bytes()
    timed([*training(folder / "older"), "--method=plain"], quiet=True)
    counts, draw = {"kills": 0, "while_saving": 0, "resumed_to_equal_weights": 0}, random.Random(0)
    for attempt in itertools.count():
        if counts["kills"] == arguments.kills:
            break
        model = shutil.copytree(folder / "older", folder / str(attempt))
        process, deadline = started(model), time.perf_counter() + draw.uniform(0, seconds)
        saving = f".{model.name}.saving-*"
        # Saving is brief, so every fourth kill waits for it.
        while process.poll() is None and not (
            time.perf_counter() > deadline if attempt % 4 else any(folder.glob(saving))
        ):
            time.sleep(0.02)
        time.sleep(draw.uniform(0, 0.5))
        process.kill()
        process.communicate()
        if process.returncode:
            load(model)
            counts["kills"] += 1
            counts["while_saving"] += any(folder.glob(saving))
            timed([*training(model), "--resume"], quiet=True)
            counts["resumed_to_equal_weights"] += (model / "weights.safetensors").read_bytes() == weights
    return counts


def streaming(folder: Path, rows: int) -> dict[str, float]:
    texts = read_examples([arguments.sentences], note=print).texts
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        numbered = ([number, f"{texts[number % len(texts)]} {number}"] for number in range(rows))
        csv.writer(file).writerows(itertools.chain([["id", "text"]], numbered))
    return timed([*ANTITONE, "predict", folder / "unbroken", folder / "rows.csv", "-o", folder / "out.csv"])


with tempfile.TemporaryDirectory() as name:
    record("faults", "kills", kills(Path(name)))
    record(
        "faults", "streaming", {f"{rows} rows": streaming(Path(name), rows) for rows in (100_000, 1_000_000)}
    )
