"""How much each word of these reviews says about a subject: "parking" much, "great" and "hotel" little."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from antitone.text.sentiment import senses
from antitone.themes.encoder import SubjectEncoder, unit
from antitone.themes.grammar import GRAMMAR, subject_words, usage

# Verdicts that fit any subject. The encoder finds their like, in any language that it knows.
_VERDICTS = """
    good great excellent wonderful fantastic amazing awesome perfect nice best love enjoy recommend happy
    satisfied thanks bad poor terrible awful horrible worst hate disappointed disappointing
""".split()  # noqa: SIM905
# Words of any review, whatever it is about.
_COMMONPLACE = frozenset(
    """
    like time try say want know think need see look feel take come find give use buy purchase experience star
    review return stay visit day week month year thank recommendation hope wish expect choice new first last
    next little tell ask put keep seem pretty problem issue reason let sure happen okay ok yes guy
    company product place item
    """.split()  # noqa: SIM905
)
_THIS = frozenset("this these este esta ce cet cette questo questa diese dieses dieser deze dit".split())  # noqa: SIM905
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "prof", "professor"])
_BRAND_SHARE = 0.0003  # of all words: a name that is commoner is taken for the brand, or its town
_TONE_DIRECTIONS = 16
_LIKE_A_VERDICT = 0.4, 0.6  # the cosines between which a word's weight falls to nothing
_TRANSLATION = 0.75  # the cosine at which a foreign word is taken for an English one
_MOST_WORDS = 12_000  # that the encoder looks at
_MOST_NAMED = 2000
_SYNONYM = 0.62
_MOST_WHOLES = 3  # whose synonyms count as wholes too
SUBSTANCE = 0.45  # a word of less weight names no subject
_FAINT = 0.15
_RARE = 0.6


@dataclass(frozen=True)
class Vocabulary:
    weights: Mapping[str, float]  # by key, from 0 to 1
    tone: np.ndarray  # [directions, width], orthonormal
    english: bool  # whether to pass over words in other scripts
    vectors: Mapping[str, np.ndarray]  # of the commonest words of substance, by lemma

    def weight(self, key: str) -> float:
        known = self.weights.get(key)
        return _RARE * _by_grammar(key, self.english) if known is None else known

    def toneless(self, vectors: np.ndarray) -> np.ndarray:
        return vectors - vectors @ self.tone.T @ self.tone


def learn_vocabulary(
    texts: Iterable[str], encoder: SubjectEncoder, english: bool, names: Iterable[str] = ()
) -> Vocabulary:
    """`names` are those of the brands or products, which are no subject of their own."""
    counts, wholes = _counted(texts)
    wholes |= {lemma for name in names for lemma in _brand_words(name)}
    keys = [key for key, count in counts.most_common(_MOST_WORDS) if count > 1 and _by_grammar(key, english)]
    empty = sorted(GRAMMAR | _COMMONPLACE)
    vectors = encoder.means([*_VERDICTS, *empty, *keys])
    verdicts, empties, words = np.split(
        unit(vectors - vectors.mean(0)), [len(_VERDICTS), len(_VERDICTS) + len(empty)]
    )
    low, high = _LIKE_A_VERDICT
    specific = ((high - (words @ verdicts.T).max(1)) / (high - low)).clip(0, 1)
    translates = (words @ empties.T).max(1) > _TRANSLATION
    is_whole = np.array([usage(key).lemma in wholes for key in keys], bool)
    is_whole |= (words @ words[is_whole][:_MOST_WHOLES].T).max(1, initial=0) > _SYNONYM
    faint = is_whole | (translates & np.array([not (english or usage(key).known) for key in keys], bool))
    by_grammar = np.array([_by_grammar(key, english) for key in keys])
    weights = np.minimum(specific * by_grammar, np.where(faint, _FAINT, 1))
    named = np.flatnonzero(weights >= SUBSTANCE)[:_MOST_NAMED][::-1]  # a lemma's commonest form comes last
    tone = np.linalg.svd(verdicts, full_matrices=False)[2][: min(_TONE_DIRECTIONS, vectors.shape[1] // 8)]
    by_lemma = {usage(keys[place]).lemma: words[place].astype(np.float16) for place in named}
    return Vocabulary(dict(zip(keys, weights.tolist(), strict=True)), tone, english, by_lemma)


def _brand_words(name: str) -> set[str]:
    """With its initials: "Bank of America" is also "BOA" and "BA"."""
    words = [usage(word.key) for word in subject_words(name)]
    spellings = (words, [word for word in words if word.has_meaning])
    initials = {"".join(word.lemma[0] for word in each) for each in spellings}
    return {word.lemma for word in words if word.noun} | {
        each for each in initials if not usage(each or ".").known
    }


def _by_grammar(key: str, english: bool) -> float:
    word = usage(key)
    if english and not word.known and not key.isascii():
        return 0.0
    if key in _COMMONPLACE or word.lemma in _COMMONPLACE:
        return _FAINT
    opposites = {each for sense in senses(key) if sense.sure for each in sense.opposites[:1]}
    if word.judges and (word.noun > 0.5 or not word.known or not opposites.isdisjoint(_VERDICTS)):
        return _FAINT
    return min(1.0, 2 * word.noun + word.verb + word.adjective)


def _counted(texts: Iterable[str]) -> tuple[Counter[str], set[str]]:
    """The keys' counts, and the lemmas for the thing under review: "this hotel", and names like "Hilton"."""
    keys: Counter[str] = Counter()
    pointed: Counter[str] = Counter()
    inside: Counter[str] = Counter()  # after a word in lower case
    capitalised: Counter[str] = Counter()
    people = set(_TITLES)
    for text in texts:
        words = subject_words(text)
        keys.update(word.key for word in words)
        for before, word in pairwise(words):
            pointed[word.key] += before.key in _THIS
            if before.key in _TITLES:
                people.add(word.key)
            if text[before.start : before.end].islower():
                inside[word.key] += 1
                capitalised[word.key] += text[word.start : word.end].istitle()
    wholes = {key for key, n in pointed.items() if n - 2 > 0.08 * keys[key] and usage(key).noun > 0.3}
    if capitalised.total() < 0.15 * inside.total():  # German gives every noun a capital
        names = {key for key, n in capitalised.items() if n >= 2 and n > 0.5 * inside[key]}
        wholes |= {key for key in names - people if keys[key] > _BRAND_SHARE * keys.total()}
    return keys, {usage(key).lemma for key in wholes}
