"""Find given words and phrases in a text, take them out, or put one in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from antitone.text.edits import Edit, apply_edits, merge_edits, replace_span
from antitone.text.words import LINK, Word, split_words, word_keys

_BRACKETS = {"(": ")", "[": "]", "{": "}", '"': '"', "*": "*"}
_SENTENCE_ENDS = frozenset(".!?")


class Terms:
    """Matched by their words' keys, so that case, spacing and the punctuation around them do not count."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._by_first: dict[str, list[tuple[list[str], int]]] = defaultdict(list)
        for number, keys in enumerate(word_keys(term.replace(LINK, "www.any")) for term in terms):
            if keys:
                self._by_first[keys[0]].append((keys, number))
        for listed in self._by_first.values():
            listed.sort(key=lambda pair: -len(pair[0]))

    def __bool__(self) -> bool:
        return bool(self._by_first)

    def find(self, keys: list[str]) -> Iterator[tuple[int, range]]:
        """The number of each term that occurs, and its words. Where two overlap, both are given."""
        for start, key in enumerate(keys):
            for term, number in self._by_first.get(key, ()):
                if keys[start : start + len(term)] == term:
                    yield number, range(start, start + len(term))

    def removed(self, text: str) -> str:
        words = split_words(text) if self else []
        return without(text, words, [span for _, span in self.find([word.key for word in words])])


def without(text: str, words: Sequence[Word], spans: Iterable[range]) -> str:
    """The text less those words, and less the punctuation that only set them off."""
    gone = {index for span in spans for index in _with_frame(words, span)}
    starts, stops = (
        sorted(at for at in gone if at - 1 not in gone),
        sorted(at for at in gone if at + 1 not in gone),
    )
    runs = (range(start, last + 1) for start, last in zip(starts, stops, strict=True))
    return apply_edits(text, merge_edits(_deletion(text, words, run) for run in runs))


def _deletion(text: str, words: Sequence[Word], run: range) -> list[Edit]:
    if run.stop < len(words) and words[run.stop].key.isalnum():  # keeps "low-budget film" two words
        first = words[run.start].start
        glued = first and text[first - 1].isalnum()
        return [Edit(first, words[run.stop].start, " " if glued else "")]
    return replace_span(text, words, run, "")


def _with_frame(words: Sequence[Word], span: range) -> range:
    def key(index: int) -> str:
        return words[index].key if 0 <= index < len(words) else ""

    start, stop = span.start - (key(span.start - 1) in ("#", "@", "-")), span.stop + (key(span.stop) == "'s")
    if _BRACKETS.get(key(start - 1)) == key(stop):
        start, stop = start - 1, stop + 1
    if start == 0 or key(start - 1) in _SENTENCE_ENDS:
        stop += key(stop) in {*_SENTENCE_ENDS, ",", ":", "-"}
    elif key(start - 1) == ",":
        start -= key(stop) in {*_SENTENCE_ENDS, ",", ""}
    return range(start, stop)


def inserted(text: str, term: str, place: float) -> str:
    """The text with `term` in the gap between words that is nearest to `place`, from 0 to 1."""
    at = text.rfind(" ", 0, round(max(0, place) * len(text))) + 1 if place < 1 else len(text)
    return f"{text[:at]}{term} {text[at:]}" if at < len(text) else f"{text} {term}"
