"""Turn texts into ids: whole words for encoders trained from scratch, sub-words for pretrained ones."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, normalizers

from antitone.networks.python_tokenizer import PythonTokenizer
from antitone.text.words import APOSTROPHE, CLITIC, MARKUP_SPACE, word_keys

PADDING, UNKNOWN, START = 0, 1, 2
_RESERVED = 3


@dataclass
class WordTokenizer:
    words: list[str]
    # Every text opens with START, so that an empty one has a state to read.
    prefix = (START,)
    suffix = ()
    padding = PADDING
    pads = True

    def __len__(self) -> int:
        return _RESERVED + len(self.words)

    def look_up(self, keys: Iterable[str]) -> np.ndarray:
        ids = self._ids
        return np.array([ids.get(key, UNKNOWN) for key in keys], np.int32)

    def form_ids(self, forms: Sequence[str]) -> np.ndarray:
        """The id of each of `Choices.forms`, whose first stands for the start of a text."""
        return np.concatenate([[START], self.look_up(forms[1:])])

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [self.look_up(word_keys(text)) for text in texts]

    def describe(self) -> dict[str, Any]:
        return {"words": self.words}

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _RESERVED)}


@dataclass
class SubwordTokenizer:
    backend: Tokenizer
    prefix: Sequence[int]  # the special tokens around each window
    suffix: Sequence[int]
    padding: int
    pads: bool = True  # false where padding would change the encoder's answer
    python: PythonTokenizer | None = None  # it then splits the texts, and `backend` only normalises them

    def __post_init__(self) -> None:
        self.backend.encode_special_tokens = True  # a review that says "[SEP]" means the letters

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the backend would lose that setting."""
        return SubwordTokenizer, tuple(vars(self).values())

    @classmethod
    def adapt(cls, backend: Tokenizer, padding: int) -> "SubwordTokenizer":
        """Make a pretrained tokenizer read different spellings of a text alike."""
        steps = [
            (APOSTROPHE, "'"),
            (rf"(?i)(?:{MARKUP_SPACE}|\s)+", " "),
            (rf"(?i) (?=(?:n't\b|'{CLITIC})(?!'))|\A | \z", ""),
            (r"(?i)-lrb-", "("),
            (r"(?i)-rrb-", ")"),
            (r"[“”]|&quot;", '"'),
            (r"&lt;", "<"),
            (r"&gt;", ">"),
            (r"&amp;", "&"),
        ]
        own = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence(
            [normalizers.NFC(), *(normalizers.Replace(Regex(old), new) for old, new in steps), *own]
        )
        return cls.wrap(backend, padding)

    @classmethod
    def wrap(cls, backend: Tokenizer, padding: int) -> "SubwordTokenizer":
        backend.no_truncation()
        backend.no_padding()
        probe = backend.encode("a")
        inside = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        return cls(backend, probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :], padding)

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        if self.python:
            normalise = self.backend.normalizer.normalize_str if self.backend.normalizer else str
            return [np.array(self.python.encode(normalise(text)), np.int32) for text in texts]
        return [
            np.array(encoding.ids, np.int32)
            for start in range(0, len(texts), 1024)  # an encoding is far larger than its ids
            for encoding in self.backend.encode_batch_fast(
                list(texts[start : start + 1024]), add_special_tokens=False
            )
        ]

    def describe(self) -> dict[str, Any]:
        python = self.python and self.python.describe()
        return vars(self) | {"backend": json.loads(self.backend.to_str()), "python": python}


AnyTokenizer = WordTokenizer | SubwordTokenizer


def restore_tokenizer(description: dict[str, Any]) -> AnyTokenizer:
    if "words" in description:
        return WordTokenizer(**description)
    backend = Tokenizer.from_str(json.dumps(description["backend"]))
    python = PythonTokenizer(**description["python"]) if description.get("python") else None
    parts: dict[str, Any] = description | {"backend": backend, "python": python}
    return SubwordTokenizer(**parts)
