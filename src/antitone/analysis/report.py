"""Draw an audit as one page."""

from html import escape
from typing import TYPE_CHECKING

from markupsafe import Markup

from antitone.inference.pages import template
from antitone.inference.rewrites import marked_up

if TYPE_CHECKING:
    from antitone.analysis.audit import Audit

CHECKS = {
    "opposites": "Reverses when the words of sentiment are reversed",
    "negation": "Reverses when a negation is added or removed",
    "names": "Keeps its side when a name is swapped or added",
}


def percent(value: float | None, digits: int = 1) -> str:
    return "n/a" if value is None else f"{value:.{digits}%}"


def page(audit: "Audit") -> str:
    models = [audit, *filter(None, [audit.against])]
    return template("antitone.analysis", "audit.html").render(
        audit=audit,
        models=models,
        by_term=[{each.term: each for each in model.shortcuts} for model in models],
        checks=CHECKS,
        percent=percent,
        marked_up=lambda text, edits: Markup(marked_up(text, edits)),
    )


def framed(audit: "Audit") -> str:
    """For a notebook, whose own styles the page must not change."""
    return f'<iframe sandbox srcdoc="{escape(page(audit))}" style="width:100%;height:50em;border:0"></iframe>'
