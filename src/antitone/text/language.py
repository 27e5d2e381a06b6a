"""Tell whether texts are English, as the bundled lexicon and the rules of negation assume."""

from collections.abc import Mapping

from antitone.text.candidates import FUNCTION_WORDS

# Function words are about half of English prose; other languages share a few by chance.
_LEAST_SHARE = 0.12


def looks_foreign(counts: Mapping[str, int]) -> bool:
    """From the count of each word's key. A few words are too little to tell by."""
    words = {key: count for key, count in counts.items() if key.isalpha()}
    letters = sum(len(key) * count for key, count in words.items())  # some scripts have no spaces
    english = sum(count for key, count in words.items() if key in FUNCTION_WORDS)
    return letters >= 60 and english < _LEAST_SHARE * sum(words.values())
