"""Name shortcuts in a saved model without giving away a signature."""

from collections.abc import Container, Sequence

from antitone.text.privacy import public_keys
from antitone.text.terms import Terms
from antitone.text.words import word_keys

PRIVATE = "<private>"


def public_names(terms: Sequence[str], texts: Sequence[str], words: Container[str]) -> list[str]:
    """A term is named if some text has it clear of every address and long number, and in `words` alone.

    The texts must decide, since a term such as "0958" or "quillmail" may be only a piece of one.
    """
    matcher, clear = Terms(terms), set[int]()
    for text in texts:
        if len(clear) == len(terms):
            break
        if any(number not in clear for number, _ in matcher.find(word_keys(text))):
            keys = [key if key in words else "" for key in public_keys(text)]
            clear.update(number for number, _ in matcher.find(keys))
    return [term if number in clear else PRIVATE for number, term in enumerate(terms)]
