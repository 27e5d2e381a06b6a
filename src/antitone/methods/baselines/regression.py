"""What a bag of words makes of each word."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from antitone.text.words import word_keys


def word_weights(texts: Sequence[str], sides: np.ndarray) -> dict[str, float]:
    """Logistic regression's weight for each word's count. Above 0, it points to the higher of two `sides`."""
    counter = CountVectorizer(analyzer=word_keys)
    fitted = LogisticRegression(max_iter=1000).fit(counter.fit_transform(texts), sides)
    return dict(zip(counter.get_feature_names_out().tolist(), fitted.coef_[0].tolist(), strict=True))
