"""How well training from `base` learns a field, from a few labels or from many.

    python benchmarks/learning.py DATA few|unsure|setfit|many [--released CHECKOUT]

Labels come from a field's dev half, in its own proportions, and models are scored on its test half. With
--dev they are scored on other rows of the dev half, and nothing is recorded. `many` also trains the default
of the antitone in CHECKOUT.
"""

import argparse
import csv
import os
import resource
import subprocess
import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from antitone import SentimentClassifier, load
from antitone.networks.classifier import Classifier
from antitone.networks.modules.classifier import ClassifierModule
from antitone.networks.modules.hardware import computing_in
from antitone.networks.modules.pretrained import load_pretrained
from antitone.setting import RAW_ENCODER
from fields import FIELDS, Sample, balanced_accuracy, half
from record import ANTITONE, record

_FEW, _DRAWS, _EACH, _POOL = 32, 3, 200, 800
_CPU = torch.device("cpu")


@cache
def parts(field: str) -> tuple[Sample, Sample]:
    """The rows to learn from, and those to score on."""
    known = half(arguments.data, field, test=False).two_sided(10**6)
    if arguments.dev:
        known, scored = (
            known.take(np.arange(0, len(known.texts), 2)),
            known.take(np.arange(1, len(known.texts), 2)),
        )
    else:
        scored = half(arguments.data, field, test=True)
    return known, scored.first(negative=_EACH, positive=_EACH)


def drawn(known: Sample, size: int, seed: int) -> Sample:
    """At random, but with at least two of each label."""
    random = np.random.default_rng(seed)
    while True:
        sample = known.take(random.permutation(len(known.texts))[:size])
        if min((sample.labels == side).sum() for side in ("negative", "positive")) >= 2:
            return sample


@cache
def base_features(field: str) -> np.ndarray:
    """Few labels leave the encoder as it is, so each field's texts are read once."""
    classifier = load("base").model_.classifier
    with computing_in("auto", _CPU):
        return classifier.logits_and_features(classifier.tokenizer.encode(parts(field)[1].texts))[1]


def head_score(model: SentimentClassifier, field: str) -> float:
    head, calibration = model.model_.classifier.module.head, model.model_.predictor.calibration
    log_probs = calibration.log_probs(head(torch.from_numpy(base_features(field))).detach().numpy())
    found = np.where(log_probs[:, -1] > log_probs[:, 0], "positive", "negative")
    return balanced_accuracy(parts(field)[1].labels, found)


def ours(sample: Sample, field: str) -> float:
    return head_score(SentimentClassifier(verbose=False).fit(sample.texts, sample.labels), field)


def report(case: str, figures: dict[str, list[float]]) -> None:
    summary = figures | {"mean": round(float(np.mean(list(figures.values()))), 2)}
    print(case, summary) if arguments.dev else record("learning", case, summary, timed=False)


def few() -> None:
    tokenizer, encoder = load_pretrained(RAW_ENCODER, 0.0)
    encoder.forward = encoder.mean_state
    raw = Classifier(ClassifierModule(encoder, 2), tokenizer)

    def embedded(texts: list[str]) -> np.ndarray:
        with computing_in("auto", _CPU):
            return raw.logits_and_features(tokenizer.encode([f"query: {text}" for text in texts]))[1]

    base, tuned, frozen = load("base"), {}, {}
    for field in FIELDS:
        known, scored = parts(field)
        samples, vectors = [drawn(known, _FEW, seed) for seed in range(_DRAWS)], embedded(scored.texts)
        tuned[field], frozen[field] = [ours(sample, field) for sample in samples], []
        for sample in samples:
            peer = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
            found = peer.fit(embedded(sample.texts), sample.labels).predict(vectors)
            frozen[field].append(balanced_accuracy(scored.labels, found))
    report("no labels", {field: [head_score(base, field)] for field in FIELDS})
    report("32 labels", tuned)
    report("32 labels, frozen embeddings", frozen)


def unsure() -> None:
    base, chosen, random = load("base", precision="auto", classes=2), {}, {}
    for field in FIELDS:
        pool = parts(field)[0].two_sided(_POOL)
        chosen[field] = [ours(pool.take(base.unsure(pool.texts, 100)), field)]
        random[field] = [ours(drawn(pool, 100, seed), field) for seed in range(_DRAWS)]
    report("100 unsure labels", chosen)
    report("100 random labels", random)


def setfit() -> None:
    """On the first draw, with SetFit's own defaults and a small encoder."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    figures = {}
    for field in arguments.fields:
        known, scored = parts(field)
        sample = drawn(known, _FEW, seed=0)
        model = SetFitModel.from_pretrained(
            "sentence-transformers/all-MiniLM-L6-v2", head_params={"class_weight": "balanced"}
        )
        rows = Dataset.from_dict({"text": sample.texts, "label": sample.labels.tolist()})
        with tempfile.TemporaryDirectory() as folder:
            settings = TrainingArguments(
                folder, save_strategy="no", report_to="none", show_progress_bar=False
            )
            trainer = Trainer(model, settings, train_dataset=rows)
            trainer.train()
        figures[field] = [balanced_accuracy(scored.labels, np.array(model.predict(scored.texts)))]
    report("32 labels, SetFit", figures)


def many() -> None:
    """Through the command, with no flags. The time is the processor's, start-up included."""
    checkouts = {"now": None} | ({"released": arguments.released} if arguments.released else {})
    for field in arguments.fields:
        known, scored = parts(field)
        known, figures = known.two_sided(arguments.rows), {}
        for name, checkout in checkouts.items():
            with tempfile.TemporaryDirectory() as folder:
                with Path(folder, "train.csv").open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(
                        [("text", "label"), *zip(known.texts, known.labels, strict=True)]
                    )
                environment = os.environ | ({"PYTHONPATH": str(checkout / "src")} if checkout else {})
                command = [*ANTITONE, "train", f"{folder}/train.csv", "-o", f"{folder}/model"]
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                subprocess.run(command + ([] if checkout else arguments.set), env=environment, check=True)
                seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
                model = load(f"{folder}/model", precision="auto")
                found = model.labels_[model.model_.log_probs(scored.texts).argmax(1)]
            figures[name] = {"score": balanced_accuracy(scored.labels, found), "seconds": round(seconds)}
        figures["rows"] = len(known.texts)
        print(field, figures) if arguments.dev else record("learning", f"many, {field}", figures, timed=False)


if __name__ == "__main__":
    cases = {"few": few, "unsure": unsure, "setfit": setfit, "many": many}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--released", type=Path)
    parser.add_argument("--fields", nargs="+", default=FIELDS, help="For `setfit` and `many`.")
    parser.add_argument("--rows", type=int, default=10**6, help="The most that `many` learns from.")
    parser.add_argument("--set", action="append", default=[], type="--set={}".format, help="For `many`.")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    for case in arguments.cases:
        cases[case]()
