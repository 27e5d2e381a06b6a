"""Find what goes with the labels beyond their sentiment: terms, and topics.

The labels alone cannot tell "toronto" from "denied". A witness can: it has read the complaint already, so the
complaint adds nothing to its verdict, while the town still does. docs/guides/robust.md describes each step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.special import chdtrc, expit, logit

from antitone.data.examples import Examples
from antitone.shortcuts.evidence import Testimony, excess, logistic
from antitone.shortcuts.names import NameJudge
from antitone.shortcuts.ngrams import Term
from antitone.shortcuts.offsets import centred, side_offsets
from antitone.shortcuts.suspects import Suspect, find_suspects, holders, table_explains
from antitone.shortcuts.topics import topic_name, topic_shares, topic_words
from antitone.shortcuts.witness import Witness
from antitone.text.candidates import Candidates
from antitone.text.terms import Terms
from antitone.text.words import split_words, word_keys

_FEWEST = 20  # texts of each side
_TERM_Z, _TERM_ODDS = 2.3, 0.7  # what a term must add to the witness
_RARE = 150  # texts; the witness reads all those of a rarer term
_FELT_ALONE, _FELT_IN_PLACE = 1.5, 0.6  # the leans from which a term carries sentiment
_SHORT = 3  # words of a term that any word of sentiment rules out
_CONTEXTS, _REACH = 12, 5  # uses of a term that the witness reads, and words on each side
_BELONGS_Z, _BEYOND_TOPICS = 3.0, 0.85  # a term that goes with a topic must keep this share of its log-odds
_COMMON = 0.2  # of the texts; no one word of a topic is in so many
_SKEW_Z = 3.5  # of the topics' skew as one cue, beyond the witness
_CHANCE = 0.001  # that topics which add nothing pass for confounds
_WEAK = 0.6  # the log-odds that a topic must add
_WIDE, _STRONG = (
    1.0,
    2.0,
)  # and first all must add so much, as a root mean square, or else one of them so much


@dataclass(frozen=True)
class Topic:
    words: list[str]
    label: int  # the class that it points to
    rows: np.ndarray  # the most typical first

    @property
    def name(self) -> str:
        return topic_name(self.words)


@dataclass(frozen=True)
class Confounds:
    terms: list[Suspect] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)  # the strongest first
    offsets: np.ndarray | None = None  # [rows and then other texts, classes]: what the topics say
    witnessed: bool = False  # if not, only names and set phrases could be found


@dataclass(frozen=True)
class Search:
    candidates: Candidates
    witness: Witness | None
    english: bool
    threshold: float  # the z of a term's association with the label
    limit: int  # of terms
    exempt: Sequence[str] = ()
    named: Sequence[str] = ()  # terms that are set aside in any case


def find_confounds(examples: Examples, search: Search, others: Sequence[str] = ()) -> Confounds:
    """Beyond the examples' own `offsets`. The `others` get offsets too, and have no labels to give."""
    sides = examples.scale.sides[examples.labels]
    spared, witness = [*search.exempt, *search.named], search.witness
    if witness and min((sides < 0).sum(), (sides > 0).sum()) >= _FEWEST:
        inquiry = _Inquiry(examples, others, search, witness)
        terms = find_suspects(
            examples, search.candidates, search.threshold, search.limit, spared, inquiry.is_shortcut
        )
        if not (terms or inquiry.has_skewed_topic) or inquiry.testimony.credible:
            return inquiry.confounds(terms)
    if not (search.english and table_explains(examples)):
        return Confounds()
    judge = partial(_is_unexplained_name, examples, NameJudge(examples, search.candidates), search.threshold)
    return Confounds(
        find_suspects(examples, search.candidates, search.threshold, search.limit, spared, judge)
    )


def _is_unexplained_name(examples: Examples, is_name: NameJudge, threshold: float, term: Term) -> bool:
    """Thinning what the offsets already allow for would teach the opposite link."""
    if not is_name(term):
        return False
    if examples.offsets is None or not examples.offsets.any():
        return True
    has, own = np.isin(np.arange(len(examples)), term.rows), examples.labels == term.label
    expected = (own.mean() * np.exp(examples.offsets[:, term.label])).clip(0, 1)
    return excess(has * 1.0, own * 1.0, expected, np.ones(len(examples)))[0] >= threshold


class _Inquiry:
    """It goes by the texts that praise or blame, since the witness knows no finer scale."""

    def __init__(self, examples: Examples, others: Sequence[str], search: Search, witness: Witness) -> None:
        self.examples, self.search, self.witness = examples, search, witness
        self.texts, self.sides = [*examples.texts, *others], examples.scale.sides
        polar = np.flatnonzero(self.sides[examples.labels])
        # Copies of a text are no further evidence.
        self.rows = np.array(
            list({(examples.texts[row], examples.labels[row]): row for row in polar}.values())
        )
        self.praised = (self.sides[examples.labels[self.rows]] > 0).astype(float)
        given = np.zeros((len(examples), 1)) if examples.offsets is None else examples.offsets
        self.known = (given[:, -1] - given[:, 0])[self.rows]
        self.is_name = NameJudge(examples, search.candidates)
        self._names: set[tuple[str, ...]] = set()
        self._shares: dict[tuple[str, ...], np.ndarray] = {}
        skew = self._skew(self._shares_without([]))[self.rows]
        self.has_skewed_topic = bool(np.abs(skew).max() >= _WIDE)
        texts = [self.texts[row] for row in self.rows]
        self.testimony = Testimony(witness, texts, self.praised, self.known, self._odds(skew))

    def _shares_without(self, terms: Sequence[Suspect]) -> np.ndarray:
        """A common term would be a topic by itself."""
        gone = (*self.search.named, *(each.term for each in terms))
        if gone not in self._shares:
            self._shares[gone] = topic_shares(list(map(Terms(gone).removed, self.texts)), self.witness)
        return self._shares[gone]

    def _odds(self, skew: np.ndarray | float) -> np.ndarray:
        return logit(self.praised.mean()) + self.known + skew

    def _skew(self, shares: np.ndarray) -> np.ndarray:
        """The log-odds that each text's topics give, with no witness."""
        return shares @ logistic(shares[self.rows], self.praised, np.ones(len(self.rows)), self._odds(0.0))

    def _cue(self, rows: np.ndarray) -> np.ndarray:
        has = np.zeros(len(self.examples))
        has[rows] = 1
        return has[self.rows]

    def is_shortcut(self, term: Term) -> bool:
        if not (side := int(self.sides[term.label])):  # to say nothing is what makes a text neutral
            return False
        if len(term.keys) <= _SHORT and (side * self.witness.word_leans(term.keys)).max() >= _FELT_ALONE:
            return False
        score, odds = self.testimony.excess(cue := self._cue(term.rows))
        if cue.sum() <= min(_RARE, len(cue) / 10) and side * score > -1 and self.testimony.has_time():
            score, odds = self.testimony.rare_excess(np.flatnonzero(cue))
        adds = side * score >= _TERM_Z and side * odds >= _TERM_ODDS
        # A rare name has too few exceptions to show what it adds.
        if self.search.english and self.is_name(term):
            self._names.add(term.keys)
        return (adds or term.keys in self._names) and not self._is_felt(term, side)

    def _is_felt(self, term: Term, side: int) -> bool:
        """Whether it leans to that side alone, or the words around it lean less without it."""
        whole, bare = [], []
        for row, start in term.uses(_CONTEXTS):
            text, stop = self.texts[row], start + len(term.keys)
            words = split_words(text)
            first, last = words[max(0, start - _REACH)].start, words[: stop + _REACH][-1].end
            whole.append(text[first:last])
            bare.append(text[first : words[start].start] + text[words[stop - 1].end : last].lstrip())
        leans = side * self.witness.leans([" ".join(term.keys), *whole, *bare])
        with_it, without = leans[1:].reshape(2, -1)
        return bool(leans[0] >= _FELT_ALONE or (with_it - without).mean() >= _FELT_IN_PLACE)

    def confounds(self, terms: list[Suspect]) -> Confounds:
        """Where topics are confounded, their words stay in the texts, and their offsets cover them."""
        common = _COMMON * len(self.examples)
        apart = [each for each in terms if each.keys in self._names or sum(each.counts) >= common]
        topics, offsets = self._topics(apart)
        return Confounds(apart if topics else self._beyond_topics(terms), topics, offsets, witnessed=True)

    def _beyond_topics(self, terms: list[Suspect]) -> list[Suspect]:
        """Less those that only belong to a topic. Its other words would take their place."""
        if not terms:
            return []
        odds, ones = self._odds(self._skew(self._shares_without(terms))[self.rows]), np.ones(len(self.rows))
        cues = np.array(list(map(self._cue, holders(self.examples, [each.term for each in terms]))), bool)
        sides, kept = self.sides[[each.label for each in terms]], []
        for term, cue, side in zip(terms, cues, sides, strict=True):
            company = cues[sides == side].sum(0) - cue  # the topics have lost these words too
            features = np.column_stack([company, company > 0, ones])
            told = odds + features @ logistic(features, self.praised, ones, odds)
            whole, own = (
                excess(cue, self.praised, each, ones)[1] for each in (ones * self.praised.mean(), expit(told))
            )
            # Among the texts of one label, a term of its own would go with no topic.
            told -= np.where(self.praised, *(told[self.praised == each].mean() for each in (1, 0)))
            belongs = np.sign(whole) * told[cue].sum() > _BELONGS_Z * told.std() * np.sqrt(
                cue.sum() * (1 - cue.mean())
            )
            if not (belongs and own * np.sign(whole) < _BEYOND_TOPICS * abs(whole)):
                kept.append(term)
        return kept

    def _topics(self, terms: Sequence[Suspect]) -> tuple[list[Topic], np.ndarray | None]:
        shares, praised = self._shares_without(terms), float(self.praised.mean())
        skew, cues = self._skew(shares), shares[self.rows]
        if np.abs(skew[self.rows]).max() < _WIDE:
            return [], None
        apart = sum(self.testimony.excess(cue)[0] ** 2 for cue in cues.T)
        if self.testimony.excess(skew[self.rows])[0] < _SKEW_Z and chdtrc(cues.shape[1], apart) > _CHANCE:
            return [], None
        # More than the labels' own skew is no confound: there the witness has misread the field.
        odds = centred(shares @ self.testimony.coefficients(cues), praised)
        odds = odds.clip(np.minimum(skew, 0), np.maximum(skew, 0))
        nearest, size = shares.argmax(1), len(self.examples)
        inside = nearest[:size, None] == np.arange(shares.shape[1])
        strengths = odds[:size] @ inside / inside.sum(0).clip(1)
        if np.sqrt(np.mean(odds[:size] ** 2)) < _WIDE and np.abs(strengths).max() < _STRONG:
            return [], None
        exempt, found = Terms(self.search.exempt), {}
        for number in np.argsort(-np.abs(strengths)).tolist():
            if abs(strengths[number]) >= _WEAK:
                topic = self._topic(inside[:, number], shares[:size, number], np.sign(strengths[number]))
                if not any(exempt.find(word_keys(topic.name))):
                    found[number] = topic
        if not found:
            return [], None
        odds = centred(odds * shares[:, list(found)].sum(1), praised)
        return list(found.values()), side_offsets(odds, praised, self.sides)

    def _topic(self, inside: np.ndarray, shares: np.ndarray, side: int) -> Topic:
        rows = np.flatnonzero(inside)
        counts = np.bincount(self.examples.labels[rows], minlength=len(self.sides))
        return Topic(
            topic_words(self.examples.texts, inside, self.witness),
            int(np.where(self.sides == side, counts, -1).argmax()),
            rows[np.argsort(-shares[rows], kind="stable")],
        )
