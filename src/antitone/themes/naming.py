"""Name a group of opinions in its own words: those that most of it uses, and the other groups do not."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from antitone.text.inflection import inflect
from antitone.text.sentiment import senses
from antitone.themes.grammar import Usage, is_verb, subject_words, usage, word_set
from antitone.themes.vocabulary import SUBSTANCE, Vocabulary

_PHRASE_SHARE = 0.4  # of a word's uses: with more, the phrase is the name
_SECOND_SHARE = 0.2  # of the first word's score, that a second needs in the rest of the group
_EXAMPLES = 300  # in which phrases are counted
_CANDIDATES = 25
_THING = 0.6  # the fitness of a word that may come second
_UNFIT = 0.2  # and of one that gives way to such a word
_LEAST_USE = 0.07  # of the group, that a second word must add
_SYNONYM = 0.48  # the cosine above which two words say the same
_PARTICLES = frozenset(["in", "up", "out"])  # as in "check in"
_LINKS = _PARTICLES | {"to", "of", "for", "from", "-", "/"}
_BEFORE_NOUNS = word_set("the a this new last latest every my our their")
_COUNTS = word_set("few two three four five ten several many")


def lemmas(text: str) -> list[str]:
    return [word.lemma for each in subject_words(text) if (word := usage(each.key)).has_meaning]


class _Part(NamedTuple):
    text: str
    score: float
    fitness: float


@dataclass(frozen=True)
class Terms:
    """Which opinions use which words of substance."""

    texts: Sequence[str]
    matrix: sparse.csr_array  # [opinions, lemmas], of 0 and 1
    of_whole: np.ndarray  # whether each opinion names the thing under review
    lemmas: Sequence[str]
    fitness: np.ndarray  # of each lemma for a name
    vocabulary: Vocabulary

    @classmethod
    def count(cls, texts: Sequence[str], vocabulary: Vocabulary) -> Self:
        places: dict[str, int] = {}
        columns, fits, ends = array("i"), array("f"), [0]
        of_whole = np.zeros(len(texts), bool)
        for row, text in enumerate(texts):
            keys = [word.key for word in subject_words(text)]
            used = {
                places.setdefault(usage(key).lemma, len(places)): _fitness(before, key, vocabulary.english)
                for before, key, weight in zip(["", *keys], keys, vocabulary.weights(keys), strict=False)
                if weight >= SUBSTANCE
            }
            of_whole[row] = any(usage(key).lemma in vocabulary.wholes for key in keys)
            columns.extend(used)
            fits.extend(used.values())
            ends.append(len(columns))
        matrix = sparse.csr_array(
            (np.ones(len(columns), np.float32), columns, ends), (len(texts), len(places))
        )
        fitness = np.bincount(np.array(columns, int), fits, len(places)) / matrix.sum(0)
        return cls(texts, matrix, of_whole, list(places), fitness**2, vocabulary)

    def of(self, rows: np.ndarray) -> Self:
        texts = [self.texts[row] for row in rows.tolist()]
        return replace(self, texts=texts, matrix=self.matrix[rows], of_whole=self.of_whole[rows])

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
            parts = list(islice(self._parts(group, centre), 4))
            choices = _chosen(parts), parts[:2], parts[:3], parts
            options = [_joined([part.text for part in each]) for each in choices]
            names.append(next((name for name in options if name not in names), f"{options[0]} {len(names)}"))
        return names

    def _parts(self, group: np.ndarray, centre: np.ndarray) -> Iterator[_Part]:
        """Each is the best for the opinions that the earlier ones leave out, and no synonym of those."""
        terms, rest = self._ranked(group)[0], group
        own, vectors = [self.lemmas[term] for term in terms], self._vectors(terms)
        aptness = self.fitness[terms] * (vectors @ centre).clip(0.05) ** 2
        while (scores := self._scores(group, rest)[terms] * aptness).any():
            best = int(scores.argmax())
            (text, used), users = self._spelling(group, terms[best]), self._users(rest, terms[best])
            adds = len(users) >= max(_LEAST_USE * len(group), len(self._users(group, terms[best])) / 2)
            yield _Part(_as_quality(text), scores[best] * adds, self.fitness[terms[best]])
            repeats = [any(lemma[:4] == other[:4] for other in used) for lemma in own]
            aptness[repeats | (vectors @ vectors[best] > _SYNONYM)] = 0
            rest = np.setdiff1d(rest, users)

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
            for phrase, written in dict(_phrases(text, self.lemmas[term], longest, self.vocabulary)).items():
                phrases.setdefault(phrase, Counter())[written] += 1
        least = max(2, _PHRASE_SHARE * len(users))
        usual = [each for each, found in phrases.items() if len(each) == 1 or found.total() >= least]
        best = max(usual, key=lambda each: (len(each), phrases[each].total()))
        return _usual_case(phrases[best]), set(best)


def _chosen(parts: Sequence[_Part]) -> list[_Part]:
    """The first, with the second if that is a thing that matters. A bare verb gives way to it."""
    first, *others = parts
    words = len(" ".join(part.text for part in parts[:2]).split())
    if not others or words > 3 or others[0].fitness < _THING or others[0].score < _SECOND_SHARE * first.score:
        return [first]
    return others[:1] if first.fitness < _UNFIT and " " not in first.text else [first, others[0]]


def _fitness(before: str, key: str, english: bool) -> float:
    """A name should be a thing, and take no side. A measure, as in "20 minutes", is no thing."""
    word = usage(key)
    if _as_quality(key) != key:
        return 0.8
    if (
        is_verb(before, key)
        or word.judges
        or word.adjective > 0.5
        or before[:1].isdigit()
        or before in _COUNTS
    ):
        return 0.25
    is_noun = (word.noun > 0.2 and (word.known or not english)) or before in _BEFORE_NOUNS
    return 1.0 if is_noun and not senses(key) else 0.6


def _phrases(
    text: str, lemma: str, longest: int, vocabulary: Vocabulary
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each run of words around the lemma that could be a name, by its lemmas and as written."""
    words = subject_words(text)
    usages = [usage(word.key) for word in words]
    for at in (index for index, each in enumerate(usages) if each.lemma == lemma):
        if longest > 1 and usages[at].verb and at and words[at - 1].key in ("not", "n't"):
            yield ("not", lemma), f"not {inflect(lemma, 'VBG') or lemma}"
        for start in range(max(0, at - longest + 1), at + 1):
            for end in range(at + 1, min(len(words), start + longest) + 1):
                run = usages[start:end]
                others = [each for each in run if each.lemma not in (lemma, *_LINKS)]
                plain = all(_is_plain(each, vocabulary) for each in others)
                ended = run[-1].has_meaning or (len(run) == 2 and run[0].verb and run[1].lemma in _PARTICLES)
                if plain and ended and run[0].has_meaning and len(others) < 3:
                    phrase = tuple(each.lemma for each in run if each.lemma != "-")
                    yield phrase, " ".join(text[words[start].start : words[end - 1].end].split())


def _is_plain(word: Usage, vocabulary: Vocabulary) -> bool:
    """Whether it may stand beside the chief word in a name."""
    if word.lemma in vocabulary.wholes or word.judges or (word.adjective > 0.5 and senses(word.lemma)):
        return False
    if vocabulary.english:
        return word.has_meaning
    return word.lemma.islower() and vocabulary.weights([word.lemma])[0] >= SUBSTANCE  # not Chinese pairs


@lru_cache(maxsize=1 << 14)
def _as_quality(name: str) -> str:
    """The noun for an adjective, such as "reliability", where the lexicon has one."""
    endings = ("ble", "bility"), ("nt", "nce"), ("nt", "ncy"), ("", "ty"), ("", "liness"), ("te", "teness")
    nouns = (name.removesuffix(old) + new for old, new in endings if name.endswith(old))
    fitting = (noun for noun in nouns if usage(noun).known and usage(noun).noun)
    return next(fitting, name) if usage(name).adjective > 0.3 else name


def _usual_case(spellings: Counter[str]) -> str:
    """The commonest spelling but for a past tense, in lower case unless it is one like "OTP"."""
    counted = Counter(each.lower() for each in spellings.elements())
    lowered = max(counted, key=lambda each: (not each.endswith("ed"), counted[each]))
    written = next(each for each, _ in spellings.most_common() if each.lower() == lowered)
    return written if written[1:2].isupper() and len(written) < 6 else lowered


def _joined(parts: Sequence[str]) -> str:
    name = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    return name[0].upper() + name[1:]
