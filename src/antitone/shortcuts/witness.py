"""A ready model as a witness: it knows sentiment, and owes nothing to the user's labels."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import compress

import numpy as np

from antitone.errors import InputError
from antitone.model import ready
from antitone.model.model import Model
from antitone.setting import BASE, MULTILINGUAL


class Witness:
    def __init__(self, model: Model, precision: str = "auto") -> None:
        self.model = replace(model, precision=precision)
        self.tokenizer = model.classifier.tokenizer
        self._token_leans: dict[int, float] = {}

    def leans(self, texts: Sequence[str]) -> np.ndarray:
        """The log-odds of praise against blame."""
        log_probs = self.model.log_probs(texts)
        return log_probs[:, -1] - log_probs[:, 0]

    def token_leans(self, tokens: np.ndarray) -> np.ndarray:
        """Of each token, read alone."""
        classifier, known = self.model.classifier, self._token_leans
        new = [token for token in tokens.tolist() if token not in known]
        with classifier.engine.computing(self.model.precision):
            logits = classifier.logits([np.array([token], np.int32) for token in new])
        known.update(zip(new, (logits[:, -1] - logits[:, 0]).tolist(), strict=True))
        return np.array([known[token] for token in tokens.tolist()])

    def word_leans(self, words: Sequence[str]) -> np.ndarray:
        """Quick, since most tokens are known by now. A word in pieces gets 0."""
        encoded = self.tokenizer.encode(words)
        whole, leans = [len(each) == 1 for each in encoded], np.zeros(len(words))
        leans[whole] = self.token_leans(np.array([each[0] for each in compress(encoded, whole)], int))
        return leans

    def token_vectors(self, tokens: np.ndarray) -> np.ndarray:
        """Before any context. Deeper layers have learnt to keep the sentiment and forget the subject."""
        return self.model.classifier.module.encoder.word_table().weight.detach()[tokens].cpu().numpy()


def witness_name(english: bool) -> str:
    return BASE if english else MULTILINGUAL


def open_witness(english: bool, download: bool, device: str, precision: str = "auto") -> Witness | None:
    """None if it cannot be had. Without `download`, only an encoder that is already here will do."""
    name = witness_name(english)
    if not find_spec("torch") or not (download or ready.READY[name].encoder.is_cached()):
        return None
    try:
        return Witness(ready.open_ready(name).placed(device, "float32"), precision)
    except InputError:
        return None
