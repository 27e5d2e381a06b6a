"""What every benchmark shares: the machine's description, timed commands and the result files."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import torch

from antitone.model.model import Model

RESULTS = Path(__file__).with_name("results")
ANTITONE = [sys.executable, "-m", "antitone"]


def machine() -> dict[str, Any]:
    """The processor and its rate of matrix multiplication, by which to scale seconds to another machine."""
    described = {
        "processor": torch.cpu.get_capabilities()["cpu_name"],
        "threads": torch.get_num_threads(),
        "torch": torch.__version__,
    }
    for dtype in ("float32", "bfloat16"):
        matrix, seconds = torch.randn(1024, 1024, dtype=getattr(torch, dtype)), []
        for _ in range(8):
            started = time.perf_counter()
            matrix @ matrix.T
            seconds.append(time.perf_counter() - started)
        described[f"{dtype}_gflops"] = round(2 * 1024**3 / min(seconds) / 1e9)
    return described


def described(model: Model) -> str:
    """Its encoder, its method and, if it is exported, its engine."""
    student = any(row["phase"] == "student" for row in model.curves)
    parts = [Path(model.settings["encoder"]).name, "student" if student else model.settings["method"]]
    return " ".join(parts + [model.engine] * (model.engine != "torch"))


def timed(command: list[Any], quiet: bool = False) -> dict[str, float]:
    """The seconds and peak memory of a command, start-up included."""
    started = time.perf_counter()
    errors = subprocess.DEVNULL if quiet else None
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return {"seconds": round(time.perf_counter() - started, 2), "peak_gb": round(usage.ru_maxrss / 1e6, 2)}


def recorded(benchmark: str) -> dict[str, Any]:
    path = RESULTS / f"{benchmark}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def record(benchmark: str, case: str, figures: dict[str, Any], timed: bool = True) -> None:
    """Print the figures, beside the machine's rates if they hold times, and keep them in `results/`."""
    figures = figures | {"machine": machine()} if timed else figures
    print(case, json.dumps(figures), flush=True)
    RESULTS.mkdir(exist_ok=True)
    results = recorded(benchmark) | {case: figures}
    (RESULTS / f"{benchmark}.json").write_text(json.dumps(results, indent=1, sort_keys=True) + "\n")
