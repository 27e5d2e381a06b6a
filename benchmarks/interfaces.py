"""Time every feature through the command, Python and HTTP, on one text, on sentences and on long reviews.

    python benchmarks/interfaces.py MODEL DATA/sst2/train.txt DATA/yelp5/test.csv.gz

The jobs are 2,000 sentences and 10,000 reviews. One that would take over `--seconds` is cut to as many texts
as fit; the result says how many. A command's time includes its start-up; Python's and the server's start-ups
are timed once. `train` is one epoch of the model's own method and encoder. Ratings become two classes.
"""

import argparse
import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from antitone import SentimentClassifier, load
from antitone.data.reading import read_examples
from antitone.model.model import chunks
from antitone.server.service import SIZES
from clients import ask, serving
from record import ANTITONE, described, record, timed

FEWEST = {"predict": 20, "explain": 4, "flip": 4, "audit": 40, "train": 60}
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", type=Path, help="of two classes")
parser.add_argument("sentences", type=Path, help="a labelled file of short texts")
parser.add_argument("reviews", type=Path, help="a file of long ones, with stars")
parser.add_argument("--seconds", type=float, default=600)
parser.add_argument("--features", default=",".join(FEWEST))
arguments = parser.parse_args()
sentences, reviews = (
    read_examples([arguments.sentences], note=print),
    read_examples([arguments.reviews], note=print),
)
classifier = load(arguments.model)
names, recipe = classifier.model_.scale.names, {"method": classifier.method, "encoder": classifier.encoder}
labelled = {
    size: [
        (text, names[int(side > 0)])
        for text, side in zip(each.texts, each.scale.sides[each.labels], strict=True)
    ]
    for size, each in {
        "sentences": sentences.take(range(2000)),
        "reviews": reviews.take(range(10_000)),
    }.items()
}


def in_python(feature: str, rows: list[tuple[str, str]]) -> float:
    texts, labels = map(list, zip(*rows, strict=True))
    started = time.perf_counter()
    if feature == "train":
        SentimentClassifier(**recipe, epochs=1, settings={"min_batches": 0}, verbose=False).fit(texts, labels)
    else:
        getattr(classifier, feature)(texts, *[labels] * (feature == "audit"))
    return round(time.perf_counter() - started, 3)


def by_command(feature: str, rows: list[tuple[str, str]]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
        flags = [f"--{key}={value}" for key, value in recipe.items()]
        training = [path, "-o", Path(folder, "model"), "--epochs=1", "--set=min_batches=0", *flags]
        cost = timed(
            [*ANTITONE, feature, *(training if feature == "train" else [arguments.model, path])], quiet=True
        )
    return {"command": cost["seconds"]}


def over_http(port: int, feature: str, rows: list[tuple[str, str]]) -> float:
    (most, characters), texts = SIZES[feature], [text for text, _ in rows]
    parts = [
        each for at in range(0, len(texts), most) for each in chunks(texts[at : at + most], characters // 2)
    ]
    answers = ask(port, feature, parts)
    if {status for status, *_ in answers} != {200}:
        raise SystemExit(f"{feature} was refused")
    return round(sum(seconds for *_, seconds in answers), 3)


script = f"import antitone; antitone.load({str(arguments.model)!r})"
figures = {
    "--help": timed([*ANTITONE, "--help"])["seconds"],
    "python start-up": timed([sys.executable, "-c", script])["seconds"],
}
with serving(arguments.model) as (_, port, figures["server start-up"]):
    for feature in arguments.features.split(","):
        python, few = partial(in_python, feature), FEWEST[feature]
        python(labelled["sentences"][-few:])
        jobs = {}
        if feature in SIZES:
            jobs["one text"] = labelled["sentences"][:1]
            over_http(port, feature, labelled["sentences"][-1:])
        for size, rows in labelled.items():
            count = few
            while count < len(rows) and (seconds := python(rows[-count:])) < arguments.seconds / 8:
                count *= 3
            jobs[size] = (
                rows if count >= len(rows) else rows[: max(few, int(count * arguments.seconds / seconds))]
            )
        for size, rows in jobs.items():
            found = {"texts": len(rows), "python": python(rows)} | by_command(feature, rows)
            figures[f"{feature}, {size}"] = found | (
                {"http": over_http(port, feature, rows)} if feature in SIZES else {}
            )
record("interfaces", described(classifier.model_), figures)
