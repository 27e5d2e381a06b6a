"""What `flip` returns, and how it draws itself in a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from antitone.model.reading import WHY_UNREAD
from antitone.text.edits import Edit, apply_edits

ONLY_ENGLISH = "Only English can be rewritten."


def marked_up(text: str, edits: Iterable[Edit]) -> str:
    """As HTML, with the old words struck and the new in bold."""

    def changed(old: str, new: str) -> str:
        return f'<del style="opacity:.6">{escape(old)}</del><ins><b>{escape(new)}</b></ins>'

    return apply_edits(text, edits, escape, changed)


@dataclass(frozen=True)
class Rewrite:
    text: str
    label: str
    flipped: bool  # whether the model gives it the target label, and no sentence is left unreversed
    probability: float  # of the target
    edits: list[Edit]
    unreversed: int = 0  # the sentences on the old side for which the editor has no good rewrite

    @property
    def outcome(self) -> str:
        if self.unreversed:
            return f"only partly reversed ({self.label})"
        return f"-> {self.label}" if self.flipped else f"target not reached ({self.label})"


@dataclass(frozen=True)
class Flip:
    text: str
    label: str | None
    rewrites: list[Rewrite]  # best first; if none flips, at most the nearest miss
    unread: str | None = None  # why there is no label: "empty" or "language"
    foreign: bool = False  # whether it is in another language than English, and so has no rewrite

    @property
    def why_none(self) -> str:
        return WHY_UNREAD[self.unread] if self.unread else ONLY_ENGLISH if self.foreign else "no good rewrite"

    def _repr_html_(self) -> str:
        lines = [
            f"<i>{escape(each.outcome)}:</i> {marked_up(self.text, each.edits)}" for each in self.rewrites
        ]
        rewrites = "".join(f'<div style="margin-left:2em">{line}</div>' for line in lines or [self.why_none])
        # The classes keep a notebook from setting the text between two dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;margin:.6em 0">'
            f"<i>{escape(self.label or 'no label')}:</i> {escape(self.text)}{rewrites}</div>"
        )


class Flips(list[Flip]):
    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self)
