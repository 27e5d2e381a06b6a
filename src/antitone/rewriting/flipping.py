"""Rewrite texts to another label than the one that a model gives them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from numbers import Integral

import numpy as np

from antitone.errors import InputError
from antitone.model.model import Model, chunks
from antitone.rewriting import search
from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.fills import Filler
from antitone.rewriting.rewrites import Flip
from antitone.setting import DEFAULT_INFILL
from antitone.text.terms import Terms

MAX_REWRITES = 50


def flip(
    model: Model,
    texts: Sequence[str],
    n: int = 1,
    to: str | None = None,
    protect: Sequence[str] = (),
    filler: Filler | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Iterator[Flip]:
    """Without `to`, the target is any label on the other side of the scale's middle."""
    check_count(n)
    rewrite = partial(_flip, n=n, to=to, protect=protect, filler=filler, pause=pause)
    return model.answers(texts, rewrite, lambda text, why: Flip(text, None, [], why))


def _flip(
    model: Model,
    texts: Sequence[str],
    n: int,
    to: str | None,
    protect: Sequence[str],
    filler: Filler | None,
    pause: Callable[[], None],
) -> Iterator[Flip]:
    names, sides = model.scale.names, model.scale.sides
    chosen = None if to is None else np.arange(len(names)) == model.scale.index(to)
    protected = Terms(protect)
    for chunk in chunks(texts, search.CHARACTERS_AT_ONCE):
        cached = CachedModel(model)
        searches = [
            search.Search(text, label, sides * sides[label] < 0 if chosen is None else chosen)
            for text, label in zip(chunk, cached.log_probs(chunk).argmax(1).tolist(), strict=True)
        ]
        english = [each for each in searches if not model.literacy.not_english(each.text)]
        search.run(english, cached, filler, n, protected, pause=pause)
        texts_tried = {each.text for each in english}
        for each in searches:
            found = each.hits()[:n] or each.ranked()[:1]
            yield Flip(each.text, names[each.label], found, foreign=each.text not in texts_tried)


def check_count(n: int) -> None:
    if not isinstance(n, Integral) or not 1 <= n <= MAX_REWRITES:
        raise InputError(
            f"The number of rewrites must be a whole number from 1 to {MAX_REWRITES}, not {n!r}."
        )


def open_filler(name: str | None, model: Model, note: Callable[[str], None]) -> Filler | None:
    """The infill model of that name, on the model's device. The default one is not essential."""
    if name is None or name.lower() == "none":
        return None
    try:
        return _filler(name, model.device)
    except InputError:
        if name != DEFAULT_INFILL:
            raise
    note(
        f"Cannot fetch {name}, which needs the network once. Generator by rule alone, which reads less well."
    )
    return None


@lru_cache(maxsize=1)
def _filler(name: str, device: str) -> Filler:
    return Filler(name, device)
