"""The rules by which dual sentiment analysis (Xia et al. 2015) reverses a text."""

from antitone.text.candidates import Candidates
from antitone.text.edits import apply_edits, merge_edits, replace_span
from antitone.text.negation import affirmations, negations
from antitone.text.words import split_words


def reverse_by_rule(text: str, candidates: Candidates) -> str:
    """Take away each negator and leave its scope; elsewhere, give each word its closest antonym."""
    words = split_words(text)
    found = [each for each in negations([word.key for word in words]) if each.certain]
    spared = {
        place for each in found for place in range(each.words.start, max(each.words.stop, each.scope.stop))
    }
    edits = [next(affirmations(text, words, each))[1] for each in found]
    for place, word in enumerate(words):
        if place not in spared and (antonyms := candidates.related(word.key).antonyms):
            edits.append(replace_span(text, words, range(place, place + 1), antonyms[0]))
    return apply_edits(text, merge_edits(edits))
