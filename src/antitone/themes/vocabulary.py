"""How much each word of these reviews says about a subject: "parking" much, "great" and "hotel" little."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from antitone.text.sentiment import senses
from antitone.themes.encoder import SubjectEncoder, unit
from antitone.themes.grammar import GRAMMAR, is_verb, subject_words, usage, word_set

SUBSTANCE = 0.45  # a word of less weight names no subject
_FAINT = 0.15
_RARE = 0.6  # the weight of a word that the encoder was not asked about

# Verdicts that fit any subject. The encoder finds their like, in any language that it knows.
_VERDICTS = word_set("""
    good great excellent wonderful fantastic amazing awesome perfect nice best love enjoy recommend happy
    satisfied thanks bad poor terrible awful horrible worst hate disappointed disappointing
""")
# Words of any review, whatever it is about.
_COMMONPLACE = word_set("""
    like time try say want know think need see look feel take come find give use buy purchase experience star
    review return stay visit day week month year thank recommendation hope wish expect choice new first last
    next little tell ask put keep seem pretty problem issue reason let sure happen okay ok yes guy
    night morning evening today
""")
_WHOLES = word_set("company product place item")
_THIS = word_set("this these este esta ce cet cette questo questa diese dieses dieser deze dit")
_TITLES = word_set("mr mrs ms dr prof professor")
_BRAND_SHARE = 0.00015  # of all words: a name that is commoner is taken for the brand, or its town
_MOST_BRANDS = 50

_TONE_DIRECTIONS = 16
_LIKE_A_VERDICT = 0.4, 0.6  # the cosines between which a word's weight falls to nothing
_GRAMMAR_SHARE = 0.001  # of all words
_TRANSLATION = 0.68  # the cosine at which a foreign word is taken for an English one
_SYNONYM = 0.62  # the cosine at which a word is taken for one of the commonest wholes
_FIRST_IDEOGRAPH = "\N{CJK RADICAL REPEAT}"
_MOST_WORDS = 12_000  # that the encoder is asked about
_MOST_VECTORS = 2000


@dataclass(frozen=True)
class Vocabulary:
    known: Mapping[str, float]  # weights by key, from 0 to 1
    tone: np.ndarray  # [directions, width], orthonormal
    english: bool  # whether to pass over words in other scripts
    vectors: Mapping[str, np.ndarray]  # of the commonest words of substance, by lemma
    origin: np.ndarray  # the mean word, which those vectors are measured from
    wholes: frozenset[str]  # the lemmas for the thing under review
    activity: str | None  # what one does with it: "work", in "a good place to work"

    def weights(self, keys: Sequence[str]) -> list[float]:
        """For the words of one opinion."""
        found = [
            self.known[key] if key in self.known else _RARE * _by_grammar(key, self.english) for key in keys
        ]
        for place, key in enumerate(keys if self.activity else ()):
            if usage(key).lemma == self.activity and is_verb(keys[place - 1] if place else "", key):
                found[place] = min(found[place], _FAINT)
        return found

    def toneless(self, vectors: np.ndarray) -> np.ndarray:
        return vectors - vectors @ self.tone.T @ self.tone


def learn_vocabulary(
    texts: Iterable[str], encoder: SubjectEncoder, english: bool, brands: Sequence[str] = ()
) -> Vocabulary:
    census = _Census(texts)
    wholes = census.wholes() | _brand_words(brands) | _WHOLES
    counted = census.keys.most_common(_MOST_WORDS)
    keys = [key for key, count in counted if count > 1 and _by_grammar(key, english)]
    empty = sorted(GRAMMAR | _COMMONPLACE)
    vectors = encoder.means([*sorted(_VERDICTS), *empty, *keys])
    verdicts, empties, words = np.split(
        unit(vectors - vectors.mean(0)), np.cumsum([len(_VERDICTS), len(empty)])
    )

    faint = np.array([usage(key).lemma in wholes for key in keys], bool)
    faint |= (words @ words[faint][:3].T).max(1, initial=0) > _SYNONYM
    wholes |= {usage(keys[place]).lemma for place in np.flatnonzero(faint)}
    if not english:  # another language's words of grammar are short and common, or translate English ones
        least = _GRAMMAR_SHARE * census.keys.total()
        common = [len(key) < 5 and key < _FIRST_IDEOGRAPH and census.keys[key] > least for key in keys]
        foreign = np.array([not usage(key).known or len(key) < 4 for key in keys], bool)
        faint |= foreign & (np.array(common, bool) | ((words @ empties.T).max(1) > _TRANSLATION))
    low, high = _LIKE_A_VERDICT
    specific = ((high - (words @ verdicts.T).max(1)) / (high - low)).clip(0, 1)
    weights = np.minimum(specific * [_by_grammar(key, english) for key in keys], np.where(faint, _FAINT, 1))

    named = np.flatnonzero(weights >= SUBSTANCE)[:_MOST_VECTORS][::-1]  # a lemma's commonest form comes last
    return Vocabulary(
        dict(zip(keys, weights.tolist(), strict=True)),
        np.linalg.svd(verdicts, full_matrices=False)[2][: min(_TONE_DIRECTIONS, vectors.shape[1] // 8)],
        english,
        {usage(keys[place]).lemma: words[place].astype(np.float16) for place in named},
        vectors.mean(0),
        frozenset(wholes),
        census.activity(),
    )


def _by_grammar(key: str, english: bool) -> float:
    word = usage(key)
    if english and not word.known and not key.isascii():
        return 0.0
    if key in _COMMONPLACE or word.lemma in _COMMONPLACE:
        return _FAINT
    opposites = {each for sense in senses(key) if sense.sure for each in sense.opposites[:1]}
    if word.judges and (word.noun > 0.5 or not word.known or opposites & _VERDICTS):
        return _FAINT
    return min(1.0, 2 * word.noun + word.verb + word.adjective)


def _brand_words(brands: Sequence[str]) -> set[str]:
    """Their initials, as "BOA" for "Bank of America", their coined words, and the words that most share."""
    names = [[usage(word.key) for word in subject_words(brand)] for brand in brands[:_MOST_BRANDS]]
    shared = Counter(word for name in names for word in set(name) if word.noun)
    spellings = [*names, *([word for word in name if word.has_meaning] for name in names)]
    initials = {"".join(word.lemma[0] for word in name) for name in spellings if name}
    return {each for each in initials if len(each) > 2 or not usage(each).known} | {
        word.lemma for word, count in shared.items() if not word.known or count > max(1, len(names) / 2)
    }


class _Census:
    """Counts of each key: in all, and in the places that tell what the reviews are of."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.keys, self._pointed, self._purposes = Counter[str](), Counter[str](), Counter[str]()
        self._inside, self._capitalised, self._people = Counter[str](), Counter[str](), set(_TITLES)
        for text in texts:
            words, inside = subject_words(text), False
            self.keys.update(word.key for word in words)
            for place, (start, end, key) in enumerate(words[1:]):
                before = words[place]
                if before.key in _THIS:
                    self._pointed[key] += 1
                elif before.key in _TITLES:
                    self._people.add(key)
                elif before.key == "to" and words[place - 1].key in _WHOLES:
                    self._purposes[key] += 1
                written = text[before.start : before.end]
                if inside := written.islower() or (
                    inside and written.istitle()
                ):  # a name may have many words
                    self._inside[key] += 1
                    self._capitalised[key] += text[start:end].istitle()

    def wholes(self) -> set[str]:
        """Lemmas that often follow "this", as "hotel" does, and frequent names like "Hilton"."""
        pointed = {key for key, count in self._pointed.items() if count - 2 > 0.08 * self.keys[key]}
        found, total = {key for key in pointed if usage(key).noun > 0.3}, self.keys.total()
        if self._capitalised.total() < 0.15 * self._inside.total():  # German gives every noun a capital
            names = {key for key, count in self._capitalised.items() if count > max(1, self._inside[key] / 2)}
            found |= {key for key in names - self._people if self.keys[key] > _BRAND_SHARE * total}
        return {usage(key).lemma for key in found if usage(key).has_meaning}

    def activity(self) -> str | None:
        usual = (key for key, count in self._purposes.items() if count > max(4, self._purposes.total() / 4))
        return next((usage(key).lemma for key in usual), None)
