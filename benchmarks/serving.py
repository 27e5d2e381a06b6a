"""Load the server with clients that send one text each, check every answer, then overload it.

    python benchmarks/serving.py MODEL DATA/sst2/test.txt

The clients run on the same cores. The library's rate is that of one call with all the texts.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np

from antitone import load
from antitone.data.reading import read_examples
from clients import ask, serving
from record import described, record

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", type=Path)
parser.add_argument("data", type=Path)
parser.add_argument("--requests", type=int, default=20_000)
parser.add_argument("--clients", type=int, default=32)
arguments = parser.parse_args()
texts, classifier = read_examples([arguments.data], note=print).texts, load(arguments.model)
expected, started = {each.text: each for each in classifier.predictions(texts)}, time.perf_counter()
classifier.predictions(texts)
library = len(texts) / (time.perf_counter() - started)


def megabytes(pid: int) -> int:
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1000


with serving(arguments.model) as (process, port, start_up):
    requests, answers, memory = [[texts[n % len(texts)]] for n in range(arguments.requests)], [], []
    started, quarter = time.perf_counter(), -(-len(requests) // 4)
    for start in range(0, len(requests), quarter):
        answers += ask(port, "predict", requests[start : start + quarter], arguments.clients)
        memory.append(megabytes(process.pid))
    rate = len(requests) / (time.perf_counter() - started)
    flood = [status for status, *_ in ask(port, "predict", [texts[:8]] * 900, 900)]
    afterwards = [status for status, *_ in ask(port, "predict", requests[:200], arguments.clients)]

rows = [
    (expected[text], body["results"][0])
    for [text], (status, body, _) in zip(requests, answers, strict=True)
    if status == 200
]
waits = np.percentile([1000 * seconds for *_, seconds in answers], [50, 99]).round(1).tolist()
figures = {
    "start_up_seconds": start_up,
    "library_texts_a_second": round(library),
    "server_texts_a_second": round(rate),
    "p50_and_p99_ms": waits,
    "requests": len(requests),
    "lost": len(requests) - len(rows),
    "wrong": sum((right.text, right.label) != (row["text"], row["label"]) for right, row in rows),
    "largest_difference": max(
        abs(right.probabilities[right.label] - row["probabilities"][right.label]) for right, row in rows
    ),
    "megabytes_after_each_quarter": memory,
    "statuses_of_900_at_once": {str(status): flood.count(status) for status in set(flood)},
    "answered_of_200_afterwards": afterwards.count(200),
}
record("serving", described(classifier.model_), figures)
