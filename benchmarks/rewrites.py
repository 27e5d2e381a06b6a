"""Have `flip`'s rewrites of unseen texts read blind, beside those of other systems.

    python benchmarks/rewrites.py draw DATA WORK                 # the texts, in WORK/texts.json
    python benchmarks/rewrites.py flip WORK NAME [--model M] [--infill I]   # once for each system
    python benchmarks/rewrites.py shuffle WORK READING           # READING/items.tsv and its rubric
    python benchmarks/rewrites.py score WORK READING/verdicts.tsv

`flip` uses only the documented Python interface, so it also runs an earlier release.
"""

import argparse
import csv
import gzip
import json
import shutil
import time
import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from antitone import load

FIELDS = ["android_apps", "uber_app", "bank_apps", "hotels", "drugs", "amazon_categories", "employers"]
OTHER = {"negative": "positive", "positive": "negative"}
QUESTIONS = ("grammatical", "reversed", "faithful")
SURE = 0.8  # `base`'s probability of a review's label, for one of its sentences to count as opinionated


def draw(data: Path, work: Path, half: int, counts: Sequence[int]) -> None:
    """Evenly by field and side: sentences of 4 to 40 words, and reviews of 2 to 8 sentences."""
    from antitone.text.sentences import sentences

    base, random, drawn = load("base"), Random(0), []

    def candidates(field: str, label: str, kind: str):
        with gzip.open(data / field / "all.csv.gz", "rt", encoding="utf-8", newline="") as file:
            texts = sorted({row["text"] for row in csv.DictReader(file) if row["label"] == label})
        texts = [text for text in texts if zlib.crc32(text.encode()) % 2 == half]
        for text in random.sample(texts, len(texts)):
            parts = [text[start:end].strip() for start, end in sentences(text)] or [""]
            text = random.choice(parts) if kind == "sentence" else text.strip()
            if 4 <= len(text.split()) <= 40 if kind == "sentence" else 2 <= len(parts) <= 8:
                probabilities = base.predictions([text])[0].probabilities or {}
                if probabilities.get(label, 0) >= SURE:
                    yield {"kind": kind, "field": field, "text": text, "to": OTHER[label]}

    groups = [(field, label) for field in FIELDS for label in OTHER]
    for kind, count in zip(("sentence", "review"), counts, strict=True):
        for number, group in enumerate(groups):
            drawn += islice(candidates(*group, kind), len(range(number, count, len(groups))))
    work.mkdir(parents=True, exist_ok=True)
    (work / "texts.json").write_text(json.dumps(drawn))


def flip(work: Path, name: str, model: str, options: dict[str, str]) -> None:
    texts, classifier = json.loads((work / "texts.json").read_text()), load(model)
    classifier.flip(["A good start."], **options)
    results, seconds = {}, {}
    for kind in ("sentence", "review"):
        started, chosen = time.process_time(), [each["text"] for each in texts if each["kind"] == kind]
        for result in classifier.flip(chosen, **options):
            results[result.text] = next((each.text for each in result.rewrites if each.flipped), None)
        seconds[kind] = time.process_time() - started
    found = {"rewrites": [results[each["text"]] for each in texts], "cpu_seconds": seconds}
    (work / f"{name}.system.json").write_text(json.dumps(found))


def systems(work: Path) -> dict[str, dict]:
    paths = sorted(work.glob("*.system.json"))
    return {path.name.removesuffix(".system.json"): json.loads(path.read_text()) for path in paths}


def shuffle(work: Path, reading: Path) -> None:
    """Only rewrites marked `flipped` are read, and one that two systems share is read once."""
    texts = json.loads((work / "texts.json").read_text())
    made = {
        (row, text) for each in systems(work).values() for row, text in enumerate(each["rewrites"]) if text
    }
    items = Random(0).sample(sorted(made), len(made))
    (work / "key.json").write_text(json.dumps(items))
    reading.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("rewrites_rubric.md"), reading / "rubric.md")
    lines = [["id", "original", "target", "rewrite"]]
    lines += [[str(at), texts[row]["text"], texts[row]["to"], text] for at, (row, text) in enumerate(items)]
    table = "".join("\t".join(" ".join(cell.split()) for cell in line) + "\n" for line in lines)
    (reading / "items.tsv").write_text(table, "utf-8")


def score(work: Path, verdicts: Path) -> None:
    from record import record

    texts, key = (json.loads((work / name).read_text()) for name in ("texts.json", "key.json"))
    with verdicts.open(newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        answers = {tuple(key[int(row["id"])]): [row[each] == "1" for each in QUESTIONS] for row in rows}
    for name, system in systems(work).items():
        for kind in ("sentence", "review"):
            asked = [row for row, each in enumerate(texts) if each["kind"] == kind]
            made = [(row, system["rewrites"][row]) for row in asked if system["rewrites"][row]]
            passed = np.array([answers[each] for each in made])
            figures = {
                "texts": len(asked),
                "flipped": len(made),
                "clean": passed.all(1).sum(),
                "clean_of_flipped": passed.all(1).mean(),
                "clean_of_all": passed.all(1).sum() / len(asked),
                "edit_distance": np.mean([edit_distance(texts[row]["text"], text) for row, text in made]),
                "texts_a_cpu_second": len(asked) / system["cpu_seconds"][kind],
            } | dict(zip(QUESTIONS, passed.mean(0), strict=True))
            record("rewrites", f"{name} {kind}", {key: round(float(v), 3) for key, v in figures.items()})


def edit_distance(original: str, rewrite: str) -> float:
    """In words, over the original's length."""
    old, new = original.split(), rewrite.split()
    row = list(range(len(new) + 1))
    for count, word in enumerate(old, 1):
        above, row = row, [count]
        for place, other in enumerate(new, 1):
            row.append(min(above[place] + 1, row[-1] + 1, above[place - 1] + (word != other)))
    return row[-1] / len(old)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["draw", "flip", "shuffle", "score"])
    parser.add_argument("first", type=Path)
    parser.add_argument("second", type=Path)
    parser.add_argument(
        "--dev", action="store_true", help="draw from the half of each field that is for tuning"
    )
    parser.add_argument("--counts", type=int, nargs=2, default=(200, 50), help="of sentences and of reviews")
    parser.add_argument("--model", default="base")
    parser.add_argument("--infill")
    given = parser.parse_args()
    if given.step == "draw":
        draw(given.first, given.second, int(not given.dev), given.counts)
    elif given.step == "flip":
        flip(given.first, str(given.second), given.model, {"infill": given.infill} if given.infill else {})
    else:
        {"shuffle": shuffle, "score": score}[given.step](given.first, given.second)
