"""What `explain` returns: plain data, from which the terminal, JSON, a page and a notebook all draw."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

from antitone.explain.page import Row, page
from antitone.model.model import Prediction
from antitone.model.reading import Tally
from antitone.pages import template

_NOTABLE = 0.4  # of a text's strongest score: from here up, a word's score is written beside it
_FAINT = 1.0  # a text whose strongest score is lower than this is drawn as faint
_CLEAR = 1.0  # a phrase that does not decide is worth naming from this score up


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


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    score: float  # what the model makes of it alone; below 0 is negative sentiment
    decisive: bool  # whether it is among the few that pull hardest towards the label


class Piece(NamedTuple):
    """A stretch of text as a reader sees it: one word that was read, a run of deleted ones, or a gap."""

    start: int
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
    phrases: list[Phrase] = field(default_factory=list)  # those that say most, in the text's order
    score: float | None = None  # of the whole text, which tells apart two labels that are both 99% sure
    tone: str | None = None  # the label's side of its scale: "negative", "neutral" or "positive"

    @property
    def deciding_phrases(self) -> list[str]:
        """As written, the strongest first."""
        ranked = sorted((each for each in self.phrases if each.decisive), key=lambda each: -abs(each.score))
        return list(dict.fromkeys(self.text[each.start : each.end] for each in ranked))

    @property
    def reasons(self) -> list[tuple[str, list[str]]]:
        """For a reader: words such as "decided by" and "despite", each with the phrases that they lead to."""

        def strongest(sign: int) -> list[str]:
            clear = [each for each in self.phrases if sign * each.score >= _CLEAR]
            return [self.text[each.start : each.end] for each in nlargest(1, clear, lambda it: abs(it.score))]

        if self.tone == "neutral":
            found = [("praise:", strongest(1)), ("blame:", strongest(-1))]
        else:
            against = strongest(1 if self.tone == "negative" else -1)
            found = [("decided by", self.deciding_phrases), ("despite", against)]
        return [(lead, phrases) for lead, phrases in found if phrases]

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
                yield Piece(position, self.text[position : first.start])
                yield (
                    Piece(first.start, text, first, abs(first.score) / scale)
                    if kept
                    else Piece(first.start, text, deleted=True)
                )
                position = last.end
        yield Piece(position, self.text[position:])

    def runs(self) -> Iterator[tuple[bool, Iterator[Piece]]]:
        """The pieces in runs, and for each run whether it is a decisive phrase."""
        decisive = [range(each.start, each.end) for each in self.phrases if each.decisive]
        pieces = (piece for piece in self.pieces() if piece.text)
        return groupby(pieces, lambda piece: any(piece.start in span for span in decisive))

    def _repr_html_(self) -> str:
        return Explanations([self])._repr_html_()


class Explanations(list[Explanation]):
    def to_html(self) -> str:
        """A whole page, which needs no other file. It numbers the texts from 1."""
        return "".join(page((Row(f"Text {number}"), each) for number, each in enumerate(self, 1)))

    def _repr_html_(self) -> str:
        return template("antitone.explain", "notebook.html").render(explanations=self, tally=Tally())
