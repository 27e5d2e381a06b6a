"""Share texts among topics by their words' vectors, and name a topic. No text goes through an encoder."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

import numpy as np
from scipy import sparse
from scipy.special import softmax

from antitone.shortcuts.witness import Witness
from antitone.text.candidates import FUNCTION_WORDS
from antitone.text.privacy import commonest, public_keys
from antitone.text.sentiment import senses

_TOPICS, _DIMENSIONS = 12, 16
_SMALLEST = 25  # texts for each topic
_SAMPLE = 10_000  # texts that define the topics
_COMMON = 0.05  # a token in this share of the texts counts half
_FELT = 1.5  # and so does one with this lean, or the exceptions would land in the other side's topics
_RARE, _MOST_ASKED = 3, 4_000  # the witness reads the commonest tokens, down to those in so many texts
_UNASKED = 0.6  # the weight of the others
_SHARPNESS = 8.0  # on a text's cosine with each topic
_IDEOGRAPHS = "\u2e80"  # from here on, two characters make a word
_NAME_WORDS, _NAME_TEXTS = 3, 400


def topic_shares(texts: Sequence[str], witness: Witness) -> np.ndarray:
    """[texts, topics], with rows that sum to 1."""
    from scipy.cluster.vq import kmeans

    random, encoded = np.random.default_rng(0), witness.tokenizer.encode(texts)
    tokens, columns = np.unique(np.concatenate(encoded), return_inverse=True)
    rows = np.repeat(np.arange(len(texts)), list(map(len, encoded)))
    count = min(_TOPICS, len(texts) // _SMALLEST)
    if count < 2 or len(tokens) < 2:
        return np.ones((len(texts), 1))
    has = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (len(texts), len(tokens)))
    has = has.astype(np.float32)
    sample = has[random.permutation(len(texts))[:_SAMPLE]]
    vectors = _word_vectors(sample, tokens, witness)
    points = _unit(sample @ vectors)
    centre = points.mean(0)
    basis = np.linalg.eigh((points - centre).T @ (points - centre))[1][:, -_DIMENSIONS:]

    def placed(part: sparse.csr_array) -> np.ndarray:
        return _unit((_unit(part @ vectors) - centre) @ basis)

    centres = _unit(kmeans(placed(sample), count, iter=3, thresh=1e-4, rng=random)[0])
    parts = (placed(has[start : start + _SAMPLE]) for start in range(0, len(texts), _SAMPLE))
    return softmax(_SHARPNESS * np.concatenate([part @ centres.T for part in parts]).astype(float), axis=1)


def _word_vectors(has: sparse.csr_array, tokens: np.ndarray, witness: Witness) -> np.ndarray:
    """Each token's own vector plus the mean of its texts', as long as the token says much of a subject."""
    counts, own = has.sum(0), witness.token_vectors(tokens)
    asked = np.argsort(-counts, kind="stable")[: min(_MOST_ASKED, max(1, (counts >= _RARE).sum()))]
    leans, weights = witness.token_leans(tokens[asked]), np.full(len(tokens), _UNASKED, np.float32)
    weights[asked] = 1 / (1 + ((leans - np.median(leans)) / _FELT) ** 2)
    weights *= _COMMON / (_COMMON + counts / has.shape[0])
    own = own - own.mean(0)
    texts = _unit(has @ (weights[:, None] * own))
    company = _unit(has.T @ (texts - texts.mean(0))) * (counts / (counts + _RARE))[:, None]
    return weights[:, None] * (_unit(own) + company)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)


def topic_name(words: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(words)) or "(no common word)"


def _can_name(key: str) -> bool:
    is_grammar = not FUNCTION_WORDS.isdisjoint((key, key.removesuffix("n")))  # "don" of "don ' t"
    return key.isalpha() and (len(key) > 2 or key >= _IDEOGRAPHS) and not is_grammar and not senses(key)


def topic_words(texts: Sequence[str], inside: np.ndarray, witness: Witness) -> list[str]:
    """The public words that best set the texts `inside` apart from the rest, and carry no sentiment."""

    def shares(rows: np.ndarray) -> dict[str, float]:
        rows = rows[:: 1 + len(rows) // _NAME_TEXTS]
        counts = Counter(key for row in rows for key in set(public_keys(texts[row])))
        return {key: count / len(rows) for key, count in counts.items() if count >= _RARE}

    ours, others = shares(np.flatnonzero(inside)), shares(np.flatnonzero(~inside))
    scores = {
        key: share * log(share / (others.get(key, 0) + 0.01)) for key, share in ours.items() if _can_name(key)
    }
    best, words = [key for key in commonest(scores)[: 5 * _NAME_WORDS] if scores[key] > 0], list[str]()
    for key, lean in zip(best, witness.word_leans(best), strict=True):
        if abs(lean) < _FELT and not any(key.startswith(word) or word.startswith(key) for word in words):
            words.append(key)
    return words[:_NAME_WORDS]
