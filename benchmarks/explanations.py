"""Compare word scores with human labels, and with what the model does when its top words are removed.

    python benchmarks/explanations.py MODEL DATA/sst_words/test.csv --train DATA/sst2/train.txt --count 300
    python benchmarks/explanations.py MODEL DATA/movie_rationales/dev.csv --count 20 --longest 450

The fall in confidence is that of the predicted label, once the 5%, 10% and 20% of words that pull hardest
towards it are deleted, averaged over the three. Agreement with rationales is the average precision of the
words, ranked by their pull towards the true label. Every explainer but antitone needs a `plain` model.
"""

import argparse
import csv
import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

import explainers
from antitone.data.reading import read_examples
from antitone.model.folder import load_model
from record import record

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", type=Path)
parser.add_argument("data", type=Path, help="a table with word_labels or rationale_spans")
parser.add_argument("--explainers", default="antitone,integrated-gradients,lime,random")
parser.add_argument("--count", type=int, help="use a random sample of so many texts")
parser.add_argument("--longest", type=int, help="leave out texts of more words")
parser.add_argument("--lime-samples", type=int, default=500)
parser.add_argument("--train", type=Path, help="labelled texts, for logistic-regression")
parser.add_argument("--no-removal", action="store_true", help="skip the fall in confidence")
arguments = parser.parse_args()

with arguments.data.open(newline="") as file:
    rows = [row for row in csv.DictReader(file) if len(row["text"].split()) <= (arguments.longest or np.inf)]
rows = [rows[index] for index in np.random.default_rng(0).permutation(len(rows))[: arguments.count]]
texts, model = [row["text"] for row in rows], load_model(arguments.model)
EXPLAINERS = {
    "antitone": partial(explainers.antitone, model),
    "integrated-gradients": partial(explainers.integrated_gradients, model),
    "integrated-gradients-5": partial(explainers.integrated_gradients, model, steps=5),
    "lime": partial(explainers.lime, model, samples=arguments.lime_samples),
    "leave-one-out": partial(explainers.leave_one_out, model),
    "each-word-alone": partial(explainers.each_word_alone, model),
    "logistic-regression": lambda texts: explainers.logistic_regression(
        read_examples([arguments.train], note=print), texts
    ),
    "random": explainers.random_choice,
}


def word_auc(scores: explainers.Scores) -> dict[str, float]:
    """Positive against negative words: all of them, and those whose polarity opposes their sentence's."""
    labels = [np.array(row["word_labels"].split(), int) - 2 for row in rows]
    opposed = np.concatenate(
        [words * (int(row["label"]) - 2) < 0 for words, row in zip(labels, rows, strict=True)]
    )
    truth, found = np.concatenate(labels), np.concatenate(scores)
    groups = {"word_auc": truth != 0, "opposed_word_auc": opposed}
    return {name: roc_auc_score(truth[among] > 0, found[among]) for name, among in groups.items()}


def agreement(scores: explainers.Scores) -> dict[str, float]:
    precisions = []
    for row, found in zip(rows, scores, strict=True):
        marked = np.zeros(len(found), bool)
        for span in row["rationale_spans"].split():
            marked[slice(*map(int, span.split(":")))] = True
        if marked.any():
            precisions.append(
                average_precision_score(marked, found if row["label"] == "positive" else -found)
            )
    return summary("rationale_precision", np.array(precisions))


def fall_in_confidence(scores: explainers.Scores) -> dict[str, float]:
    before, falls = model.probabilities(texts), []
    labels, every = before.argmax(1), np.arange(len(texts))
    for share in (0.05, 0.1, 0.2):
        shorter = []
        for text, found, label in zip(texts, scores, labels, strict=True):
            top = np.argsort(-found if label else found)[: max(1, round(share * len(found)))]
            shorter.append(" ".join(np.delete(text.split(), top)))
        falls.append((before - model.probabilities(shorter))[every, labels])
    return summary("fall_in_confidence", np.mean(falls, 0))


def summary(name: str, values: np.ndarray) -> dict[str, float]:
    return {name: values.mean(), f"{name}_standard_error": values.std(ddof=1) / len(values) ** 0.5}


for name in arguments.explainers.split(","):
    EXPLAINERS[name](["a fine film"])  # imports and first calls are not timed
    started = time.perf_counter()
    scores = EXPLAINERS[name](texts)
    figures = {"texts_per_second": len(texts) / (time.perf_counter() - started)}
    figures |= word_auc(scores) if "word_labels" in rows[0] else agreement(scores)
    figures |= {} if arguments.no_removal else fall_in_confidence(scores)
    data = f"{arguments.data.parent.name}/{arguments.data.stem}"
    case = f"{data} {len(texts)} {Path(model.settings['encoder']).name} {model.settings['method']} {name}"
    if model.settings.get("word_training", "supervised") != "supervised":
        case += f" {model.settings['word_training']}"
    record("explanations", case, {key: round(float(value), 4) for key, value in figures.items()})
