"""Add checked counterfactuals to labelled texts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from antitone.config import Config
from antitone.data.examples import Examples
from antitone.model.model import Model, chunks
from antitone.rewriting import search
from antitone.rewriting.cached_model import CachedModel
from antitone.rewriting.flipping import Writer, check_count, rewrite_all
from antitone.rewriting.rewrites import Rewrite
from antitone.shortcuts.suspects import find_suspects, table_explains
from antitone.text.edits import Edit
from antitone.text.terms import Terms

_SURE = 0.7  # the least probability of the new side
_EDITS_FOR_ONE_LEFT = 4  # that outweigh an unreversed sentence
_CHARACTERS_AT_ONCE = 10_000  # some seconds of the editor's work, so that progress is steady


@dataclass(frozen=True)
class Version:
    text: str
    label: str
    pair: str  # shared by a text and its rewrites
    version: str  # "original" or "rewrite"
    edits: list[Edit]  # that turn the original into this


def augment(
    model: Model, examples: Examples, n: int = 1, protect: Sequence[str] = (), filler: Writer = None
) -> Iterator[list[Version]]:
    """For each text: itself, and then up to `n` rewrites to the side opposite its true label.

    The model checks with the data's shortcuts hidden, or it would reject the very pairs that cure them.
    """
    check_count(n)
    names, sides = model.scale.names, model.scale.sides
    limits = Config.shortcut_threshold, Config.most_shortcuts
    suspects = find_suspects(examples, model.candidates, *limits) if table_explains(examples) else []
    hidden, protected = Terms(each.term for each in suspects), Terms(protect)
    rows = zip(examples.labels.tolist(), _pair_ids(examples), strict=True)
    for chunk in chunks(examples.texts, _CHARACTERS_AT_ONCE):
        cached, given = CachedModel(model, hidden.removed), [next(rows) for _ in chunk]
        # A text that the model already reads as of the other side would pass with any edit.
        misread = cached.on_side(chunk, [-sides[label] for label, _ in given]) > 0.5
        misread |= [bool(model.literacy.unread(text)) or model.literacy.not_english(text) for text in chunk]
        searches = [
            search.Search(text, label, (sides * sides[label] < 0) & ~wrong)
            for text, (label, _), wrong in zip(chunk, given, misread, strict=True)
        ]
        rewrite_all(searches, cached, filler, n, protected, for_training=True)
        for each, (label, pair) in zip(searches, given, strict=True):
            kept = [rewrite for rewrite in each.ranked() if _usable(rewrite)][:n]
            rewrites = [Version(r.text, r.label, pair, "rewrite", r.edits) for r in kept]
            yield [Version(each.text, names[label], pair, "original", []), *rewrites]


def _usable(rewrite: Rewrite) -> bool:
    """A long review may keep a little of its old opinion, as people's own counterfactuals do."""
    return rewrite.probability >= _SURE and rewrite.unreversed * _EDITS_FOR_ONE_LEFT <= len(rewrite.edits)


def _pair_ids(examples: Examples) -> Iterator[str]:
    """The user's own, and else the row's number behind a prefix that none of theirs has."""
    groups, prefix = examples.groups or [""] * len(examples), "row-"
    while any(group.startswith(prefix) for group in groups):
        prefix = f"new-{prefix}"
    return (group or f"{prefix}{number}" for number, group in enumerate(groups, 1))
