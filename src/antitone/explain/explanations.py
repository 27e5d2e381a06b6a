"""What `explain` returns: plain data, from which the terminal, JSON, a page and a notebook all draw."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from antitone.model.model import Prediction
from antitone.model.reading import Tally
from antitone.pages import template

_NOTABLE = 0.4  # of a text's strongest score: from here up, a word's score is written beside it
_FAINT = 1.0  # a text whose strongest score is lower than this is drawn as faint


@dataclass(frozen=True)
class ScoredWord:
    start: int
    end: int
    score: float  # below 0 is negative sentiment
    kept: bool  # whether the classifier read it; only a selector deletes words
    decisive: bool  # whether it is among those that pull hardest towards the label


@dataclass(frozen=True)
class ReadWord(ScoredWord):
    """From a word-sentiment model."""

    forward: float  # P(positive), given the words before it
    backward: float  # and given those after it
    weight: float  # its share in the text's mean


class Piece(NamedTuple):
    """A stretch of text as a reader sees it: one word that was read, a run of deleted ones, or a gap."""

    text: str
    word: ScoredWord | None = None
    strength: float = 0.0  # from 0 to 1
    deleted: bool = False

    @property
    def mark(self) -> str:
        """The signed score of a notable word, which says without colour what the colour says."""
        return (
            f"{self.word.score:+.1f}"
            if self.word and (self.word.decisive or self.strength >= _NOTABLE)
            else ""
        )


@dataclass(frozen=True, kw_only=True)
class Explanation(Prediction):
    words: list[ScoredWord]

    @property
    def deciding_words(self) -> list[str]:
        """Each decisive word once, as written, the strongest first."""
        ranked = sorted((word for word in self.words if word.decisive), key=lambda word: -abs(word.score))
        return list(dict.fromkeys(self.text[word.start : word.end] for word in ranked))

    def pieces(self) -> Iterator[Piece]:
        """The whole text, in order."""
        scale, position = max([_FAINT, *(abs(word.score) for word in self.words if word.kept)]), 0
        for kept, run in groupby(self.words, lambda word: word.kept):
            words = list(run)
            for first, last in zip(words, words, strict=True) if kept else [(words[0], words[-1])]:
                text = self.text[first.start : last.end]
                yield Piece(self.text[position : first.start])
                yield Piece(text, first, abs(first.score) / scale) if kept else Piece(text, deleted=True)
                position = last.end
        yield Piece(self.text[position:])

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return "".join(page(self))

    def _repr_html_(self) -> str:
        return template("antitone.explain", "explanations.html").render(explanations=self, tally=Tally())


def page(explanations: Iterable[Explanation]) -> Iterator[str]:
    """The page in parts, each as soon as its explanation comes."""
    return template("antitone.explain", "explanations_page.html").generate(
        explanations=explanations, tally=Tally()
    )
