"""Train an adapter and a head on a mixture of sources, in slices that are checkpointed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from ready.sources import Row
from torch import Tensor
from torch.nn import functional

from antitone.networks.classifier import Classifier
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.run import Run
from antitone.training.supervised import SupervisedStep

Mixture = Mapping[str, Sequence[Row]]  # by source
_SLICE_TOKENS = 500_000
_BATCH_TEXTS, _BATCH_TOKENS = 48, 2048
_SMOOTHING = 0.03


class MixtureLoss:
    """Each source's log prior is added to the logits, so the model takes all classes as equally likely."""

    def __init__(self, mixture: Mixture, device: torch.device) -> None:
        targets = [
            torch.tensor([row.target for row in rows], dtype=torch.float32) for rows in mixture.values()
        ]
        priors = [(each.mean(0) + _SMOOTHING).log().expand_as(each) for each in targets]
        self._targets, self._priors = torch.cat(targets).to(device), torch.cat(priors).to(device)

    def __call__(self, logits: Tensor, rows: np.ndarray) -> Tensor:
        return functional.cross_entropy(
            logits + self._priors[rows], self._targets[rows], reduction="sum", label_smoothing=_SMOOTHING
        )


@dataclass(frozen=True)
class _Slices(Batches):
    """One pass over `batches`, in epochs of `size` of them, so that a checkpoint follows each."""

    batches: Sequence[np.ndarray] = ()
    steps_done: Callable[[], int] = int

    def __len__(self) -> int:
        return self.size

    def draw(self, random: np.random.Generator) -> list[np.ndarray]:
        return list(self.batches[self.steps_done() :][: self.size])


def teach(name: str, classifier: Classifier, mixture: Mixture, dev: Mixture, pace: float, run: Run) -> None:
    """One pass over `mixture`, at `pace` times the run's learning rate."""
    tokens = classifier.tokenizer.encode([row.text for rows in mixture.values() for row in rows])
    lengths = np.array([len(row) + 2 for row in tokens])
    with run.seeded(name) as random:
        batches = _batches(lengths, random)
    slices = max(1, round(lengths.sum() / _SLICE_TOKENS))
    size = len(batches) // slices
    run.display.say(f"{name}: {len(tokens):,} texts, {lengths.sum():,} tokens, {len(batches):,} steps")
    loss = MixtureLoss(mixture, run.device)
    drawn = _Slices(lengths, size, batches=batches, steps_done=lambda: step.optimiser.steps)
    step = SupervisedStep(classifier, loss, drawn, slices, run, pace)

    def learn(rows: np.ndarray) -> loop.Figures:
        return {"loss": step.learn(rows, [tokens[row] for row in rows])}

    def validate() -> loop.Figures:
        with run.precision():
            return {source: macro_recall(classifier, rows) for source, rows in dev.items()}

    loop.train(loop.Phase(name, slices, drawn, [step.optimiser], learn, validate), run)


def logits(classifier: Classifier, rows: Sequence[Row]) -> np.ndarray:
    return classifier.logits(classifier.tokenizer.encode([row.text for row in rows]))


def macro_recall(classifier: Classifier, rows: Sequence[Row]) -> float:
    """Among the classes that the rows have."""
    classes, labels = np.unique([row.label for row in rows], return_inverse=True)
    right = logits(classifier, rows)[:, classes].argmax(1) == labels
    return float(100 * np.mean(np.bincount(labels, right) / np.bincount(labels)))


def _batches(lengths: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Of about the same length, blurred so that a batch mixes its sources."""
    order, batches, start = np.argsort(lengths * random.uniform(0.85, 1.15, len(lengths))), [], 0
    while start < len(order):
        size = min(_BATCH_TEXTS, max(4, int(_BATCH_TOKENS / (1.2 * lengths[order[start]]))))
        batches.append(order[start : start + size])
        start += size
    return [batches[index] for index in random.permutation(len(batches))]
