"""Ways to score the words of `text.split()`, ours and our peers'. Each gives one array for each text."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.explain.explaining import explain
from antitone.model.model import Model
from antitone.model.polarity import polarity
from antitone.networks.tokenizers import WordTokenizer
from antitone.text.words import split_words

Scores = list[np.ndarray]


def gather(text: str, spans: Iterable[tuple[int, int, float]]) -> np.ndarray:
    """Add each span's score to the words that it touches."""
    starts, ends = np.array([match.span() for match in re.finditer(r"\S+", text)]).T
    scores = np.zeros(len(starts))
    for start, end, score in spans:
        scores[np.searchsorted(ends, start, "right") : np.searchsorted(starts, end)] += score
    return scores


def antitone(model: Model, texts: Sequence[str]) -> Scores:
    return [
        gather(each.text, ((word.start, word.end, word.score) for word in each.words))
        for each in explain(model, texts)
    ]


def integrated_gradients(model: Model, texts: Sequence[str], steps: int = 50) -> Scores:
    """Captum's, at its default of 50 steps, from padding in place of each token. One step is a gradient."""
    from captum.attr import LayerIntegratedGradients

    classifier = model.predictor.classifier.module.eval().requires_grad_(False)
    tokenizer, encoder = model.predictor.classifier.tokenizer, classifier.encoder

    def log_odds(ids: torch.Tensor) -> torch.Tensor:
        logits = classifier.read_out(encoder(ids, torch.ones_like(ids, dtype=torch.bool)))
        return logits[:, -1] - logits[:, 0]

    method, results = LayerIntegratedGradients(log_odds, encoder.word_table()), []
    for text, tokens in zip(texts, tokenizer.encode(texts), strict=True):
        if isinstance(tokenizer, WordTokenizer):
            spans = [word[:2] for word in split_words(text)]
        else:
            spans = tokenizer.backend.encode(text, add_special_tokens=False).offsets
        room, values = (encoder.window or 10**9) - len(tokenizer.prefix) - len(tokenizer.suffix), []
        for window in np.array_split(tokens, -(-len(tokens) // room)):
            ids, baseline = (
                torch.tensor([[*tokenizer.prefix, *middle, *tokenizer.suffix]])
                for middle in (window.tolist(), [tokenizer.padding] * len(window))
            )
            batch = max(1, classifier.training_tokens // 2 // ids.shape[1])
            found = method.attribute(ids, baseline, n_steps=steps, internal_batch_size=batch)
            values += found[0, len(tokenizer.prefix) :][: len(window)].sum(1).tolist()
        results.append(gather(text, ((*span, value) for span, value in zip(spans, values, strict=True))))
    return results


def lime(model: Model, texts: Sequence[str], samples: int) -> Scores:
    """LIME at its default of one weight for each distinct word, with every word's weight kept."""
    from lime.lime_text import LimeTextExplainer

    explainer = LimeTextExplainer(split_expression=r"\s+", feature_selection="none", random_state=0)
    results, positive = [], len(model.scale.names) - 1
    for text in texts:
        found = explainer.explain_instance(text, model.probabilities, [positive], num_samples=samples)
        weights = dict(found.as_list(positive))
        results.append(np.array([weights[word] for word in text.split()]))
    return results


def leave_one_out(model: Model, texts: Sequence[str]) -> Scores:
    results = []
    for words in map(str.split, texts):
        shorter = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(words))]
        values = polarity(model.log_probs([" ".join(words), *shorter]))
        results.append(values[0] - values[1:])
    return results


def each_word_alone(model: Model, texts: Sequence[str]) -> Scores:
    words = sorted({word for text in texts for word in text.split()})
    values = dict(zip(words, polarity(model.log_probs(words)), strict=True))
    return [np.array([values[word] for word in text.split()]) for text in texts]


def logistic_regression(train: Examples, texts: Sequence[str]) -> Scores:
    """The weights of a bag of words, with its penalty chosen by cross-validation."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV

    counter = CountVectorizer(token_pattern=r"\S+", binary=True)
    search = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [0.1, 0.3, 1, 3]})
    fitted = search.fit(counter.fit_transform(train.texts), train.labels).best_estimator_
    weights = dict(zip(counter.get_feature_names_out(), fitted.coef_[0], strict=True))
    return [np.array([weights.get(word, 0.0) for word in text.lower().split()]) for text in texts]


def random_choice(texts: Sequence[str]) -> Scores:
    random = np.random.default_rng(0)
    return [random.normal(size=len(text.split())) for text in texts]
