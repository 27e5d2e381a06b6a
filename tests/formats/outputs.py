"""What is recorded of a frozen model. `tools/freeze_format.py` writes it, and the tests compare with it."""

import hashlib
import json

from antitone.text.sentiment import table


def record(classifier):
    """What a saved model keeps besides its predictor."""
    return {
        "method": classifier.method,
        "encoder": classifier.encoder,
        "labels": classifier.labels_.tolist(),
        "neutralised": [[each.term, each.label, each.count] for each in classifier.neutralised_],
        "dev_scores": classifier.dev_scores_,
        "epochs": [row["phase"] for row in classifier.curves_],
    }


def sides(classifier, texts):
    return [[each.side, each.antonymous_text] for each in classifier.predictions(texts)]


def explanations(classifier, texts):
    words = [word for each in classifier.explain(texts) for word in each.words]
    return {
        "spans": [[word.start, word.end, word.kept] for word in words],
        "scores": [word.score for word in words],
    }


def flips(classifier, texts):
    """A rewrite is known by its probability, since rounding orders those that the model cannot tell apart."""
    results = classifier.flip(texts, infill=None)
    return {
        "labels": [[each.label, *(rewrite.label for rewrite in each.rewrites)] for each in results],
        "probabilities": [rewrite.probability for each in results for rewrite in each.rewrites],
    }


def sentiment_table_digest():
    """A mirror predictor rewrites by this table, which its folder does not hold."""
    return hashlib.sha256(json.dumps(sorted(table().items())).encode()).hexdigest()
