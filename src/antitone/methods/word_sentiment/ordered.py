"""The Word Sentiment Network as Ji (2019) has it: the encoder reads each text forward, and then backward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from antitone.networks.classifier import Classifier
from antitone.networks.predictor import Calibration, Decisions, Predictor
from antitone.networks.tokenizers import AnyTokenizer
from antitone.networks.windows import Windows, means
from antitone.text.passages import Passages

_PLACE = 0.8  # of the outermost classes, on a scale from -1 to 1


def class_places(classes: int) -> np.ndarray:
    return np.linspace(-_PLACE, _PLACE, classes, dtype=np.float32)


def form_tokens(passages: Passages, tokenizer: AnyTokenizer) -> list[np.ndarray]:
    """Each form's tokens as they are inside a sentence, after a space. Each has one at least."""
    opening, *found = tokenizer.encode([f"a {form}" for form in ["", *passages.forms]])
    blank = np.array([tokenizer.padding], np.int32)
    return [ids[len(opening) :] if len(ids) > len(opening) else blank for ids in found]


@dataclass
class BothOrders:
    """Some texts with their words as written, and then with their words reversed."""

    windows: Windows
    ends: np.ndarray  # [words, 2] each word's last token in each order, among all the windows' real tokens


class OrderedScorer(Classifier):
    """Its graph `tokens` gives the logit of P(positive) at each real token of a batch."""

    kind = "ordered scorer"

    def lay_out(
        self, texts: Sequence[np.ndarray], tokens: Sequence[np.ndarray], training: bool = False
    ) -> BothOrders:
        """`texts` are rows of forms, and `tokens` is `form_tokens`."""
        rows = [[tokens[form] for form in forms[::step].tolist()] for step in (1, -1) for forms in texts]
        windows = self.windows([np.concatenate([np.empty(0, np.int32), *row]) for row in rows], training)
        sizes = np.concatenate([mask.sum(1) for _, mask in windows])
        starts, before = sizes.cumsum() - sizes, len(self.tokenizer.prefix)
        inside = np.split(windows.order, np.cumsum(windows.counts)[:-1])  # each row's windows
        sizes, ends = sizes - before - len(self.tokenizer.suffix), []
        for row, own in zip(rows, inside, strict=True):
            places = np.concatenate([starts[at] + before + np.arange(sizes[at]) for at in own])
            ends.append(places[np.cumsum(list(map(len, row)), dtype=np.int64) - 1])
        forward, backward = ends[: len(texts)], [each[::-1] for each in ends[len(texts) :]]
        return BothOrders(windows, np.column_stack([np.concatenate(forward), np.concatenate(backward)]))

    def read(self, passages: Passages) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each text's class logits, and each word's two logits and its weight in the text's mean."""
        laid, lengths = self.lay_out(passages.words, form_tokens(passages, self.tokenizer)), passages.lengths
        found = self.engine.map(lambda batch: self.engine.run("tokens", *batch)[0], list(laid.windows))
        logits = np.concatenate(found)[laid.ends]
        gaps = means(np.tanh(logits / 2), lengths.tolist())[..., None] - class_places(self.classes)
        table = np.column_stack([logits, np.repeat(1 / lengths.clip(1), lengths)])
        return (1 - self.classes) * np.square(gaps).mean(1), np.split(table, lengths.cumsum()[:-1])


@dataclass
class OrderedPredictor(Predictor):
    """The plain mean of a text's words gives its label."""

    kind: ClassVar[str] = "ordered"
    scorer: OrderedScorer
    calibration: Calibration

    def decide(self, texts: Sequence[str]) -> Decisions:
        passages = Passages(texts)
        logits, readings = self.scorer.read(passages)
        return Decisions(self.calibration.log_probs(logits), passages=passages, readings=readings)
