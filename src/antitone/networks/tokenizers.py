"""Turn texts into ids: whole words for encoders trained from scratch, sub-words for pretrained ones."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
from tokenizers import Regex, Tokenizer, normalizers

from antitone.networks.python_tokenizer import PythonTokenizer
from antitone.text.emoji import TONES, emoji_spellings
from antitone.text.words import APOSTROPHE, CLITIC, MARKUP_SPACE, word_keys

PADDING, UNKNOWN, START = 0, 1, 2
_RESERVED = 3
_TONE_WORDS = {"great": {"great", "excellent", "wonderful"}, "bad": {"bad", "terrible", "awful"}}


@dataclass
class WordTokenizer:
    words: list[str]
    stand_ins: dict[str, str] = field(default_factory=dict)  # for an emoji, a word of the same tone
    # Every text opens with START, so that an empty one has a state to read.
    prefix = (START,)
    suffix = ()
    padding = PADDING
    pads = True

    @classmethod
    def learn(cls, words: Sequence[str]) -> "WordTokenizer":
        """`words` come commonest first. Few sets have enough emoji to learn each from."""
        usual = {tone: next((w for w in words if w in alike), None) for tone, alike in _TONE_WORDS.items()}
        stand_ins = {emoji: word for emoji, tone in TONES.items() if (word := usual[tone])}
        return cls(sorted(words), stand_ins)  # an order that tells nothing of the training texts

    def extended(self, words: Sequence[str]) -> "WordTokenizer":
        """With those of `words` that it lacks, after its own."""
        fresh = self.learn(words)
        return WordTokenizer(self.words + sorted({*words} - {*self.words}), self.stand_ins or fresh.stand_ins)

    def __len__(self) -> int:
        return _RESERVED + len(self.words)

    def look_up(self, keys: Iterable[str]) -> np.ndarray:
        ids, toned = self._ids, self._toned
        # An emoji with a skin tone, or joined to others, goes by its first character.
        return np.array([ids.get(key) or toned.get(key[:1], UNKNOWN) for key in keys], np.int32)

    def form_ids(self, forms: Sequence[str]) -> np.ndarray:
        """The id of each of `Choices.forms`, whose first stands for the start of a text."""
        return np.concatenate([[START], self.look_up(forms[1:])])

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [self.look_up(word_keys(text)) for text in texts]

    def describe(self) -> dict[str, Any]:
        return {"words": self.words, "stand_ins": self.stand_ins}

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _RESERVED)} | self._toned

    @cached_property
    def _toned(self) -> dict[str, int]:
        places = {word: _RESERVED + self.words.index(word) for word in set(self.stand_ins.values())}
        return {emoji: places[word] for emoji, word in self.stand_ins.items()}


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

    @property
    def spells_emoji(self) -> bool:
        normalizer = self.backend.normalizer
        return normalizer is not None and "thumbs" in normalizer.normalize_str("\N{THUMBS UP SIGN}")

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
            [
                normalizers.NFC(),
                _emoji_speller(),
                *(normalizers.Replace(Regex(old), new) for old, new in steps),
                *own,
            ]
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


@cache
def _emoji_speller() -> normalizers.Normalizer:
    """One pass over a text for all the emoji. It is saved inside the tokenizer, table and all."""
    import sentencepiece
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]

    sentencepiece.set_min_log_level(2)
    compiled = sentencepiece.SentencePieceNormalizer(norm_map=list(emoji_spellings().items()))
    return normalizers.Precompiled(
        NormalizerSpec.FromString(compiled.serialized_normalizer_spec()).precompiled_charsmap
    )


def restore_tokenizer(description: dict[str, Any]) -> AnyTokenizer:
    if "words" in description:
        return WordTokenizer(**description)
    backend = Tokenizer.from_str(json.dumps(description["backend"]))
    python = PythonTokenizer(**description["python"]) if description.get("python") else None
    parts: dict[str, Any] = description | {"backend": backend, "python": python}
    return SubwordTokenizer(**parts)
