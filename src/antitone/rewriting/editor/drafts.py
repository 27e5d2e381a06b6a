"""A sentence, the editor's drafts of it, and the chance that a reader would accept each."""

import math
from dataclasses import dataclass, field

from antitone.rewriting.editor.spelling import Spelling
from antitone.text.edits import Edit

BEAMS = 4  # drafts that are written at once
UNMARKED = 0.1  # a token with a lower mark holds no opinion
_AS_GOOD = 0.1  # by which a further draft's quality may trail the best's
_FAINTEST = 0.003  # mark that still tells anything


@dataclass(frozen=True)
class Draft:
    plain: str
    edits: list[Edit]  # of the sentence
    log_prob: float  # the editor's own, which falls with odd wording
    changed: float  # the share of the tokens
    lost: int  # words that went although the editor had not marked them
    stale: float  # the editor's belief, on reading the draft, that a word is still on the old side
    odd: float  # and that a new word does not fit
    old_side: float  # the judge's probability of that side
    new_side: float

    @property
    def quality(self) -> float:
        """A logistic regression, fitted to model-labelled verdicts on the drafts of 200 dev sentences."""
        stale, odd = (math.log(max(mark, _FAINTEST)) for mark in (self.stale, self.odd))
        reversal = 2.5 * self.new_side - 1.4 * self.old_side - 0.55 * stale
        wording = 0.3 * self.log_prob - 0.35 * self.lost - 0.2 * odd
        return (1 + math.tanh((reversal + wording - 2.6) / 2)) / 2


@dataclass(eq=False)
class Sentence:
    spelling: Spelling
    side: int  # to turn it to
    protected: frozenset[int] = frozenset()  # tokens
    marks: list[float] = field(default_factory=list)  # for each token, the chance that it must change
    old_side: float = 0.0  # the judge's probability
    drafts: list[Draft] = field(default_factory=list)  # best first

    @property
    def opinionated(self) -> bool:
        """Whether it is on the old side, and so must change. The editor and the judge each have a vote."""
        stale = max((mark for at, mark in enumerate(self.marks) if at not in self.protected), default=0)
        return stale > UNMARKED and stale + self.old_side > 0.9

    def good_drafts(self, least: float) -> list[Draft]:
        """Those of at least that quality, and about as good as the best."""
        return [each for each in self.drafts if each.quality >= max(least, self.drafts[0].quality - _AS_GOOD)]
