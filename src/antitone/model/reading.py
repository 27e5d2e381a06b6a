"""Tell which texts a model cannot read, so that they get no label, and count them."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Protocol, TypeVar

import regex

from antitone.networks.tokenizers import AnyTokenizer, SubwordTokenizer
from antitone.text.language import is_foreign, scripts
from antitone.text.words import MARKUP_SPACE

WHY_UNREAD = {
    "empty": "There is nothing to read.",
    "language": "The model cannot read this language. base-multilingual reads about fifty languages.",
}
FOREIGN = "The model learnt from English, and only half reads other languages. Try base-multilingual."
_CONTENT = regex.compile(
    rf"(?:{MARKUP_SPACE})(*SKIP)(*FAIL)|[\p{{L}}\p{{N}}\p{{So}}]|[:;=]['-]?[()]", regex.I
)
_OPENING = 2000  # characters
_TRAINED_SHARE = 0.02  # of the training words' letters, in a script that a model has learnt
_PRETRAINED_PIECES = 1000  # in a script that an encoder knows: an English one has a few stray letters


class Literacy:
    """What a model can read. `counts` has its training words; `english` says whether most were English."""

    def __init__(
        self, tokenizer: AnyTokenizer, counts: Mapping[str, int], english: bool, known: Container[str] | None
    ) -> None:
        """`known` has the scripts that it learnt before training. With None, its tokenizer tells."""
        self._tokenizer, self._counts, self._english, self._known = tokenizer, counts, english, known

    def unread(self, text: str) -> str | None:
        """A key of `WHY_UNREAD`, if the model cannot read the text."""
        if not _CONTENT.search(text):
            return "empty"
        if self._english and text.isascii():
            return None
        written = scripts(text[:_OPENING])
        if (
            written
            and 2 * sum(size for name, size in written.items() if self._knows(name)) <= written.total()
        ):
            return "language"
        return None

    def foreign(self, text: str) -> bool:
        """Whether it is an English model, and the text is in another language."""
        return self._english and self.not_english(text)

    def not_english(self, text: str) -> bool:
        return is_foreign(text, self._counts if self._english else ())

    def _knows(self, script: str) -> bool:
        return (
            (self._english and script == "LATIN")
            or self._trained[script] > _TRAINED_SHARE * self._trained.total()
            or (script in self._known if self._known else self._pretrained[script] >= _PRETRAINED_PIECES)
        )

    @cached_property
    def _trained(self) -> Counter[str]:
        return scripts("".join(self._counts))

    @cached_property
    def _pretrained(self) -> Counter[str]:
        """The number of the tokenizer's pieces that end in each script."""
        if not isinstance(self._tokenizer, SubwordTokenizer):
            return Counter()
        backend = self._tokenizer.backend
        pieces = backend.decode_batch([[number] for number in range(backend.get_vocab_size())])
        endings = Counter(piece[-1:] for piece in pieces)
        return sum((Counter(dict.fromkeys(scripts(end), count)) for end, count in endings.items()), Counter())


class _Answer(Protocol):
    @property
    def unread(self) -> str | None: ...
    @property
    def foreign(self) -> bool: ...


Answer = TypeVar("Answer", bound=_Answer)


class Tally(Counter[str]):
    """The texts that got no label, by the reason, and the foreign ones."""

    def counting(self, answers: Iterable[Answer]) -> Iterator[Answer]:
        for answer in answers:
            self[answer.unread or ("foreign" if answer.foreign else "read")] += 1
            yield answer

    def notes(self, unread: str = "got no label", foreign: str = FOREIGN) -> list[str]:
        outcomes = {name: f"{unread}. {why}" for name, why in WHY_UNREAD.items()}
        outcomes["foreign"] = f"did not look English. {foreign}"
        return [
            f"{self[name]:,} of {self.total():,} texts {said}"
            for name, said in outcomes.items()
            if self[name]
        ]
