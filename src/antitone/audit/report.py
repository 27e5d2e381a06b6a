"""What an audit finds, and the page that shows it."""

from dataclasses import dataclass
from html import escape

from markupsafe import Markup

from antitone.audit.checks import Check
from antitone.audit.effects import Shortcut
from antitone.model.metrics import Bin, Scores
from antitone.pages import template
from antitone.rewriting.rewrites import marked_up

CHECKS = {
    "opposites": "Reverses when the words of sentiment are reversed",
    "negation": "Reverses when a negation is added or removed",
    "names": "Keeps its side when a name is swapped or added",
}


def percent(value: float | None, digits: int = 1) -> str:
    return "n/a" if value is None else f"{value:.{digits}%}"


@dataclass(frozen=True)
class Dispute:
    """A likely label error."""

    text: str
    label: str
    predicted: str
    probability: float


@dataclass(frozen=True)
class Findings:
    model: str
    shortcuts: list[Shortcut]  # worst first
    opposed: int  # the texts whose label disagrees with one of the audit's worst shortcuts
    accuracy_opposed: float | None
    accuracy_elsewhere: float | None
    checks: dict[str, Check]
    scores: Scores
    reliability: list[Bin]
    label_errors: list[Dispute]


@dataclass(frozen=True)
class Audit(Findings):
    data: str
    readable: bool  # whether the table's English words of sentiment go with these labels
    against: Findings | None

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        models = [self, *filter(None, [self.against])]
        return template("antitone.audit", "audit.html").render(
            audit=self,
            models=models,
            by_term=[{each.term: each for each in model.shortcuts} for model in models],
            checks=CHECKS,
            percent=percent,
            marked_up=lambda text, edits: Markup(marked_up(text, edits)),
        )

    def _repr_html_(self) -> str:
        """In a frame, since the page must not change a notebook's own styles."""
        page = escape(self.to_html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:50em;border:0"></iframe>'
