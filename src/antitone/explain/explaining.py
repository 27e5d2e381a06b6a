"""Explain any model's predictions, in words and phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from antitone.data.labels import SIDE_NAMES
from antitone.explain.attribution import attribute
from antitone.explain.explanations import Explanation, ReadWord, ScoredWord
from antitone.explain.phrases import find_phrases
from antitone.model.model import Model
from antitone.model.polarity import polarity
from antitone.networks.predictor import Decisions
from antitone.text.passages import Passages

_CHUNK_CHARACTERS = 100_000  # attribution makes up to fifteen times as much text
_DECISIVE = 0.5  # of the strongest word's pull towards the label
_DIGITS = 5


class Polarities:
    """What a model makes of small pieces of text, each of which it reads once."""

    def __init__(self, model: Model) -> None:
        self._model = replace(model, predictor=model.predictor.without_selection())
        self._plain, self._known = ["", *model.candidates.plain_words()], dict[str, float]()

    def read(self, texts: list[str]) -> np.ndarray:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        found = polarity(self._model.log_probs(new), self._model.scale.places)
        self._known.update(zip(new, found.tolist(), strict=True))
        return np.array([self._known[text] for text in texts])

    def centred(self, texts: list[str]) -> np.ndarray:
        """From the median of the commonest words, since a model of skewed classes leans even on those."""
        plain, found = np.split(self.read(self._plain + texts), [len(self._plain)])
        return found - np.median(plain)


def explain(model: Model, texts: Sequence[str]) -> Iterator[Explanation]:
    return model.answers(
        texts, _explain, lambda text, why: Explanation(text, None, None, unread=why, words=[])
    )


def _explain(model: Model, texts: Sequence[str]) -> Iterator[Explanation]:
    for chunk, decisions in model.decide(texts, _CHUNK_CHARACTERS):
        passages, polarities = decisions.passages or Passages(chunk), Polarities(model)
        sides = model.scale.sides[decisions.log_probs.argmax(1)].tolist()
        if decisions.readings is None:
            words = _attributed(polarities, passages, decisions, sides)
        else:
            words = list(map(_own, passages.spans, decisions.readings, sides))
        scores = [np.array([word.score * word.kept for word in own]) for own in words]
        phrases = find_phrases(polarities.read, passages, scores, sides)
        overall = polarity(decisions.log_probs, model.scale.places).round(_DIGITS).tolist()
        for row, prediction in enumerate(model.named(chunk, decisions)):
            tone = SIDE_NAMES[sides[row]]
            yield Explanation(
                **vars(prediction), words=words[row], phrases=phrases[row], score=overall[row], tone=tone
            )


def _attributed(
    polarities: Polarities, passages: Passages, decisions: Decisions, sides: list[int]
) -> list[list[ScoredWord]]:
    kept, words = decisions.kept or [np.arange(length) for length in passages.lengths.tolist()], []
    all_scores = attribute(polarities.centred, passages, kept, sides)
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
