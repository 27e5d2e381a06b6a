"""Search for rewrites of whole texts, sentence by sentence, and check each with the model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np

from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.fills import Filler
from antitone.rewriting.reversal import Reverser, Sentence, in_steps
from antitone.rewriting.rewrites import Rewrite
from antitone.text.edits import Edit, apply_edits, merge_edits
from antitone.text.sentences import sentences
from antitone.text.terms import Terms

CHARACTERS_AT_ONCE = 30_000
_CONVINCED = 0.9  # the probability of the target at which no more edits are added
# A sentence's log-odds of the new side
_REVERSED = 2.2  # the goal of one that stands alone; in a longer text, one that leans this far stays as it is
_QUIET = -1.5  # the goal of one in a longer text
_ROUNDS, _BOLD_ROUNDS = 2, 3
_BOLD_SENTENCES = 3  # of each text in each round


@dataclass
class Search:
    text: str
    label: int
    target: np.ndarray  # [classes] true for each label that counts as reaching it
    parts: list[Sentence] = field(default_factory=list)
    found: dict[str, tuple[tuple[float, ...], Rewrite]] = field(
        default_factory=dict
    )  # ranked, the best least
    convinced: bool = False

    def edits(self, variant: int = 0) -> list[Edit]:
        return [edit.shifted(part.offset) for part in self.parts for edit in part.edits(variant)]

    def ranked(self) -> list[Rewrite]:
        return [rewrite for _, rewrite in sorted(self.found.values(), key=lambda pair: pair[0])]

    def hits(self) -> list[Rewrite]:
        return [rewrite for rewrite in self.ranked() if rewrite.flipped]


def run(
    searches: Sequence[Search],
    cached: CachedModel,
    filler: Filler | None,
    n: int,
    protect: Terms,
    bold: bool = True,
    pause: Callable[[], None] = lambda: None,
) -> None:
    """Look for `n` rewrites in each. Unless `bold`, edit only what the table of sentiment words knows.

    `pause` is called between steps, each a few sentences or one draft of each text. It may raise to stop.
    """
    searches = [search for search in searches if search.target.any() and not search.target[search.label]]
    reverser = Reverser(cached, filler, pause)
    for search in searches:
        side = 1 if search.target.argmax() < search.label else -1
        for spans in in_steps(sentences(search.text), pause):
            search.parts += [Sentence(search.text[a:b], a, side, protect) for a, b in spans]
    parts = [part for search in searches for part in search.parts]
    alone = {search.parts[0] for search in searches if len(search.parts) == 1}

    def short_of_goal(part: Sentence) -> bool:
        return part.lean < (_REVERSED if part in alone else _QUIET)

    def check(searches: Sequence[Search], drafts: Callable[[Search], Iterable[list[Edit]]]) -> None:
        # The first draft of each text, then the second...
        for row in zip_longest(*map(drafts, searches)):
            pause()
            _check([(search, edits) for search, edits in zip(searches, row, strict=True) if edits], cached)

    for step in in_steps(parts, pause):
        reverser.score(step)
        reverser.reverse_sure([part for part in step if part.lean < _REVERSED or part in alone])
    # One label of a fine scale may lie short of a whole reversal.
    check([search for search in searches if search.target.sum() == 1 < len(search.target) - 1], _steps)
    for left in in_steps(list(filter(short_of_goal, parts)), pause):
        reverser.offer_unsure(left)
        for _ in range(_ROUNDS):
            left = list(filter(short_of_goal, reverser.update_policy(left)))
    check(searches, lambda search: [search.edits()])

    for _ in range(_BOLD_ROUNDS * bold):
        unconvinced = [search for search in searches if not search.convinced]
        worst = (sorted(search.parts, key=lambda part: part.lean)[:_BOLD_SENTENCES] for search in unconvinced)
        for step in in_steps([part for listed in worst for part in listed if part.lean < _REVERSED], pause):
            reverser.offer_extra_sites(step)
            reverser.update_policy(step)
        check(unconvinced, lambda search: [search.edits()])
    for variant in range(1, 2 * n + 1):  # some fail, or repeat another
        wanting = [search for search in searches if len(search.hits()) < n]
        check(wanting, lambda search: [search.edits(variant)])  # noqa: B023


def _steps(search: Search) -> Iterator[list[Edit]]:
    """The first 1, 2, 3, 4, 6, 9... of the moves made; and where there is only one, each of its options."""
    choices = [(part, choice) for part in search.parts for choice in part.made]
    count = 1
    while count < len(choices):
        yield merge_edits(
            [e.shifted(part.offset) for e in c.options[0].move.edits] for part, c in choices[:count]
        )
        count += max(1, count // 2)
    if len(choices) == 1:
        yield from map(search.edits, range(len(choices[0][1].options)))


def _check(trials: Sequence[tuple[Search, list[Edit]]], cached: CachedModel) -> None:
    texts = [apply_edits(search.text, edits) for search, edits in trials]
    for (search, edits), text, values in zip(trials, texts, np.exp(cached.log_probs(texts)), strict=True):
        target, label = search.target, int(values.argmax())
        flipped, reached = bool(target[label]), float(values[target].sum())
        # One label of a fine scale seldom gets much probability, so there it need only come first.
        convinced = flipped and (reached >= _CONVINCED or target.sum() == 1 < len(target) - 1)
        search.convinced |= convinced
        # Of those that convince, the fewest edits and then the earliest, which reads best.
        rank = (0, len(edits)) if convinced else (2 - flipped, -reached)
        if text != search.text:
            search.found.setdefault(
                text, (rank, Rewrite(text, cached.model.scale.names[label], flipped, reached, edits))
            )
