"""What an audit finds, and the page that shows it."""

from dataclasses import dataclass

from markupsafe import Markup

from antitone.audit.checks import Check
from antitone.audit.disputes import Dispute
from antitone.audit.effects import Shortcut
from antitone.audit.slices import TopicScores
from antitone.audit.verdict import Weakness
from antitone.model.metrics import Bin, Scores
from antitone.pages import framed, template
from antitone.rewriting.rewrites import marked_up
from antitone.shortcuts.groups import Group

CHECKS = {
    "opposites": "Reverses when the words of sentiment are reversed",
    "negation": "Reverses when a negation is added or removed",
    "names": "Keeps its side when a name is swapped or added",
}


@dataclass(frozen=True)
class Findings:
    model: str
    weakness: Weakness | None  # its worst
    shortcuts: list[Shortcut]  # worst first
    topics: list[TopicScores]  # the confounded ones, strongest first
    groups: list[Group]  # of the confounder, largest first
    worst_group: Group | None
    opposed: int  # the texts whose label disagrees with their topic, or with one of the worst shortcuts
    accuracy_opposed: float | None
    accuracy_elsewhere: float | None
    checks: dict[str, Check]
    scores: Scores
    reliability: list[Bin]
    label_errors: list[Dispute]  # where an independent model rejects the label too
    confident_mistakes: list[Dispute]


@dataclass(frozen=True)
class Audit(Findings):
    verdict: str
    ranking: str  # the verdict's opening
    data: str
    readable: bool  # whether a ready model, or else the English words of sentiment, can explain these labels
    witnessed: bool  # whether a ready model could; if not, only names and set phrases were looked for
    against: Findings | None

    def models(self) -> list[Findings]:
        return [self, *filter(None, [self.against])]

    def terms(self) -> list[tuple[Shortcut, ...]]:
        """Each shortcut as each model meets it. The one that either leans on most comes first."""
        rows = zip(*(sorted(each.shortcuts, key=lambda it: it.term) for each in self.models()), strict=True)
        return sorted(rows, key=lambda row: -max(each.effect for each in row))

    def scope(self) -> str:
        """What the search for confounds could not do, or did not find."""
        if self.witnessed:
            return (
                ""
                if self.shortcuts or self.topics
                else "No neutral word, phrase or topic predicts the label in these texts."
            )
        return ("" if self.shortcuts else "No neutral word or phrase predicts the label in these texts. ") + (
            "Only names and set phrases were looked for. To find topics and other words, the audit needs the "
            "ready model's encoder on this machine, and enough praise and blame that it can read."
        )

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return template("antitone.audit", "audit.html").render(
            audit=self,
            models=self.models(),
            checks=CHECKS,
            marked_up=lambda *given: Markup(marked_up(*given)),
        )

    def _repr_html_(self) -> str:
        return framed(self.to_html())
