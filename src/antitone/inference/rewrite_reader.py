"""Hand the generator's rewrites to a classifier by the quickest road that its encoder allows."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from antitone.nn.classifier import Classifier
from antitone.nn.tokenizers import WordTokenizer
from antitone.text.choices import Choices


class RewriteReader:
    """A rewrite is a row of forms, perhaps padded, and `rows` names the text that each came from."""

    def __init__(self, classifier: Classifier, choices: Choices) -> None:
        self.classifier, self.choices = classifier, choices
        tokenizer = classifier.tokenizer
        # A word-level encoder needs no text: one form is one token.
        self._ids = tokenizer.form_ids(choices.forms) if isinstance(tokenizer, WordTokenizer) else None

    def tokens(self, rows: np.ndarray, rewrites: Sequence[np.ndarray] | np.ndarray) -> list[np.ndarray]:
        pairs = zip(rows.tolist(), rewrites, strict=True)
        if self._ids is None:
            return self.classifier.tokenizer.encode([self.choices.render(row, forms) for row, forms in pairs])
        return [self._ids[forms[1 : self.choices.lengths[row]]] for row, forms in pairs]

    @torch.no_grad()
    def score(self, rows: np.ndarray, rewrites: np.ndarray) -> Tensor:
        """Logits on the CPU for `rewrites` [n, longest], many of which come from the same text."""
        classifier = self.classifier.eval()
        if self._ids is None or classifier.encoder.window is not None or classifier.device.type != "cpu":
            return classifier.score(self.tokens(rows, rewrites))
        # With no windows to cut, the rewrites go in as one array, which keeps those of a text together.
        mask = torch.from_numpy(np.arange(rewrites.shape[1]) < self.choices.lengths[rows, None])
        return classifier.read_out(classifier.encoder(torch.from_numpy(self._ids[rewrites]), mask))
