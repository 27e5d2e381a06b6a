"""Time prediction against DistilBERT fine-tuned on SST-2, all in one run and in turns.

    python benchmarks/peers.py DATA/sst2/test.txt MODEL...

Each rate includes tokenising, and is the best of the rounds. The peer's ONNX is its graph after ONNX
Runtime's Transformer optimiser and dynamic quantiser, given batches of 32 sorted by length.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from antitone import load
from antitone.data.reading import read_examples
from record import described, record

PEER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("models", type=Path, nargs="+")
parser.add_argument("--rounds", type=int, default=2)
arguments = parser.parse_args()
test, tokenizer = read_examples([arguments.data], note=print), AutoTokenizer.from_pretrained(PEER)
peer, piped = (
    AutoModelForSequenceClassification.from_pretrained(PEER).eval(),
    pipeline("text-classification", PEER),
)


def sorted_batches(logits: Callable[[dict], np.ndarray], texts: list[str]) -> np.ndarray:
    order = np.argsort([len(ids) for ids in tokenizer(texts).input_ids])
    batches = ([texts[row] for row in order[at : at + 32]] for at in range(0, len(texts), 32))
    found = [logits(tokenizer(batch, padding=True, return_tensors="np")) for batch in batches]
    return np.concatenate(found)[np.argsort(order)]


@torch.no_grad()
def in_bfloat16(batch: dict) -> np.ndarray:
    with torch.autocast("cpu", torch.bfloat16):
        return peer(*(torch.from_numpy(batch[name]) for name in NAMES)).logits.float().numpy()


NAMES = ["input_ids", "attention_mask"]
with tempfile.TemporaryDirectory() as folder:
    plain, fused, small = (f"{folder}/{name}.onnx" for name in ("plain", "fused", "small"))
    sample = tokenizer(["a b c", "d"], padding=True, return_tensors="pt")
    free = {name: {0: "rows", 1: "tokens"} for name in NAMES}
    torch.onnx.export(
        peer, tuple(sample[name] for name in NAMES), plain, input_names=NAMES, dynamic_axes=free, dynamo=False
    )
    optimize_model(plain, "bert", 12, 768).save_model_to_file(fused)
    quantize_dynamic(fused, small, extra_options={"DefaultTensorType": 1})
    session = onnxruntime.InferenceSession(small)

runners = {
    "peer: pipeline, batches of 32": lambda texts: np.eye(2)[
        [int(each["label"] == "POSITIVE") for each in piped(texts, batch_size=32)]
    ],
    "peer: bfloat16, sorted": partial(sorted_batches, in_bfloat16),
    "peer: int8 ONNX, sorted": partial(
        sorted_batches, lambda batch: session.run(None, {name: batch[name] for name in NAMES})[0]
    ),
}
for path in arguments.models:
    model = load(path).model_
    runners[described(model)] = model.probabilities
    if model.engine == "torch" and path == arguments.models[0]:
        runners[f"{described(model)}, bfloat16"] = load(path, precision="bfloat16").model_.probabilities

figures, floats = {name: {"texts_a_second": 0} for name in runners}, {}
for _ in range(arguments.rounds):
    for name, run in runners.items():
        run(test.texts[:40])
        started, floats[name] = time.perf_counter(), run(test.texts)
        rate = round(len(test) / (time.perf_counter() - started))
        figures[name] = {
            "texts_a_second": max(rate, figures[name]["texts_a_second"]),
            "accuracy": round(100 * float((floats[name].argmax(1) == test.labels).mean()), 2),
        }
        if (source := name.partition(" onnx")[0]) != name and source in floats:
            figures[name]["largest_difference"] = float(np.abs(floats[name] - floats[source]).max())
record("peers", arguments.data.parent.name, figures)
