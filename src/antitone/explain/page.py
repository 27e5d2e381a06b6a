"""The page of explanations: a summary, and a list to sort, filter and search."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from heapq import nlargest
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from antitone.data.columns import words
from antitone.data.table import Rows, as_text
from antitone.model.reading import Tally
from antitone.pages import template

if TYPE_CHECKING:
    from antitone.explain.explanations import Explanation

_IDS = ("id", "review id", "comment id", "response id", "ticket id")  # never a person's, such as "user id"
_QUOTED = 5  # phrases of each tone, in the summary


class Row(NamedTuple):
    """How a reader finds a text again in their own file."""

    name: str
    id: str = ""


class Quote(NamedTuple):
    strength: float
    phrase: str
    row: Row
    place: int  # in the page's list


def named(rows: Rows) -> Iterator[Row]:
    ids = [at for at, name in enumerate(rows.columns) if " ".join(words(name)) in _IDS]
    for at, cells in enumerate(rows.cells):
        name = f"Row {rows.numbers[at]}" if rows.numbers else f"Text {at + 1}"
        yield Row(name, as_text(cells[ids[0]]) if ids else "")


class Summary:
    def __init__(self) -> None:
        self.tally = Tally()
        self.labels: Counter[str] = Counter()  # most negative first
        self.tones: dict[str, str] = {}
        self.quotes: dict[str, list[Quote]] = {"negative": [], "positive": []}
        self.has_deleted_words = False

    def add(self, place: int, row: Row, explanation: Explanation) -> None:
        list(self.tally.counting([explanation]))
        if not (explanation.label and explanation.probabilities and explanation.tone):
            return
        self.labels.update({label: int(label == explanation.label) for label in explanation.probabilities})
        self.tones[explanation.label] = explanation.tone
        self.has_deleted_words |= not all(word.kept for word in explanation.words)
        for phrase in explanation.deciding_phrases[:1]:
            quotes = self.quotes[explanation.tone]
            if all(phrase.casefold() != each.phrase.casefold() for each in quotes):
                strength = max(abs(each.score) for each in explanation.phrases if each.decisive)
                quotes[:] = nlargest(_QUOTED, [*quotes, Quote(strength, phrase, row, place)])


def page(explained: Iterable[tuple[Row, Explanation]], data: str = "", model: str = "") -> Iterator[str]:
    """In parts. The summary comes first, so the list waits on disk until all of it is known."""
    summary = Summary()
    macros: Any = template("antitone.explain", "words.html").module
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as waiting:
        for place, (row, explanation) in enumerate(explained, 1):
            summary.add(place, row, explanation)
            waiting.write(macros.listed(explanation, row, place))
        waiting.seek(0)
        items = map(Markup, iter(partial(waiting.read, 1 << 16), ""))
        yield from template("antitone.explain", "page.html").generate(
            summary=summary, items=items, data=data, model=model
        )
