"""Give each opinion its sentiment, and a vector for its subject. This is the work that a cluster shares."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from antitone.model.model import Model
from antitone.themes.encoder import open_encoder, unit
from antitone.themes.grammar import subject_words
from antitone.themes.opinions import Opinion, opinions
from antitone.themes.vocabulary import Vocabulary

OPINION = np.dtype(
    [
        ("row", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("side", np.int8),  # -1 for blame, 1 for praise and 0 for neither
        ("confidence", np.float16),
        ("substance", np.float16),  # the weight of its weightiest word
    ]
)
_CONTEXT = 0.3  # the weight of the whole sentence in an opinion's vector


@dataclass(frozen=True)
class Judged:
    """What was made of a batch of reviews."""

    opinions: np.ndarray  # of `OPINION`, with rows counted within the batch
    vectors: np.ndarray  # [opinions, width], of length 1
    read: np.ndarray  # for each review, whether the model could read it
    tally: Counter[str]  # as `Tally` counts


@dataclass(frozen=True)
class _Review:
    opinions: Sequence[Opinion] = ()
    sides: Sequence[tuple[int, float]] = ()
    unread: str | None = None
    foreign: bool = False


@dataclass(frozen=True)
class Judge:
    encoder: str
    vocabulary: Vocabulary

    def __call__(self, model: Model, texts: Sequence[str]) -> list[Judged]:
        reviews = list(model.answers(texts, _with_sides, lambda _, why: _Review(unread=why)))
        found = np.array(
            [
                (row, opinion.start, opinion.end, *side, 0)
                for row, review in enumerate(reviews)
                for opinion, side in zip(review.opinions, review.sides, strict=True)
            ],
            OPINION,
        )
        starts = [(row, each.sentence) for row, review in enumerate(reviews) for each in review.opinions]
        sentences = np.unique(np.array(starts).reshape(-1, 2), axis=0, return_inverse=True)[1]
        vectors, found["substance"] = self.subjects(spelled(found, texts), sentences, model.device)
        if self.vocabulary.english:  # the encoder would make a theme of each other language
            found["substance"][np.array([*map(model.literacy.not_english, texts)])[found["row"]]] = 0
        tally = Counter(each.unread or ("foreign" if each.foreign else "read") for each in reviews)
        read = np.array([not each.unread for each in reviews])
        return [Judged(found, vectors.astype(np.float16), read, tally)]

    def subjects(
        self, texts: Sequence[str], sentences: np.ndarray, device: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each opinion's vector and substance. Its sentence counts for more, the less it says itself."""
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        weighed = [self._weighed(text) for text in places]
        back = np.array([places[text] for text in texts], np.int64)
        plain, weighted = open_encoder(self.encoder, device).pooled(list(places), [w for w, _ in weighed])
        mass = np.array([total[-1] for total, _ in weighed], np.float32)[back, None]
        context = np.zeros((sentences.max(initial=0) + 1, plain.shape[1]), np.float32)
        np.add.at(context, sentences, plain[back] * np.array([*map(len, texts)], np.float32)[:, None])
        toneless = self.vocabulary.toneless
        vectors = (
            np.sqrt(mass) * unit(toneless(weighted))[back] + _CONTEXT * toneless(unit(context))[sentences]
        )
        return unit(vectors), np.array([most for _, most in weighed])[back]

    def _weighed(self, text: str) -> tuple[np.ndarray, float]:
        """The running total of the characters' weights, and the greatest of the words'."""
        words, spread = subject_words(text), np.zeros(len(text) + 1, np.float32)
        weights = self.vocabulary.weights([word.key for word in words])
        for (start, end, _), weight in zip(words, weights, strict=True):
            if weight:
                spread[start + 1 : end + 1] += weight / (end - start)
        return spread.cumsum(), max(weights, default=0.0)


def spelled(found: np.ndarray, texts: Sequence[str]) -> list[str]:
    return [texts[row][start:end] for row, start, end in found[["row", "start", "end"]].tolist()]


def _with_sides(model: Model, texts: Sequence[str]) -> Iterator[_Review]:
    split = [opinions(text) for text in texts]
    said = [text[start:end] for text, each in zip(texts, split, strict=True) for start, end, _ in each]
    places = {text: place for place, text in enumerate(dict.fromkeys(said))}
    shares = model.probabilities(list(places)) @ (model.scale.sides[:, None] == [-1, 0, 1])
    shares = shares[[places[text] for text in said]]
    sides = zip((shares.argmax(1) - 1).tolist(), shares.max(1).tolist(), strict=True)
    return (_Review(each, list(islice(sides, len(each)))) for each in split)
