"""Tell whether a text is English, and which script it is written in."""

import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from functools import cache
from typing import Any

import regex

from antitone.text.candidates import FUNCTION_WORDS

_WORD = regex.compile(r"(?:https?://|[@#])\S*|([\p{L}\p{M}]{2,}|\p{Lo})")  # links and handles tell nothing
_OPENING = 400  # characters, which are enough to tell by
_FAMILIAR = 2 / 3  # of its words: with more, a text is English
_SURE = 11.5  # log-odds against English: terse English is often a little likelier in some other language
_GRAMMAR = 0.3  # of all words: with more of English's words of grammar, most of the texts are English
_SAMPLE = 100  # texts
_SAME_SCRIPT = dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"), "CJK")
_LETTERS_WORTH = {"CJK": 4, "HANGUL": 3}  # a character of these says as much as several letters


def is_foreign(text: str, english_words: Container[str] = ()) -> bool:
    """Whether a text is clearly not English. `english_words` spare most texts the detector's time."""
    words = [word for word in _WORD.findall(text[:_OPENING].lower()) if word]
    familiar = sum(word in english_words or word in FUNCTION_WORDS for word in words)
    if familiar >= _FAMILIAR * len(words):
        return False
    scores = dict(_detector().rank(" ".join(words)))
    return max(scores.values()) - scores["en"] > _SURE


def mostly_english(texts: Sequence[str]) -> bool:
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    words = [word for text in sample for word in _WORD.findall(text[:_OPENING].lower())]
    if sum(map(FUNCTION_WORDS.__contains__, words)) > _GRAMMAR * len(words):
        return True  # the detector takes a second to load
    return 2 * sum(map(is_foreign, sample)) <= len(sample)


def scripts(text: str) -> Counter[str]:
    """How much of a text is in each script, such as "LATIN" or "CYRILLIC"."""
    found: Counter[str] = Counter()
    for letter, count in Counter(filter(str.isalpha, text)).items():
        name = unicodedata.name(letter, "UNKNOWN").split()[0]
        name = _SAME_SCRIPT.get(name, name)
        found[name] += count * _LETTERS_WORTH.get(name, 1)
    return found


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
