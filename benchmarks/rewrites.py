"""Judge `flip`'s rewrites with models that take no part in making them.

    python benchmarks/rewrites.py MODEL DATA/sst2/test.txt
    python benchmarks/rewrites.py MODEL DATA/imdb_cad/test_original.csv --count 200 --fluency-count 60

The target is the opposite of the model's own label. A text with no rewrite counts as a failure.
"""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

from antitone import load
from antitone.data.reading import read_examples
from antitone.setting import DEFAULT_INFILL
from record import record

JUDGE, LANGUAGE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "openai-community/gpt2"

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("model", type=Path, help="of two classes")
parser.add_argument("data", type=Path)
parser.add_argument("--count", type=int, help="of random texts. Default: all")
parser.add_argument("--fluency-count", type=int, help="of their rewrites to give GPT-2. Default: all")
parser.add_argument("--infill", default=DEFAULT_INFILL)
parser.add_argument("--keep", type=Path, help="a JSON Lines file for the rewrites")
arguments = parser.parse_args()


def edit_distance(old: Sequence[str], new: Sequence[str]) -> int:
    row = list(range(len(new) + 1))
    for count, word in enumerate(old, 1):
        above, row = row, [count]
        for place, other in enumerate(new, 1):
            row.append(min(above[place] + 1, row[-1] + 1, above[place - 1] + (word != other)))
    return row[-1]


@torch.no_grad()
def surprise(texts: Sequence[str]) -> np.ndarray:
    """[texts, the nats and the tokens]"""
    tokenizer, model = (
        each.from_pretrained(LANGUAGE_MODEL) for each in (AutoTokenizer, AutoModelForCausalLM)
    )
    rows = (torch.tensor([[tokenizer.bos_token_id, *tokenizer(text).input_ids[:1023]]]) for text in texts)
    return np.array(
        [[float(model(ids, labels=ids).loss) * (ids.numel() - 1), ids.numel() - 1] for ids in rows]
    )


every = read_examples([arguments.data], note=print).texts
texts = [every[row] for row in np.random.default_rng(0).permutation(len(every))[: arguments.count]]
classifier = load(arguments.model)
classifier.flip(["A good start."], infill=arguments.infill)
started = time.perf_counter()
flips = classifier.flip(texts, infill=arguments.infill)
seconds = time.perf_counter() - started

made = [(each, each.rewrites[0]) for each in flips if each.rewrites]
verdicts = pipeline("text-classification", JUDGE)([rewrite.text for _, rewrite in made], truncation=True)
was_positive = [each.label == classifier.model_.scale.names[1] for each, _ in made]
judged = np.array([verdict["label"] == "POSITIVE" for verdict in verdicts]) != was_positive
flipped = np.array([rewrite.flipped for _, rewrite in made])
distances = [edit_distance(a.text.split(), b.text.split()) / len(a.text.split()) for a, b in made]
before, after = (surprise([pair[side].text for pair in made[: arguments.fluency_count]]) for side in (0, 1))
by_text = [np.exp(each[:, 0] / each[:, 1]) for each in (before, after)]
figures = {
    "texts": len(texts),
    "judged": judged.sum() / len(texts),
    "judged_and_flipped": (judged & flipped).sum() / len(texts),
    "flipped": flipped.sum() / len(texts),
    "edit_distance": np.mean(distances),
    "perplexity_texts": len(before),
    "perplexity_ratio": np.exp(np.divide(*after.sum(0)) - np.divide(*before.sum(0))),
    "median_ratio_by_text": np.median(by_text[1] / by_text[0]),
    "ratio_of_mean_perplexities": by_text[1].mean() / by_text[0].mean(),
    "texts_a_second": len(texts) / seconds,
}
case = [
    arguments.data.parent.name,
    Path(classifier.encoder).name,
    classifier.method,
    Path(arguments.infill).name,
]
record("rewrites", " ".join(case), {name: round(float(value), 4) for name, value in figures.items()})
if arguments.keep:
    arguments.keep.write_text("".join(json.dumps(each, default=vars) + "\n" for each in flips))
