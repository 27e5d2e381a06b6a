"""Score the ready models with no labels, beside DistilBERT SST-2, VADER and zero-shot BART.

    python benchmarks/ready_models.py DATA fields|peers|zero-shot|public

Every model reads the same texts, in bfloat16 where the processor has it. The peers read a text's first 512
tokens. With --dev it scores the dev halves, and records nothing.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import f1_score

from antitone import load
from antitone.model.metrics import reliability
from antitone.networks.modules.hardware import computing_in
from fields import FIELDS, SIDES, Sample, balanced_accuracy, half, table
from record import record

_EACH, _NEUTRAL, _EACH_FOR_BART = 300, 100, 60  # texts of each side in a field
Labeller = Callable[[list[str]], np.ndarray]


def scored(name: str, label: Labeller, each: int) -> None:
    samples = {field: sample(field).first(negative=each, positive=each) for field in FIELDS}
    report(name, {field: balanced_accuracy(own.labels, label(own.texts)) for field, own in samples.items()})


def sample(field: str) -> Sample:
    return half(arguments.data, field, test=not arguments.dev)


def report(case: str, figures: dict[str, float], mean: bool = True) -> None:
    figures = figures | ({"mean": round(float(np.mean(list(figures.values()))), 2)} if mean else {})
    print(case, figures) if arguments.dev else record("ready_models", case, figures, timed=False)


def sided(positive: np.ndarray) -> np.ndarray:
    return np.where(positive, "positive", "negative")


def fields() -> None:
    model, two, few, three, pooled = load("base", precision="auto").model_, {}, {}, {}, []
    for field in FIELDS:
        own = sample(field).first(negative=_EACH, neutral=_NEUTRAL, positive=_EACH)
        probabilities = model.probabilities(own.texts)
        found = sided(probabilities[:, 2] > probabilities[:, 0])
        for figures, each in ((two, _EACH), (few, _EACH_FOR_BART)):
            rows = np.concatenate([np.flatnonzero(own.labels == side)[:each] for side in SIDES[::2]])
            figures[field] = balanced_accuracy(own.labels[rows], found[rows])
        if "neutral" in own.labels:
            three[field] = balanced_accuracy(own.labels, np.array(SIDES)[probabilities.argmax(1)])
        ends = probabilities[own.labels != "neutral"][:, ::2]
        pooled.append((ends / ends.sum(1, keepdims=True), own.labels[own.labels != "neutral"] == "positive"))
    report("base, two classes", two)
    report("base, on BART's rows", few)
    report("base, three classes", three)
    probabilities, labels = map(np.concatenate, zip(*pooled, strict=True))
    bins = reliability(probabilities, labels.astype(int))
    error = sum(each.count * abs(each.confidence - each.accuracy) for each in bins) / len(labels)
    report("base, calibration", {"two_class_error": round(error, 4), "texts": len(labels)}, mean=False)


def peers() -> None:
    from transformers import pipeline
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer().polarity_scores
    scored("VADER", lambda texts: sided(np.array([vader(text)["compound"] >= 0 for text in texts])), _EACH)
    peer = pipeline("text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")

    def label(texts: list[str]) -> np.ndarray:
        order = np.argsort(list(map(len, texts)))
        with computing_in("auto", torch.device("cpu")):
            found = peer([texts[row] for row in order], batch_size=8, truncation=True)
        return np.array([each["label"].lower() for each in found])[np.argsort(order)]

    scored("DistilBERT SST-2", label, _EACH)


def zero_shot() -> None:
    from transformers import pipeline

    peer = pipeline("zero-shot-classification", "facebook/bart-large-mnli")
    peer.tokenizer.model_max_length = 512

    def label(texts: list[str]) -> np.ndarray:
        with computing_in("auto", torch.device("cpu")), torch.no_grad():
            found = peer(texts, list(SIDES[::2]), hypothesis_template="This review is {}.", batch_size=2)
        return np.array([each["labels"][0] for each in found])

    scored("BART zero-shot", label, _EACH_FOR_BART)


def public() -> None:
    """The test splits of sets whose training splits the models learnt from."""

    def answers(name: str, rows: list[dict[str, str]]) -> tuple[np.ndarray, np.ndarray]:
        found = load(name, precision="auto").model_.probabilities([row["text"] for row in rows])
        return np.array([row["label"] for row in rows]), np.array(SIDES)[found.argmax(1)]

    tweets = table(arguments.data / ("tweeteval/dev.csv.gz" if arguments.dev else "tweets/all.csv"))
    report("base, tweets", {"macro_recall": balanced_accuracy(*answers("base", tweets))}, mean=False)
    rows = table(arguments.data / "tweets_multilingual" / f"{'dev' if arguments.dev else 'test'}.csv.gz")
    (truth, found), languages = (
        answers("base-multilingual", rows),
        np.array([row["language"] for row in rows]),
    )
    scores = {
        str(name): round(
            100 * f1_score(truth[languages == name], found[languages == name], average="macro"), 2
        )
        for name in np.unique(languages)
    }
    report("base-multilingual, macro F1", scores)


if __name__ == "__main__":
    cases = {"fields": fields, "peers": peers, "zero-shot": zero_shot, "public": public}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="+", choices=cases)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    for case in arguments.cases:
        cases[case]()
