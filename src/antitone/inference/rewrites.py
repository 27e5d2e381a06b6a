"""What `flip` returns, and how it draws itself in a notebook."""

from dataclasses import dataclass
from html import escape

from antitone.text.edits import Edit, apply_edits


@dataclass(frozen=True)
class Rewrite:
    text: str
    label: str
    flipped: bool  # whether the model gives it the target label
    edits: list[Edit]

    @property
    def outcome(self) -> str:
        return f"-> {self.label}" if self.flipped else f"target not reached ({self.label})"


@dataclass(frozen=True)
class Flip:
    text: str
    label: str
    rewrites: list[Rewrite]  # best first; if none flips, at most the nearest miss

    def _repr_html_(self) -> str:
        def changed(old: str, new: str) -> str:
            return f'<del style="opacity:.6">{escape(old)}</del><ins><b>{escape(new)}</b></ins>'

        lines = [
            f"<i>{escape(rewrite.outcome)}:</i> {apply_edits(self.text, rewrite.edits, escape, changed)}"
            for rewrite in self.rewrites
        ]
        rewrites = "".join(
            f'<div style="margin-left:2em">{line}</div>' for line in lines or ["no rewrite found"]
        )
        # The classes keep a notebook from setting the text between two dollar signs as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap;margin:.6em 0">'
            f"<i>{escape(self.label)}:</i> {escape(self.text)}{rewrites}</div>"
        )


class Flips(list[Flip]):
    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self)
