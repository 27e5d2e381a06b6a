"""Draw accuracy against the share of words kept, for selectors and for random deletion.

    python benchmarks/kept_words.py DATA/sst2 PLAIN_MODEL SELECTOR_MODEL... -o docs/images/kept-words.svg

Each selector was trained at one share; for the others its threshold is set again on dev. The plain model also
reads the first selector's words, to show whether they serve a classifier that never trained with it.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from antitone.data.reading import read_examples
from antitone.methods.selector.sampling import set_threshold
from antitone.model.folder import load_model
from antitone.networks.classifier import SinglePredictor
from antitone.text.passages import Passages
from record import record, recorded

SHARES = (0.1, 0.2, 0.35, 0.6)

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path, help="a folder with dev and test files")
parser.add_argument("plain", type=Path)
parser.add_argument("selectors", type=Path, nargs="*", help="with none, only draws what is recorded")
parser.add_argument("-o", "--output", type=Path, required=True)
arguments = parser.parse_args()


def measure() -> dict[str, list[list[float]]]:
    plain = load_model(arguments.plain)
    dev, test = (
        read_examples([next(arguments.data.glob(f"{part}.*"))], scale=plain.scale, note=print)
        for part in ("dev", "test")
    )
    passages, random = Passages(test.texts), np.random.default_rng(0)
    lines: dict[str, list[list[float]]] = {}

    def add(name: str, reader: SinglePredictor, places: list[np.ndarray]) -> None:
        labels = reader.decide([passages.render(*kept) for kept in enumerate(places)]).log_probs.argmax(1)
        kept = np.array([len(row) for row in places])
        # The mean share of a text, the accuracy, and the share of all the words.
        point = (
            (kept / passages.lengths).mean(),
            (labels == test.labels).mean(),
            kept.sum() / passages.lengths.sum(),
        )
        lines.setdefault(name, []).append([round(100 * value, 2) for value in point])

    for number, path in enumerate(arguments.selectors):
        predictor = load_model(path).predictor
        selector = predictor.selector
        name = "selector" if selector.module.probe else "selector without the gist"
        held_out, embedded = map(predictor.embeddings.embed, (dev.texts, test.texts))
        for share in SHARES:
            set_threshold(selector, held_out, share)
            places = selector.select(embedded)
            add(name, predictor.reader, places)
            if not number:
                add("its words, read by the plain model", plain.predictor, places)
    for share in SHARES:
        places = [
            np.sort(random.permutation(n)[: max(1, round(share * n))]) for n in passages.lengths.tolist()
        ]
        add("random deletion", plain.predictor, places)
    add("full text", plain.predictor, [np.arange(length) for length in passages.lengths])
    return lines


if arguments.selectors:
    record("kept_words", arguments.data.name, {"lines": measure()})
lines = recorded("kept_words")[arguments.data.name]["lines"]
figure = Figure(figsize=(6.4, 4), layout="constrained")
axes = figure.subplots()
axes.axhline(lines.pop("full text")[0][1], color="black", linewidth=1, label="full text")
ranked = sorted(lines.items(), key=lambda line: -sum(point[1] for point in line[1]))
for (name, points), style in zip(ranked, ("o-", "s--", "^-.", "x:"), strict=False):
    axes.plot(*np.array(points).T[:2], style, label=name)
axes.set(xlabel="words kept, mean over texts", ylabel="test accuracy", xlim=(0, None))
for axis in (axes.xaxis, axes.yaxis):
    axis.set_major_formatter(PercentFormatter(decimals=0))
axes.grid(alpha=0.3)
axes.legend(loc="lower right")
figure.savefig(arguments.output)
