"""Train a method once for each seed, and keep the model under a name that any change would alter."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from antitone.config import AFTER_PLAIN, Config
from antitone.data.examples import Examples
from antitone.data.output import drafting, write_errors, write_text
from antitone.errors import InputError
from antitone.methods.fitting import fingerprint, fit_model
from antitone.methods.rcda.predictor import DualPredictor
from antitone.model.folder import load_model, save_model
from antitone.model.model import Model
from antitone.training import distributed
from antitone.training.checkpoints import discard_checkpoints

_MARKER = "antitone-runs.txt"


@dataclass(frozen=True)
class Trained:
    folder: Path
    seconds: float  # with those of the plain model that it started from
    dev_accuracy: float
    device: str

    def open(self) -> Model:
        return load_model(self.folder, self.device)

    def log_probs(self, examples: Examples, antonymous: bool = False) -> np.ndarray:
        """With `antonymous`, from that side of an `rcda` model alone."""
        path = self.folder.with_name(f"{self.folder.name}.{examples.digest()[:16]}{'a' * antonymous}.npy")
        if not path.exists():
            model = self.open()
            if antonymous and isinstance(model.predictor, DualPredictor):
                model.predictor.tau = None
            found = model.log_probs(examples.texts)
            with drafting(path, []) as draft, write_errors(path):
                np.save(draft, found)
        return np.load(path)


def claim(folder: Path) -> Path:
    """Where `folder` keeps its runs. One that holds anything else is refused, since reports overwrite."""
    if distributed.launched():
        raise InputError(
            "Run this without a launcher. To share out the work, start it again with other --methods."
        )
    runs = folder / "runs"
    with write_errors(folder):
        if (
            not (runs / _MARKER).exists()
            and folder.exists()
            and (not folder.is_dir() or any(folder.iterdir()))
        ):
            raise InputError(f"{folder} holds something other than earlier runs. Choose another folder.")
        runs.mkdir(parents=True, exist_ok=True)
        (runs / _MARKER).write_text("Finished runs. Each folder is a model. Delete any to train it again.\n")
    return runs


@dataclass(frozen=True)
class Runs:
    folder: Path
    train: Examples
    dev: Examples
    settings: Mapping[str, Any]  # of every method
    verbose: bool = False
    shared: dict[Any, Any] = field(default_factory=dict)
    classifier_of: str | None = None  # the method whose classifier every run has; as a rule, `plain`

    def config(self, method: str, seed: int, **own: Any) -> Config:
        given = {**self.settings, "seed": seed, **own}
        model = Config.resolve(given | {"method": self.classifier_of or "plain"})
        return Config.resolve(given | {"method": method}).with_classifier_of(model)

    def trained(self, method: str, seed: int, **own: Any) -> Trained:
        """`own` are settings that do not touch the method's `plain` phase, which other runs may share."""
        shares = method in AFTER_PLAIN and not self.settings.get("start_from")
        start = self.config("plain", seed) if shares else None
        return self._trained(self.config(method, seed, **own), start)

    def _trained(self, config: Config, start: Config | None = None) -> Trained:
        stamp = f"{version('antitone')}-{fingerprint(self.train, self.dev, config)[:16]}"
        name = f"{config.method}-seed{config.seed}-{stamp}"
        folder, record, checkpoints = (self.folder / f"{name}{end}" for end in ("", ".json", ".checkpoints"))
        with FileLock(self.folder / f"{name}.lock"):  # another process may be at work on the same runs
            if not (record.exists() and folder.exists()):
                first = self._trained(start) if start else None
                config = replace(config, start_from=str(first.folder)) if first else config
                started = time.perf_counter()
                model = fit_model(
                    self.train, self.dev, config, self.verbose, checkpoints, True, shared=self.shared
                )
                # A resumed run's earlier epochs are only in its curves.
                seconds = max(time.perf_counter() - started, sum(row["seconds"] for row in model.curves))
                for stale in self.folder.glob(f"{name}.*.npy"):
                    stale.unlink()
                save_model(model, folder)
                figures = [seconds + (first.seconds if first else 0), model.dev_scores["accuracy"]]
                write_text(record, [json.dumps(figures)], [])
                discard_checkpoints(checkpoints)
        seconds, dev_accuracy = json.loads(record.read_bytes())
        return Trained(folder, seconds, dev_accuracy, config.device)
