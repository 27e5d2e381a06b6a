"""How much of the gain from people's counterfactuals do `augment`'s give?

    python benchmarks/augmentation.py DATA cebab --count 200
    python benchmarks/augmentation.py DATA imdb_cad

A raw encoder learns from some original reviews: alone, with people's opposites of them, and with `augment`'s.
It is scored on the test split's revised reviews.
"""

import argparse
import csv
from pathlib import Path
from random import Random
from statistics import fmean

from antitone import SentimentClassifier, load
from antitone.setting import RAW_ENCODER
from record import record

SIDES = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}
SIDES |= {side: side for side in SIDES.values()}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("name", choices=["cebab", "imdb_cad"])
parser.add_argument("--count", type=int, help="of originals. Default: all that have an opposite")
parser.add_argument("--encoder", default=RAW_ENCODER)
parser.add_argument("--epochs", type=int, default=3)
given = parser.parse_args()


def opposites(split: str) -> list[tuple[tuple[str, str], tuple[str, str]]]:
    """Each original that has a revision of the other side, with one such revision, as (text, label)."""
    originals, found = {}, {}
    for path in sorted((given.data / given.name).glob(f"{split}*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["label"] in SIDES]
        for row in rows:
            example = row["text"], SIDES[row["label"]]
            if row.get("version", path.stem).endswith("original"):
                originals[row["pair"]] = example
            elif row["pair"] in originals and originals[row["pair"]][1] != example[1]:
                found.setdefault(row["pair"], (originals[row["pair"]], example))
    return list(found.values())


pairs = opposites("train")
pairs = Random(0).sample(pairs, given.count or len(pairs))
originals, test = [original for original, _ in pairs], [revised for _, revised in opposites("test")]
augmented = [(row.text, row.label) for row in load("base").augment(*map(list, zip(*originals, strict=True)))]
sets = {"originals": originals, "people": [each for pair in pairs for each in pair], "augment": augmented}
figures = {"originals_count": len(originals), "rewrites": len(augmented) - len(originals), "test": len(test)}
for name, examples in sets.items():
    accuracies = []
    for seed in range(3):
        classifier = SentimentClassifier(
            method="plain", encoder=given.encoder, epochs=given.epochs, seed=seed, verbose=False
        )
        classifier.fit(*map(list, zip(*examples, strict=True)))
        accuracies.append(round(100 * classifier.score(*map(list, zip(*test, strict=True))), 1))
    figures[name] = accuracies
    print(name, accuracies, flush=True)
alone, people, ours = (fmean(figures[name]) for name in sets)
figures["share_of_gain"] = round((ours - alone) / (people - alone), 2)
record("augmentation", f"{given.name} {Path(given.encoder).name}", figures, timed=False)
