"""The report's opening sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from antitone.themes.findings import Finding, Share

if TYPE_CHECKING:
    from antitone.themes.report import Theme, Themes

_SENTENCES = 5
_LEAST_REVIEWS = 10  # behind a remark on one theme


def summarise(report: Themes) -> list[str]:
    return list(islice(filter(None, _sentences(report)), _SENTENCES))


def describe(finding: Finding) -> str:
    inside, outside, theme = share(finding.inside), share(finding.outside), _named(finding.theme)
    what = f"complaints about {theme}" if finding.label == "negative" else f"praise for {theme}"
    if finding.kind == "group":
        return f"{finding.where} gets more {what}: {inside} of its reviews, against {outside} of the others."
    what = what[0].upper() + what[1:]
    if finding.kind == "since":
        verb = ("have " if finding.label == "negative" else "has ") + (
            "risen" if finding.higher else "fallen"
        )
        return f"{what} {verb} {finding.where}, from {outside} of reviews to {inside}."
    verb = "peaked" if finding.higher else "dipped"
    return f"{what} {verb} {finding.where}, at {inside} of reviews against {outside} at other times."


def share(part: Share) -> str:
    return f"{part.share:.{int(0 < part.share < 0.0995)}%}"


def _sentences(report: Themes) -> Iterator[str | None]:
    """The most useful first. One that has nothing to say gives None."""
    themes, changes = report.themes, [each for each in report.findings if each.kind != "group"]
    differences = [each for each in report.findings if each.kind == "group"]
    yield _leaders("The commonest complaint is about", [(each.name, each.complaints) for each in themes])
    yield _leaders("The commonest praise is for", [(each.name, each.praise) for each in themes])
    if not themes:
        yield "These reviews are too few or too short to show a theme."
    yield _costliest(report)
    if report.reviews.groups and themes:
        title = report.reviews.groups.title
        yield _chief(differences) or f"No {title} differs from the others by more than chance would give."
    if report.periods and themes:
        yield _chief(changes) or "No theme changed over time by more than chance would give."
    yield _lopsided(themes, blamed=True)
    yield _lopsided(themes, blamed=False)
    yield (
        f"Of {report.praise.total:,} reviews, {share(report.complaints)} complain about something "
        f"and {share(report.praise)} praise something."
    )
    yield _divided(themes)


def _leaders(opening: str, shares: Sequence[tuple[str, Share]]) -> str | None:
    ranked = sorted((each for each in shares if each[1].count), key=lambda each: -each[1].count)[:3]
    if not ranked:
        return None
    (name, part), *rest = ranked
    others = " and ".join(f"{_named(name)} ({share(each)})" for name, each in rest)
    return f"{opening} {_named(name)} ({share(part)} of reviews){', followed by ' * bool(rest)}{others}."


def _chief(findings: Sequence[Finding]) -> str | None:
    """Complaints call for action, so a growing one comes before all else."""
    ranked = sorted(findings, key=lambda each: (each.label != "negative", not each.higher))
    return describe(ranked[0]) if ranked else None


def _costliest(report: Themes) -> str | None:
    """By the top of the interval, so that a handful of angry reviews does not win."""
    rated = [(each.stars, each.name) for each in report.themes if each.stars]
    rated = [
        (stars, name)
        for stars, name in rated
        if stars.reviews >= _LEAST_REVIEWS and stars.high < stars.others
    ]
    if not rated:
        return None
    stars, name = min(rated, key=lambda each: each[0].high)
    return (
        f"A complaint about {_named(name)} is the surest sign of a low rating: "
        f"those reviews give {stars.mean:.1f} on average, and the others {stars.others:.1f}."
    )


def _lopsided(themes: Sequence[Theme], blamed: bool) -> str | None:
    splits = [
        (Share.of(each.negative if blamed else each.positive, each.negative + each.positive), each)
        for each in themes
    ]
    best, theme = max(splits, key=lambda each: each[0].low, default=(Share.of(0, 0), None))
    if not theme or best.low <= 0.5:
        return None
    complain, praise = f"{theme.negative:,} complain about it", f"{theme.positive:,} praise it"
    if blamed:
        return f"Reviewers are most clearly unhappy with {_named(theme.name)}: {complain}, and {praise}."
    return f"Reviewers are most clearly happy with {_named(theme.name)}: {praise}, and {complain}."


def _divided(themes: Sequence[Theme]) -> str | None:
    theme = max(themes, key=lambda each: min(each.negative, each.positive), default=None)
    if not theme or min(theme.negative, theme.positive) < _LEAST_REVIEWS:
        return None
    counts = f"{theme.negative:,} reviews complain about it, and {theme.positive:,} praise it"
    return f"Opinion is divided on {_named(theme.name)}: {counts}."


def _named(theme: str) -> str:
    return f"“{theme}”"
