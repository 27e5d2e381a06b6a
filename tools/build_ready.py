"""Rebuild a ready model's adapter. After a stop, the same command carries on from its last checkpoint.

python tools/build_ready.py DATA_FOLDER base
"""

import argparse
import json
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
from ready import mixtures, teaching
from ready.sources import Sources
from safetensors.torch import save_file

from antitone.config import Config
from antitone.model.ready import FOLDER, READY
from antitone.networks.classifier import Classifier
from antitone.networks.modules.adapters import attach_adapter, extract_adapter
from antitone.networks.modules.bert import open_bert
from antitone.networks.modules.classifier import ClassifierModule
from antitone.networks.modules.hardware import choose_device
from antitone.progress import Display
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon
from antitone.text.privacy import shared_words
from antitone.training.calibration import calibrate
from antitone.training.checkpoints import Checkpoints
from antitone.training.run import Run

_RANK = 32
_SETTINGS = {"learning_rate": 8e-4, "dropout": 0.0, "patience": 0, "weight_decay": 0.0}
_LEAST_TEXTS = 5  # that must have a word, before the model counts it


def build(name: str, sources: Sources, work: Path, output: Path) -> None:
    config = Config.resolve({"encoder": READY[name].encoder.name, **_SETTINGS})
    run = Run(config, choose_device("auto"), Candidates(Lexicon.open(), {}), Display(verbose=True))
    run.checkpoints = Checkpoints(work / name, name, resume=True)
    tokenizer, encoder = open_bert(READY[name].encoder)
    with run.seeded("adapter"):
        classifier = Classifier(ClassifierModule(encoder, 3), tokenizer)
        attach_adapter(encoder, _RANK)
    classifier.module.to(run.device)
    dev = mixtures.held_out(name, sources)
    for stage in mixtures.STAGES[name]:
        mixture = stage.mixture(sources, random.Random(stage.name))
        teaching.teach(stage.name, classifier, mixture, dev, stage.pace, run)

    rows = [row for each in dev.values() for row in each]
    labels = np.array([row.label for row in rows])
    with run.precision():
        logits = teaching.logits(classifier, rows)
    calibration, _ = calibrate(logits, labels, 1 / np.bincount(labels)[labels])  # as if equally common
    texts = sorted({row.text for source in ("written", "restaurants") for row in mixture[source]})
    words = shared_words(texts, list(range(len(texts))), _LEAST_TEXTS)
    about = {"calibration": asdict(calibration), "words": dict(sorted(words.items()))}
    save_file(
        extract_adapter(classifier.module), output / f"{name}.safetensors", {"about": json.dumps(about)}
    )
    run.display.say(f"Wrote {output / name}.safetensors, with {calibration}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of public data sets.")
    parser.add_argument("model", choices=READY)
    parser.add_argument("--work", type=Path, default=Path("build/ready"), help="For checkpoints.")
    parser.add_argument("--output", type=Path, default=FOLDER)
    arguments = parser.parse_args()
    build(arguments.model, Sources(arguments.data), arguments.work, arguments.output)
