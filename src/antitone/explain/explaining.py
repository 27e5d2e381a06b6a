"""Explain any model's predictions, word by word."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from antitone.explain.attribution import attribute
from antitone.explain.explanations import Explanation, ReadWord, ScoredWord
from antitone.model.model import Model
from antitone.model.polarity import polarity
from antitone.networks.predictor import Decisions
from antitone.text.passages import Passages

_CHUNK_CHARACTERS = 100_000  # attribution makes about fifteen times as much text
_DECISIVE = 0.5  # of the strongest word's pull towards the label
_DIGITS = 5


def explain(model: Model, texts: Sequence[str]) -> Iterator[Explanation]:
    return model.answers(
        texts, _explain, lambda text, why: Explanation(text, None, None, unread=why, words=[])
    )


def _explain(model: Model, texts: Sequence[str]) -> Iterator[Explanation]:
    for chunk, decisions in model.decide(texts, _CHUNK_CHARACTERS):
        passages = decisions.passages or Passages(chunk)
        sides = model.scale.sides[decisions.log_probs.argmax(1)].tolist()
        if decisions.readings is None:
            words = _attributed(model, passages, decisions, sides)
        else:
            words = list(map(_own, passages.spans, decisions.readings, sides))
        for prediction, scored in zip(model.named(chunk, decisions), words, strict=True):
            yield Explanation(**vars(prediction), words=scored)


def _attributed(
    model: Model, passages: Passages, decisions: Decisions, sides: list[int]
) -> list[list[ScoredWord]]:
    kept = decisions.kept or [np.arange(length) for length in passages.lengths.tolist()]
    model = replace(model, predictor=model.predictor.without_selection())
    plain_words = model.candidates.plain_words()
    all_scores, words = (
        attribute(lambda texts: polarity(model.log_probs(texts)), passages, kept, plain_words),
        [],
    )
    for spans, scores, places, side in zip(passages.spans, all_scores, kept, sides, strict=True):
        read = np.zeros(len(spans), bool)
        read[places] = True
        columns = *spans.T, scores.round(_DIGITS), read, _decisive(side * scores * read)
        words.append(list(map(ScoredWord, *(column.tolist() for column in columns))))
    return words


def _own(spans: np.ndarray, readings: np.ndarray, side: int) -> list[ScoredWord]:
    """A word-sentiment model's scores: the mean of each word's two logits."""
    logits, weights = readings[:, :2].astype(np.float64), readings[:, 2].astype(np.float64)
    scores = logits.mean(1)
    columns = (
        *spans.T,
        scores.round(_DIGITS),
        np.ones(len(spans), bool),
        _decisive(side * weights * np.tanh(scores / 2)),
        *expit(logits).round(_DIGITS).T,
        weights.round(_DIGITS),
    )
    return list(map(ReadWord, *(column.tolist() for column in columns)))


def _decisive(pulls: np.ndarray) -> np.ndarray:
    return (pulls > 0) & (pulls >= _DECISIVE * pulls.max(initial=0))
