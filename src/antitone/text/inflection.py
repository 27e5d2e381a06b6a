"""Take a word to its lemma, and give another lemma the same tense, degree or number."""

from typing import NamedTuple

import lemminflect

_BASE_TAGS = {"JJ", "RB", "NN", "VB", "VBP"}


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


def inflect(lemma: str, tag: str | None) -> str | None:
    """The form of `lemma` for `tag`, or None where the dictionary has none."""
    if tag is None:
        return lemma
    forms = lemminflect.getInflection(lemma, tag, inflect_oov=False)
    return forms[0] if forms else None
