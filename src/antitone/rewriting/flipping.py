"""Rewrite texts to another label than the one that a model gives them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from numbers import Integral
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

from antitone.errors import InputError
from antitone.model.model import Model, chunks
from antitone.rewriting import search
from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.editor import assembly
from antitone.rewriting.fills import Filler
from antitone.rewriting.rewrites import Flip
from antitone.setting import DEFAULT_INFILL
from antitone.text.terms import Terms

if TYPE_CHECKING:
    from antitone.rewriting.editor.editing import Editor

# What chooses a rewrite's words: the editor, or the rules with a masked language model, or the rules alone.
Writer: TypeAlias = Union["Editor", Filler, None]
MAX_REWRITES = 50
# The least quality of the editor's drafts. To a classifier, a clumsy reversal is of more use than none.
_READING_QUALITY, _TRAINING_QUALITY = 0.65, 0.3


def flip(
    model: Model,
    texts: Sequence[str],
    n: int = 1,
    to: str | None = None,
    protect: Sequence[str] = (),
    filler: Writer = None,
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
    filler: Writer,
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
        rewrite_all(english, cached, filler, n, protected, pause=pause)
        texts_tried = {each.text for each in english}
        for each in searches:
            found = each.hits()[:n] or each.ranked()[:1]
            yield Flip(each.text, names[each.label], found, foreign=each.text not in texts_tried)


def rewrite_all(
    searches: Sequence[search.Search],
    cached: CachedModel,
    writer: Writer,
    n: int,
    protect: Terms,
    for_training: bool = False,
    pause: Callable[[], None] = lambda: None,
) -> None:
    """Look for `n` rewrites in each. A target that is no reversal, such as neutral, is left to the rules."""
    if writer is not None and not isinstance(writer, Filler):
        sides = cached.model.scale.sides
        reversals = [each for each in searches if assembly.new_side(each, sides)]
        least = _TRAINING_QUALITY if for_training else _READING_QUALITY
        assembly.run(reversals, cached, writer, n, protect, least, pause)
        searches, writer = [each for each in searches if not assembly.new_side(each, sides)], None
    search.run(searches, cached, writer, n, protect, not for_training, pause)


def check_count(n: int) -> None:
    if not isinstance(n, Integral) or not 1 <= n <= MAX_REWRITES:
        raise InputError(
            f"The number of rewrites must be a whole number from 1 to {MAX_REWRITES}, not {n!r}."
        )


def open_filler(name: str | None, model: Model, note: Callable[[str], None]) -> Writer:
    """The editor or the masked language model of that name, on the model's device.

    Where the editor cannot be downloaded, the rules stand in for it.
    """
    if name is None or name.lower() == "none":
        return None
    try:
        return _writer(name, model.device)
    except InputError as error:
        if name != DEFAULT_INFILL:
            raise
        note(f"Rewriting by rule alone, which reads far less well. {error}")
        return None


@lru_cache(maxsize=1)
def _writer(name: str, device: str) -> Writer:
    if name != DEFAULT_INFILL:
        return Filler(name, device)
    from antitone.rewriting.editor.opening import (
        open_editor,
    )  # with torch, which an exported model does not need

    return open_editor(device)
