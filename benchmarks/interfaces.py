"""Time the command and the Python API on one text, on sentences and on long reviews.

    python benchmarks/interfaces.py MODEL SENTENCES REVIEWS [--peer NAME]

A command's time includes start-up; Python's is that of a call to a loaded model. The peer is a Transformers
pipeline with batches of 32, timed on the same sentences.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from antitone import load
from antitone.data.reading import read_examples
from record import ANTITONE, record, recorded, timed

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", type=Path)
parser.add_argument("sentences", type=Path, help="a labelled file of short texts")
parser.add_argument("reviews", type=Path, help="a labelled file of long ones")
parser.add_argument("--sentence-count", type=int, default=2000)
parser.add_argument("--review-count", type=int, default=10_000)
parser.add_argument("--flip-count", type=int, default=200, help="how many sentences to flip and explain")
parser.add_argument("--only", default="", help="time only the jobs whose name starts so, such as explain")
parser.add_argument("--peer", help="a Hugging Face sentiment classifier")
arguments = parser.parse_args()
sentences = read_examples([arguments.sentences], note=print).texts[: arguments.sentence_count]
reviews = read_examples([arguments.reviews], note=print).texts[: arguments.review_count]
classifier = load(arguments.model)


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return round(time.perf_counter() - started, 3)


def both(action: str, texts: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = timed([*ANTITONE, action, arguments.model, path], quiet=True)
    call = getattr(classifier, action)
    call(sentences[-3:])
    return {
        "command_seconds": command["seconds"],
        "command_peak_gb": command["peak_gb"],
        "python_seconds": seconds(lambda: call(texts)),
    }


few = arguments.flip_count
jobs = {
    "predict 1 sentence": sentences[:1],
    f"predict {len(sentences)} sentences": sentences,
    f"predict {len(reviews)} reviews": reviews,
    f"flip {few} sentences": sentences[:few],
    "explain 1 sentence": sentences[:1],
    f"explain {few} sentences": sentences[:few],
    f"explain {few // 10} reviews": reviews[: few // 10],
}
case = f"{Path(classifier.encoder).name} {classifier.method}"
figures = recorded("interfaces").get(case, {}) if arguments.only else {}
figures["--help, median of 9"] = sorted(timed([*ANTITONE, "--help"])["seconds"] for _ in range(9))[4]
figures |= {job: both(job.split()[0], texts) for job, texts in jobs.items() if job.startswith(arguments.only)}
if arguments.peer:
    from transformers import pipeline

    peer = pipeline("text-classification", arguments.peer)
    peer(sentences[-3:])
    figures[f"{arguments.peer}, {len(sentences)} sentences"] = seconds(lambda: peer(sentences, batch_size=32))
record("interfaces", case, figures)
