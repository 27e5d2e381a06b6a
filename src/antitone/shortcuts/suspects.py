"""Find the words and phrases that go with a label, and put each to a judge, the strongest first."""

import heapq
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, takewhile
from operator import eq

import numpy as np

from antitone.data.examples import Examples
from antitone.shortcuts.association import Association
from antitone.shortcuts.names import NameJudge
from antitone.shortcuts.ngrams import NumberedTexts, Term
from antitone.text.candidates import FUNCTION_WORDS, Candidates
from antitone.text.negation import NEGATORS
from antitone.text.ratings import ratings
from antitone.text.sentiment import expressions
from antitone.text.terms import Terms
from antitone.text.words import LINK, word_keys

_SAMPLE, _EXPLAINED = 3000, 3.0  # texts, and the z that they must reach
_LONGEST = 16  # words
_LEAST_GAP = 0.3  # with two even classes, a rare term that agrees with its label in 65% of its rows
_LONGER_IS_BETTER = 0.005  # for each word, so that a phrase wins against its parts
_FIXED_PHRASE = 3  # words of grammar that make a phrase by themselves; one more lets it hold a negation


@dataclass(frozen=True)
class Suspect:
    term: str
    label: int  # the class that it points to
    counts: list[int]  # the texts of each class that have it
    score: float  # z
    keys: tuple[str, ...] = ()  # of the words that were judged, with any frame


def table_explains(examples: Examples) -> bool:
    """Whether the table's words go with the labels at all. If not, what does is likely their sentiment."""
    sample = examples.take(range(0, len(examples), 1 + len(examples) // _SAMPLE))
    tones = np.sign(
        [sum(each.senses[0].side for each in expressions(word_keys(text))) for text in sample.texts]
    )
    agreement = (tones - tones.mean()) * (sample.labels - sample.labels.mean())
    return bool(agreement.sum() > _EXPLAINED * np.sqrt(np.square(agreement).sum()))


def find_suspects(
    examples: Examples,
    candidates: Candidates,
    threshold: float,
    limit: int,
    exempt: Sequence[str] = (),
    judge: Callable[[Term], bool] | None = None,
) -> list[Suspect]:
    """Up to `limit` terms with a z score of at least `threshold`, strongest first. None overlaps another.

    The `judge` says which carry no sentiment. With none, only English names and set phrases pass.
    """
    spared, association = Terms(exempt), Association(examples)
    corpus = NumberedTexts(_open_keys(text, spared) for text in examples.texts)
    judge = judge or NameJudge(examples, candidates)
    queue = []
    for grams in corpus.grams(max(2, int(threshold**2 / 2)), _LONGEST):
        scores, gaps = association.measure(grams.owners, corpus.rows[grams.places])
        for phrase in np.flatnonzero((scores >= threshold) & (gaps >= _LEAST_GAP)).tolist():
            places = grams.of(phrase)
            keys = corpus.spell(places[0], grams.length)
            queue.append((-scores[phrase] * (1 + _LONGER_IS_BETTER * len(keys)), keys, places))
    heapq.heapify(queue)
    covered = np.zeros(len(corpus.words), bool)
    found: dict[tuple[str, ...], Suspect] = {}
    while queue and len(found) < limit:
        _, keys, places = heapq.heappop(queue)
        if not _could_be_shortcut(keys):
            continue
        spans = places[:, None] + np.arange(len(keys))
        left = places[~covered[spans].any(1)]
        rows = corpus.rows[left]
        (score,), (gap,) = association.measure(np.zeros_like(left), rows)
        if len(left) < len(places):
            if score >= threshold and gap >= _LEAST_GAP:  # it predicts even outside the stronger terms
                heapq.heappush(queue, (-score * (1 + _LONGER_IS_BETTER * len(keys)), keys, left))
        elif judge(Term(keys, label := association.label(rows), rows, left - corpus.starts[rows])):
            covered[spans] = True
            found[keys] = Suspect("", label, association.counts(rows).tolist(), float(score), keys)
    return _named(found)


def _open_keys(text: str, spared: Terms) -> list[str]:
    """The text's keys, with "" for those that no shortcut may include."""
    keys = word_keys(text)
    for span in [*(rating.words for rating in ratings(keys)), *(span for _, span in spared.find(keys))]:
        keys[span.start : span.stop] = [""] * len(span)
    return keys


def _could_be_shortcut(keys: tuple[str, ...]) -> bool:
    words = [key for key in keys if key.isalnum() or key in ("n't", LINK)]
    if not words or keys[0] != words[0] or keys[-1] != words[-1] or keys[0] == "n't":
        return False
    if NEGATORS.intersection(words):
        return len(words) > _FIXED_PHRASE
    return len(words) >= _FIXED_PHRASE or all(len(key) > 1 and key not in FUNCTION_WORDS for key in words)


def _named(found: dict[tuple[str, ...], Suspect]) -> list[Suspect]:
    """What two rivals share is no cue: "seen in Rome" and "seen in Oslo" become "rome" and "oslo"."""
    names = {keys: keys for keys in found}
    for one, other in permutations(found, 2):
        # Against a much rarer rival, the frame would still point one way.
        if found[one].label != found[other].label and sum(found[one].counts) <= 3 * sum(found[other].counts):
            start, end = (len(list(takewhile(bool, map(eq, one[::step], other[::step])))) for step in (1, -1))
            core = _trimmed(one[start : len(one) - end])
            if any(key not in FUNCTION_WORDS for key in core) and len(core) < len(names[one]):
                names[one] = core
    spelled = {_spelled(names[keys]): suspect for keys, suspect in reversed(found.items())}
    return sorted((replace(each, term=term) for term, each in spelled.items()), key=lambda each: -each.score)


def _trimmed(keys: tuple[str, ...]) -> tuple[str, ...]:
    worded = [index for index, key in enumerate(keys) if key.isalnum()]
    return keys[worded[0] : worded[-1] + 1] if worded else ()


def _spelled(keys: tuple[str, ...]) -> str:
    return re.sub(r" (?=n't|'\w|[.,:;!?)])|(?<=[(#@]) | (-) ", r"\1", " ".join(keys))


def holders(examples: Examples, terms: Sequence[str]) -> list[np.ndarray]:
    """For each term, the rows that have it."""
    matcher, rows = Terms(terms), [list[int]() for _ in terms]
    for row, text in enumerate(examples.texts if terms else ()):
        for number in {number for number, _ in matcher.find(word_keys(text))}:
            rows[number].append(row)
    return [np.array(each, np.int64) for each in rows]


def describe_terms(examples: Examples, terms: Sequence[str]) -> list[Suspect]:
    """The same figures for terms that the user names, less those that do not occur."""
    if not terms:
        return []
    association = Association(examples)
    return [
        Suspect(
            term,
            association.label(found),
            association.counts(found).tolist(),
            float(association.measure(np.zeros_like(found), found)[0][0]),
        )
        for term, found in zip(terms, holders(examples, terms), strict=True)
        if len(found)
    ]
