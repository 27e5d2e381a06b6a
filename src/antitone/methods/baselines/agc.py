"""`agc`: automatically generated counterfactuals (Wang and Culotta, AAAI 2021).

Departures from the paper: a context is the term's sentence, embedded by `context_encoder`; a term has a
bounded number of them; and with more than two classes the regression tells the two sides apart.
"""

from collections import defaultdict

import numpy as np
import torch
from torch.nn import functional

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.baselines.regression import word_weights
from antitone.methods.selector.embeddings_module import fetch_embeddings
from antitone.networks.classifier import SinglePredictor
from antitone.text.edits import apply_edits, replace_words
from antitone.text.sentences import sentences
from antitone.text.terms import without
from antitone.text.words import split_words
from antitone.training.run import Run

_TOP_WEIGHT, _MOST_TERMS, _MOST_CONTEXTS = 1.0, 1000, 50


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    return plain.fit_with(train, rewrites(train, run), True, dev, run)


def rewrites(train: Examples, run: Run) -> dict[int, str]:
    """Of the texts with a causal term, each replaced by its strongest antonym of the opposite sign."""
    sides = train.scale.sides[train.labels]
    polar = np.flatnonzero(sides).tolist()
    weights = word_weights([train.texts[row] for row in polar], sides[polar])
    ranked = sorted(weights, key=lambda key: -abs(weights[key]))[:_MOST_TERMS]
    top = {key: np.sign(weights[key]) for key in ranked if abs(weights[key]) >= _TOP_WEIGHT}
    causal, swaps = causal_terms(train, top, run), {}
    for key in causal:
        pulls = {word: -top[key] * weights.get(word, 0) for word in run.candidates.related(key).antonyms}
        if pulls and max(pulls.values()) > 0:
            swaps[key] = max(pulls, key=pulls.__getitem__)
    made = {}
    for row in polar:
        words = split_words(train.texts[row])
        if changes := {place: swaps[word.key] for place, word in enumerate(words) if word.key in swaps}:
            made[row] = apply_edits(train.texts[row], replace_words(train.texts[row], words, changes))
    run.display.say(
        f"Of {len(top):,} top terms, {len(causal):,} are causal and {len(swaps):,} have an antonym: "
        f"{len(made):,} counterfactuals"
    )
    return made


def causal_terms(train: Examples, top: dict[str, int], run: Run) -> list[str]:
    """Those with a context that nearly matches one from a text of the opposite label."""
    contexts: dict[str, dict[str, int]] = defaultdict(dict)
    for text, side in zip(train.texts, train.scale.sides[train.labels].tolist(), strict=True):
        for sentence in (text[start:end] for start, end in sentences(text) if side):
            words = split_words(sentence)
            for place, (_, _, key) in enumerate(words):
                if top.get(key) == side and len(contexts[key]) < _MOST_CONTEXTS:
                    contexts[key][without(sentence, words, [range(place, place + 1)])] = side
    listed = [(key, text, side) for key, found in contexts.items() for text, side in found.items()]
    if len({side for *_, side in listed}) < 2:
        return []
    with run.precision():
        embeddings = fetch_embeddings(run.config.context_encoder, True, run.device)
        vectors = torch.as_tensor(embeddings.text_vectors([text for _, text, _ in listed]), device=run.device)
    vectors, sides = (
        functional.normalize(vectors),
        torch.tensor([side for *_, side in listed], device=run.device),
    )
    closest = torch.empty(len(listed), device=run.device)
    for side in (-1, 1):
        opposite = vectors[sides != side].T
        closest[sides == side] = torch.cat(
            [(part @ opposite).amax(1) for part in vectors[sides == side].split(1024)]
        )
    share = run.config.matched_share  # encoders differ in the range of their cosines, and this goes by order
    least = run.config.causal_similarity if share is None else closest.quantile(1 - share).item()
    matched = (closest >= least).tolist()
    return list(dict.fromkeys(key for (key, *_), close in zip(listed, matched, strict=True) if close))
