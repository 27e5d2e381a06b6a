"""Time `plain` fine-tuning against the Transformers `Trainer`: same encoder, data, epochs and batch size.

    python benchmarks/fine_tuning.py DATA/sst2

Our time is the whole of `fit`: loading the encoder, tokenising, scoring dev after each epoch, calibrating.
The Trainer's is `train()` alone, with its other arguments at their defaults. Where the processor has no
bfloat16 instructions, bfloat16 would take hours: it is then timed on a few batches, and float32 is the peer.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments

from antitone import SentimentClassifier
from antitone.data.examples import Examples
from antitone.data.reading import read_examples
from antitone.networks.modules.hardware import has_fast_bfloat16
from record import record

BATCH = 32

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--epochs", type=int, default=2)
arguments = parser.parse_args()
train, dev, test = (
    read_examples([next(arguments.data.glob(f"{part}.*"))], note=print) for part in ("train", "dev", "test")
)


def ours() -> dict[str, float]:
    classifier = SentimentClassifier("plain", arguments.encoder, epochs=arguments.epochs, device="cpu")
    started = time.perf_counter()
    classifier.fit(train.texts, train.labels, dev=(dev.texts, dev.labels))
    seconds = (time.perf_counter() - started) / arguments.epochs
    return {
        "epoch_seconds": round(seconds, 1),
        "accuracy": round(100 * classifier.score(test.texts, test.labels), 2),
    }


def peer(bfloat16: bool, sampling: str = "random", steps: int = -1) -> dict[str, float]:
    tokenizer = AutoTokenizer.from_pretrained(arguments.encoder)
    model = AutoModelForSequenceClassification.from_pretrained(
        arguments.encoder, num_labels=len(train.scale.names)
    )

    def encoded(examples: Examples) -> list[dict[str, Any]]:
        pairs = zip(examples.texts, examples.labels.tolist(), strict=True)
        return [{**tokenizer(text, truncation=True), "labels": label} for text, label in pairs]

    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            folder,
            per_device_train_batch_size=BATCH,
            num_train_epochs=arguments.epochs,
            max_steps=steps,
            bf16=bfloat16,
            use_cpu=True,
            train_sampling_strategy=sampling,
            save_strategy="no",
            disable_tqdm=True,
        )
        trainer = Trainer(model, settings, train_dataset=encoded(train), processing_class=tokenizer)
        seconds = trainer.train().metrics["train_runtime"]
        if steps > 0:
            return {
                "epoch_seconds": round(seconds / steps * len(train) / BATCH),
                "scaled_from_batches": steps,
            }
        answers = trainer.predict(encoded(test))  # grouping by length reorders these too
        right = answers.predictions.argmax(1) == answers.label_ids
    return {"epoch_seconds": round(seconds / arguments.epochs, 1), "accuracy": round(100 * right.mean(), 2)}


fast = has_fast_bfloat16(torch.device("cpu"))
precision = "bfloat16" if fast else "float32"
figures = {
    "epochs": arguments.epochs,
    "antitone": ours(),
    f"Trainer, {precision}": peer(fast),
    f"Trainer, {precision}, grouped by length": peer(fast, "group_by_length"),
}
if not fast:
    figures["Trainer, bfloat16"] = peer(True, steps=4)
record("fine_tuning", f"{arguments.data.name} {Path(arguments.encoder).name}", figures)
