"""Name a group of opinions in its own words: those that most of it uses, and the other groups do not."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from antitone.themes.grammar import subject_words, usage
from antitone.themes.vocabulary import SUBSTANCE, Vocabulary

_PHRASE_SHARE = 0.4  # of a word's uses: with more, the phrase is the name
_SECOND_SHARE = 0.2  # of the first word's score, that a second needs in the rest of the group
_EXAMPLES = 300  # in which phrases are counted
_CANDIDATES = 25
_SYNONYM = 0.6  # the cosine above which two words say the same
_PARTICLES = frozenset(["in", "up", "out"])  # as in "check in"
_LINKS = _PARTICLES | {"to", "of", "for", "from", "-", "/"}
_BEFORE_VERBS = frozenset(
    "to not n't never i we you they it he she can cannot will would should is was are were please".split()  # noqa: SIM905
)


def lemmas(text: str) -> list[str]:
    return [word.lemma for each in subject_words(text) if (word := usage(each.key)).has_meaning]


@dataclass(frozen=True)
class Terms:
    """Which opinions use which words of substance."""

    texts: Sequence[str]
    matrix: sparse.csr_array  # [opinions, lemmas], of 0 and 1
    lemmas: Sequence[str]
    fitness: np.ndarray  # of each lemma for a name
    vocabulary: Vocabulary

    @classmethod
    def count(cls, texts: Sequence[str], vocabulary: Vocabulary) -> Self:
        places: dict[str, int] = {}
        columns, fits, ends = array("i"), array("f"), [0]
        for text in texts:
            used = {
                places.setdefault(usage(key).lemma, len(places)): _fitness(before, key)
                for before, key in pairwise(["", *(word.key for word in subject_words(text))])
                if vocabulary.weight(key) >= SUBSTANCE
            }
            columns.extend(used)
            fits.extend(used.values())
            ends.append(len(columns))
        matrix = sparse.csr_array(
            (np.ones(len(columns), np.float32), columns, ends), (len(texts), len(places))
        )
        fitness = np.bincount(np.array(columns, int), fits, len(places)) / matrix.sum(0)
        return cls(texts, matrix, list(places), fitness**2, vocabulary)

    def of(self, rows: np.ndarray) -> Self:
        texts = [self.texts[row] for row in rows.tolist()]
        return type(self)(texts, self.matrix[rows], self.lemmas, self.fitness, self.vocabulary)

    @cached_property
    def totals(self) -> np.ndarray:
        return self.matrix.sum(0)

    def meaning(self, group: np.ndarray) -> np.ndarray:
        """The sum of its chief words' vectors."""
        terms, scores = self._ranked(group)
        return scores @ self._vectors(terms)

    def cover(self, group: np.ndarray) -> float:
        """The share of the group that uses one of its three chief words."""
        return float((self.matrix[group][:, self._ranked(group)[0][:3]].sum(1) > 0).mean())

    def chief(self, group: np.ndarray, count: int = 6) -> list[str]:
        terms, scores = self._ranked(group)
        best = terms[scores > scores[0] / 30][:count]
        return [self._spelling(group, term, longest=1)[0] for term in best]

    def names(self, groups: Sequence[np.ndarray], centres: np.ndarray) -> list[str]:
        """One or two words or phrases for each, and more only to tell two names apart."""
        names: list[str] = []
        for group, centre in zip(groups, centres, strict=True):
            chosen: list[str] = []
            for part, matters in self._parts(group, centre):
                if chosen and _joined(chosen) not in names and (len(chosen) > 1 or not matters):
                    break
                chosen.append(part)
            names.append(_joined(chosen))
        return names

    def _parts(self, group: np.ndarray, centre: np.ndarray) -> Iterator[tuple[str, bool]]:
        """Each is the best for the opinions that the earlier ones leave out, and no synonym of those."""
        terms = self._ranked(group)[0]
        own, vectors = [self.lemmas[term] for term in terms], self._vectors(terms)
        aptness = self.fitness[terms] * (vectors @ centre).clip(0.05) ** 2
        rest, first = group, 0.0
        while (scores := self._scores(group, rest)[terms] * aptness).any():
            best = int(scores.argmax())
            first = first or scores[best]
            part, used = self._spelling(group, terms[best])
            yield part, scores[best] >= _SECOND_SHARE * first and len(used) < 3
            repeats = [any(lemma[:5] == other[:5] for other in used) for lemma in own]
            aptness[repeats | (vectors @ vectors[best] > _SYNONYM)] = 0
            rest = np.setdiff1d(rest, self._users(rest, terms[best]))

    def _ranked(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its best terms, and their scores."""
        scores = self._scores(group)
        terms = np.argsort(-scores, kind="stable")[: min(_CANDIDATES, np.count_nonzero(scores))]
        return terms, scores[terms]

    def _vectors(self, terms: np.ndarray) -> np.ndarray:
        unknown = np.zeros(self.vocabulary.tone.shape[1])
        return np.array(
            [self.vocabulary.vectors.get(self.lemmas[term], unknown) for term in terms], np.float32
        )

    def _users(self, group: np.ndarray, term: int) -> np.ndarray:
        return group[self.matrix[group][:, [term]].toarray()[:, 0] > 0]

    def _scores(self, group: np.ndarray, counted: np.ndarray | None = None) -> np.ndarray:
        """A word's count, times the share of all its uses that lie in the group."""
        inside = self.matrix[group].sum(0)
        counts = inside if counted is None else self.matrix[counted].sum(0)
        return counts * inside / self.totals.clip(1)

    def _spelling(self, group: np.ndarray, term: int, longest: int = 4) -> tuple[str, set[str]]:
        """The term as the group writes it, in a phrase if that is usual, with the phrase's lemmas."""
        users = self._users(group, term)
        users = users[:: 1 + len(users) // _EXAMPLES]
        phrases: dict[tuple[str, ...], Counter[str]] = {}
        for text in (self.texts[row] for row in users.tolist()):
            for phrase, written in dict(_phrases(text, self.lemmas[term], longest)).items():
                phrases.setdefault(phrase, Counter())[written] += 1
        least = max(2, _PHRASE_SHARE * len(users))
        usual = [each for each, found in phrases.items() if len(each) == 1 or found.total() >= least]
        best = max(usual, key=lambda each: (len(each), phrases[each].total()))
        return _usual_case(phrases[best]), set(best)


def _fitness(before: str, key: str) -> float:
    """A name should be a thing, and take no side."""
    word = usage(key)
    is_verb = word.verb and (before in _BEFORE_VERBS or key.endswith("ed"))
    return 1.0 if word.noun and word.adjective < 0.5 and not (is_verb or word.judges) else 0.3


def _phrases(text: str, lemma: str, longest: int) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each run of words around the lemma that could be a name, by its lemmas and as written."""
    words = subject_words(text)
    usages = [usage(word.key) for word in words]
    for at in (index for index, each in enumerate(usages) if each.lemma == lemma):
        for start in range(max(0, at - longest + 1), at + 1):
            for end in range(at + 1, min(len(words), start + longest) + 1):
                run = usages[start:end]
                content = [each for each in run if each.has_meaning]
                linked = all(each.has_meaning or each.lemma in _LINKS for each in run)
                ended = run[-1].has_meaning or (len(run) == 2 and run[0].verb and run[1].lemma in _PARTICLES)
                if linked and ended and run[0].has_meaning and len(content) < 4:
                    phrase = tuple(each.lemma for each in run if each.lemma != "-")
                    yield phrase, " ".join(text[words[start].start : words[end - 1].end].split())


def _usual_case(spellings: Counter[str]) -> str:
    """The commonest spelling, in lower case unless it is one like "OTP"."""
    lowered = Counter(each.lower() for each in spellings.elements()).most_common(1)[0][0]
    written = next(each for each, _ in spellings.most_common() if each.lower() == lowered)
    return written if written[1:2].isupper() and len(written) < 6 else lowered


def _joined(parts: Sequence[str]) -> str:
    name = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return name[0].upper() + name[1:]
