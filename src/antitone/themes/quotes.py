"""Keep the most typical opinions of each theme and side as the reviews go by."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from antitone.text.sentences import sentences
from antitone.themes.naming import lemmas

_SHOWN = 3
_CANDIDATES = 40
_BEST_LENGTH = 45, 140  # characters
_MOST_SHARED = 0.5  # of a quote's words, with one that is already shown


@dataclass(frozen=True)
class Quote:
    row: int
    text: str
    before: str  # the rest of its sentence
    after: str


class Quotes:
    def __init__(self, words: Sequence[Sequence[str]]) -> None:
        """`words` has each theme's name and chief words."""
        self._words = [set(lemmas(" ".join(each))) for each in words]
        self._best: dict[tuple[int, int], dict[str, tuple[float, Quote]]] = defaultdict(dict)

    def offer(
        self,
        opinions: np.ndarray,
        themes: np.ndarray,
        cosines: np.ndarray,
        rows: np.ndarray,
        texts: Sequence[str],
    ) -> None:
        """A good quote is near its theme's centre, clear in tone, and neither a scrap nor a speech."""
        lengths, (short, long) = opinions["end"] - opinions["start"], _BEST_LENGTH
        scores = (
            cosines * opinions["confidence"] ** 2 * np.minimum(lengths / short, long / lengths).clip(max=1)
        )
        for theme, side in set(zip(themes.tolist(), opinions["side"].tolist(), strict=True)):
            if theme < 0 or not side:
                continue
            own, best = (
                np.flatnonzero((themes == theme) & (opinions["side"] == side)),
                self._best[theme, side],
            )
            seen: set[str] = set()
            for index in own[np.argsort(-scores[own], kind="stable")]:
                row, start, end = opinions[index][["row", "start", "end"]].tolist()
                if len(seen) == _CANDIDATES:
                    break
                seen.add(said := texts[row][start:end].casefold())
                if said not in best:
                    best[said] = scores[index], _quote(int(rows[row]), texts[row], start, end)
            self._best[theme, side] = dict(sorted(best.items(), key=lambda each: -each[1][0])[:_CANDIDATES])

    def typical(self, theme: int, side: int) -> list[Quote]:
        """Those in the theme's own words first, from different reviews, and different if they can be."""
        ranked, chosen = [quote for _, quote in self._best[theme, side].values()], list[Quote]()
        left = sorted(ranked, key=lambda quote: self._words[theme].isdisjoint(lemmas(quote.text)))
        while left and len(chosen) < _SHOWN:
            fresh = (quote for quote in left if not any(_repeats(quote, other) for other in chosen))
            chosen.append(next(fresh, left[0]))
            left = [quote for quote in left if quote.row != chosen[-1].row]
        return chosen


def _quote(row: int, text: str, start: int, end: int) -> Quote:
    offset = max(0, start - 1000)  # no sentence is so long
    spans = [(offset + first, offset + last) for first, last in sentences(text[offset : end + 1000])]
    first, last = next(span for span in spans if span[1] > start)
    return Quote(row, text[start:end], text[first:start].lstrip(" -*•"), text[end:last].rstrip())


def _repeats(quote: Quote, other: Quote) -> bool:
    own, others = set(lemmas(quote.text)), set(lemmas(other.text))
    return len(own & others) > _MOST_SHARED * min(len(own), len(others))
