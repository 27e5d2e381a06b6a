"""Find few edits that take a text to another label, checking each rewrite with the model.

Each move is first scored in its own clause, so that the cost is linear in the text's length. The
strongest moves are then applied to the whole text, in growing numbers, until the model is convinced.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from antitone.errors import InputError
from antitone.inference.model import Model
from antitone.inference.rewrites import Flip, Flips, Rewrite
from antitone.text.clauses import clauses
from antitone.text.edits import Edit, apply_edits
from antitone.text.moves import Move, find_moves
from antitone.text.words import Word, split_words

MAX_REWRITES = 50
_LONGEST_CLAUSE = 64  # in words
_CONVINCED = 0.7  # the probability of the target at which no more edits are added
_WEAKEST_MOVE = 0.15  # of the strongest move's gain; weaker ones are mostly noise
_NEGATION_DISCOUNT = 0.5  # models overreact to a bare "not", and an opposite word reads better
_TEXTS_AT_ONCE = 256


@dataclass
class _Search:
    text: str
    label: int
    target: np.ndarray  # [classes] true for each label that counts as reaching it
    moves: list[Move]  # once ranked, strongest first
    found: dict[str, tuple[tuple[float, ...], Rewrite]]  # by text, with a rank that sorts best first


def flip(
    model: Model, texts: Sequence[str], n: int = 1, to: str | None = None, protect: Sequence[str] = ()
) -> Flips:
    """Without `to`, the target is any label on the other side of the scale's middle."""
    if not isinstance(n, Integral) or not 1 <= n <= MAX_REWRITES:
        raise InputError(
            f"The number of rewrites must be a whole number from 1 to {MAX_REWRITES}, not {n!r}."
        )
    names = model.scale.names
    sides = np.sign(2 * np.arange(len(names)) - (len(names) - 1))
    chosen = None if to is None else np.arange(len(names)) == model.scale.index(to)
    flips = Flips()
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        chunk = texts[start : start + _TEXTS_AT_ONCE]
        probabilities, searches = model.probabilities(chunk), []
        for text, label in zip(chunk, probabilities.argmax(1).tolist(), strict=True):
            target = sides * sides[label] < 0 if chosen is None else chosen
            searches.append(_Search(text, label, target, [], {}))
        active = [search for search in searches if search.target.any() and not search.target[search.label]]
        _rank_moves(model, active, protect)
        for attempt in range(2 * n - 1):  # some attempts fail, or repeat another's rewrite
            _climb(model, [search for search in active if len(_best(search, n, misses=False)) < n], attempt)
        flips += [
            Flip(search.text, names[search.label], _best(search, n, misses=True)) for search in searches
        ]
    return flips


def _rank_moves(model: Model, searches: list[_Search], protect: Sequence[str]) -> None:
    snippets: dict[str, int] = {}
    plans = []
    for search in searches:
        words, pairs = split_words(search.text), []
        moves, spans = find_moves(search.text, words, model.candidates, protect), _clause_spans(words)
        for move in moves:
            start, end = spans[move.words.start]
            start = min(start, move.edits[0].start)
            snippet = search.text[start:end]
            edited = apply_edits(snippet, [Edit(e.start - start, e.end - start, e.new) for e in move.edits])
            pairs.append([snippets.setdefault(text, len(snippets)) for text in (snippet, edited)])
        plans.append((moves, np.array(pairs, np.int64).reshape(-1, 2)))
    probabilities = model.probabilities(list(snippets))
    for search, (moves, places) in zip(searches, plans, strict=True):
        # The odds of getting as far as the target, so that a move towards a middle label counts too.
        offsets = np.arange(len(search.target)) - search.label
        nearest = offsets[search.target][np.abs(offsets[search.target]).argmin()]
        beyond, seen = offsets * np.sign(nearest) >= abs(nearest), probabilities[places] + 1e-12
        odds = np.log(seen[..., beyond].sum(2) / seen[..., ~beyond].sum(2))  # [moves, before and after]
        gains = (odds[:, 1] - odds[:, 0]) * [
            _NEGATION_DISCOUNT if move.adds_negation else 1 for move in moves
        ]
        floor = _WEAKEST_MOVE * gains.max(initial=0)
        search.moves = [moves[index] for index in np.argsort(-gains, kind="stable") if gains[index] > floor]


def _clause_spans(words: Sequence[Word]) -> list[tuple[int, int]]:
    """For each word, the span of its clause."""
    runs = clauses([word.key for word in words], _LONGEST_CLAUSE)
    return [(words[run[0]].start, words[run[-1]].end) for run in runs for _ in run]


def _climb(model: Model, searches: list[_Search], skipped: int) -> None:
    """Try ever more of each text's moves, less its `skipped` strongest, and record the best rewrite."""
    ladders = {index: _ladder(search.moves[skipped:]) for index, search in enumerate(searches)}
    best: dict[int, tuple[tuple[float, ...], Rewrite]] = {}
    while steps := {index: edits for index, ladder in ladders.items() if (edits := next(ladder, None))}:
        texts = [apply_edits(searches[index].text, edits) for index, edits in steps.items()]
        for (index, edits), text, values in zip(
            steps.items(), texts, model.probabilities(texts), strict=True
        ):
            target, label = searches[index].target, int(values.argmax())
            flipped, reached = bool(target[label]), float(values[target].sum())
            # One label of a fine scale seldom gets much probability, so there it need only come first.
            convinced = flipped and (reached >= _CONVINCED or target.sum() < len(target) // 2)
            rank = (not flipped, not convinced, len(edits) * convinced, -reached)
            if index not in best or rank < best[index][0]:
                best[index] = rank, Rewrite(text, model.scale.names[label], flipped, edits)
            if convinced:
                del ladders[index]
    for index, ranked in best.items():
        searches[index].found[ranked[1].text] = ranked


def _ladder(moves: list[Move]) -> Iterator[list[Edit]]:
    """The edits of the first 1, 2, 3, 4, 6, 9... moves that do not clash, and lastly of all of them."""
    taken: set[int] = set()
    edits: list[Edit] = []
    count, shown = 0, 0
    for move in moves:
        if taken.isdisjoint(move.words):
            taken.update(move.words)
            edits += move.edits
            count += 1
            if count >= shown + max(1, shown // 2):
                shown = count
                yield sorted(edits)
    if count > shown:
        yield sorted(edits)


def _best(search: _Search, n: int, misses: bool) -> list[Rewrite]:
    ranked = [rewrite for _, rewrite in sorted(search.found.values(), key=lambda pair: pair[0])]
    return [rewrite for rewrite in ranked if rewrite.flipped][:n] or ranked[: 1 if misses else 0]
