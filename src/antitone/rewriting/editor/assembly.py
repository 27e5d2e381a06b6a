"""Put a text's rewrites together from the drafts of its sentences, and check each with the user's model."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import regex

from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.editor.drafts import BEAMS, Sentence
from antitone.rewriting.editor.spelling import Spelling
from antitone.rewriting.rewrites import Rewrite
from antitone.rewriting.search import Search
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.emoji import TONES
from antitone.text.sentences import sentences
from antitone.text.terms import Terms
from antitone.text.words import Word, split_words

if TYPE_CHECKING:
    from antitone.rewriting.editor.editing import Editor

_MOST_BEAMS = 16
_SENTENCES_AT_ONCE = 512
_RUN_ON = regex.compile(r"(?<=\p{L}{3})(?:\.{2,} ?|[.!?]+(?!com\b)|; )(?=\p{L}+[ '’])")
_EMOJI = {1: ("bad", "😊", {"👎": "👍", "💔": "❤️"}), -1: ("great", "😞", {"👍": "👎", "❤": "💔"})}


def new_side(search: Search, sides: np.ndarray) -> int:
    """The side that the text is to cross to, or 0 where its target is no reversal."""
    wanted = set(sides[search.target].tolist())
    return wanted.pop() if len(wanted) == 1 and sides[search.label] not in wanted else 0


def run(
    searches: Sequence[Search],
    cached: CachedModel,
    editor: Editor,
    n: int,
    protect: Terms,
    least: float,
    pause: Callable[[], None],
) -> None:
    """Look for `n` rewrites in each. All have a `new_side`. Drafts below the `least` quality are not used."""
    known: dict[tuple[str, int], Sentence] = {}
    texts: list[list[tuple[int, Sentence]]] = []
    for search in searches:
        side, parts = new_side(search, cached.model.scale.sides), []
        for start, end in _pieces(search.text):
            key = search.text[start:end], side
            parts.append((start, known.get(key) or known.setdefault(key, _sentence(*key, protect))))
        texts.append(parts)
    legible = [sentence for sentence in known.values() if sentence.spelling.tokens]
    for start in range(0, len(legible), _SENTENCES_AT_ONCE):
        editor.draft(legible[start : start + _SENTENCES_AT_ONCE], min(_MOST_BEAMS, max(BEAMS, 2 * n)), pause)

    wanting = list(zip(searches, texts, strict=True))
    for variant in range(_MOST_BEAMS):
        pause()
        trials = [(search, parts, _edits(parts, variant, protect, least)) for search, parts in wanting]
        trials = [trial for trial in trials if trial[2]]
        rewrites = [apply_edits(search.text, edits) for search, _, edits in trials]
        for (search, parts, edits), text, values in zip(
            trials, rewrites, np.exp(cached.log_probs(rewrites)), strict=True
        ):
            label = int(values.argmax())
            left = sum(each.opinionated and not each.good_drafts(least) for _, each in parts)
            flipped, reached = bool(search.target[label]) and not left, float(values[search.target].sum())
            rewrite = Rewrite(text, cached.model.scale.names[label], flipped, reached, edits, left)
            search.found.setdefault(text, ((not flipped, variant), rewrite))
        wanting = [(search, parts) for search, parts, _ in trials if len(search.hits()) < n]


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """Sentences, also where they were typed with no space or capital between them."""
    for start, end in sentences(text):
        yield from pairwise([start, *(match.end() for match in _RUN_ON.finditer(text, start, end)), end])


def _sentence(text: str, side: int, protect: Terms) -> Sentence:
    spelling, spans = Spelling(text), _protected(split_words(text) if protect else [], protect)
    tokens = [
        at
        for at, token in enumerate(spelling.tokens)
        for start, end in spans
        if token.start < end and start < token.end
    ]
    return Sentence(spelling, side, frozenset(tokens))


def _protected(words: Sequence[Word], protect: Terms) -> list[tuple[int, int]]:
    found = protect.find([word.key for word in words])
    return [(words[span.start].start, words[span[-1]].end) for _, span in found]


def _edits(parts: Sequence[tuple[int, Sentence]], variant: int, protect: Terms, least: float) -> list[Edit]:
    """A later `variant` takes each sentence's later drafts. There are none once every draft has been used."""
    drafts = [each.good_drafts(least) for _, each in parts]
    if variant >= max([1, *map(len, drafts)]):
        return []
    return [
        edit.shifted(start)
        for (start, sentence), own in zip(parts, drafts, strict=True)
        for edit in merge_edits([own[variant % len(own)].edits if own else [], *_emoji(sentence, protect)])
    ]


def _emoji(sentence: Sentence, protect: Terms) -> Iterator[list[Edit]]:
    """The editor cannot read them, so those of the old side are turned by rule."""
    (tone, usual, opposites), text = _EMOJI[sentence.side], sentence.spelling.text
    for match in () if text.isascii() else regex.finditer(r"\X", text):
        if TONES.get(match[0][0]) == tone and protect.removed(match[0]):
            yield [Edit(match.start(), match.end(), opposites.get(match[0][0], usual))]
