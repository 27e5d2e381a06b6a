"""Take a word to its lemma, and give another lemma the same tense, degree or number."""

from typing import NamedTuple

import lemminflect

_BASE_TAGS = {"JJ", "RB", "NN", "VB", "VBP"}
_TAGS = {"ADJ": ("JJ", "JJR", "JJS"), "NOUN": ("NN", "NNS"), "VERB": ("VB", "VBZ", "VBD", "VBN", "VBG")}


class Reading(NamedTuple):
    lemma: str
    pos: str
    tag: str | None  # a Penn Treebank tag, or None for the base form


def inflected_readings(word: str) -> list[Reading]:
    """Every way in which `word` is an inflection of another word."""
    readings = []
    for pos, lemmas in lemminflect.getAllLemmas(word).items():
        for lemma in lemmas:
            forms = lemminflect.getAllInflections(lemma, upos=pos) if lemma != word else {}
            tags = sorted(tag for tag in forms if word in forms[tag] and tag not in _BASE_TAGS)
            if tags:
                readings.append(Reading(lemma, pos, tags[0]))
    return readings


def is_word(word: str) -> bool:
    """Whether it is a form of an English noun, verb, adjective or adverb."""
    return bool(lemminflect.getAllLemmas(word))


def is_verb(word: str) -> bool:
    """Whether it is the base form of one."""
    return word in lemminflect.getAllLemmas(word, upos="VERB").get("VERB", ())


def inflect(lemma: str, tag: str | None) -> str | None:
    """The form of `lemma` for `tag`, or None where the dictionary has none."""
    if tag is None:
        return lemma
    forms = lemminflect.getInflection(lemma, tag, inflect_oov=False)
    return forms[0] if forms else None


def inflections(lemma: str, pos: str) -> dict[str, str]:
    """Each form of `lemma` by its tag. A word that the dictionary lacks has only regular forms."""
    tags = _TAGS[pos]
    known = lemminflect.getAllInflections(lemma, upos=pos)
    if not known and pos != "ADJ":
        known = lemminflect.getAllInflectionsOOV(lemma, upos=pos)
    if pos == "VERB" and "VBD" in known:
        known = {"VBN": known["VBD"]} | known  # the dictionary leaves out a participle that is the past tense
    forms = {tags[0]: lemma} | {tag: known[tag][0] for tag in tags[1:] if tag in known}
    return {tag: form for tag, form in forms.items() if tag != "NNS" or form != lemma}  # a mass noun has none


def adverb(adjective: str) -> str:
    """By the regular spelling rules; "" where English avoids one, as for "lovely"."""
    if adjective.endswith("ly") or adjective in ("fun", "cool", "difficult", "long", "gross"):
        return ""
    for ending, adverbial in (("le", "ly"), ("ic", "ically"), ("y", "ily"), ("ll", "lly")):
        if adjective.endswith(ending):
            return adjective.removesuffix(ending) + adverbial
    return {"good": "well", "fast": "fast"}.get(adjective, f"{adjective}ly")
