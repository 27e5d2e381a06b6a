"""Hand the generator's rewrites to a classifier by the quickest road that its encoder allows."""

from collections.abc import Sequence

import numpy as np

from antitone.networks.classifier import Classifier
from antitone.networks.tokenizers import WordTokenizer
from antitone.text.choices import Choices


class RewriteTokenizer:
    """A rewrite is a row of forms, perhaps padded, and `rows` names the text that each came from."""

    def __init__(self, classifier: Classifier, choices: Choices) -> None:
        self.classifier, self.choices = classifier, choices
        tokenizer = classifier.tokenizer
        # A word-level encoder needs no text: one form is one token.
        self.ids = tokenizer.form_ids(choices.forms) if isinstance(tokenizer, WordTokenizer) else None

    def tokens(self, rows: np.ndarray, rewrites: Sequence[np.ndarray] | np.ndarray) -> list[np.ndarray]:
        pairs = zip(rows.tolist(), rewrites, strict=True)
        if self.ids is None:
            return self.classifier.tokenizer.encode([self.choices.render(row, forms) for row, forms in pairs])
        return [self.ids[forms[1 : self.choices.lengths[row]]] for row, forms in pairs]
