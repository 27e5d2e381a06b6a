"""What a selector's policy knows from pretraining, frozen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from antitone.nn.classifier import restore_encoder
from antitone.nn.encoder import SAMPLE, Encoder
from antitone.nn.pretrained import load_pretrained
from antitone.nn.runnable import Runnable
from antitone.runtime.embedding import Embedding
from antitone.runtime.tokenizers import SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.text.candidates import Candidates


class Embeddings(Runnable, Embedding):
    """Without an `encoder` there is only the table of word embeddings, and so no gists."""

    table: Tensor

    def __init__(
        self, tokenizer: WordTokenizer | SubwordTokenizer, shape: Sequence[int], encoder: Encoder | None
    ) -> None:
        Runnable.__init__(self)
        Embedding.__init__(self, tokenizer, encoder.window if encoder else None)
        self.encoder, self.width = encoder, shape[1]
        self.register_buffer("table", torch.empty(*shape, dtype=torch.float16))  # halves the saved size
        self.requires_grad_(False).eval()

    @classmethod
    def fetch(cls, name: str, with_gists: bool) -> "Embeddings":
        tokenizer, encoder = load_pretrained(name, dropout_rate=0.0)
        table = encoder.word_table().weight.detach()
        embeddings, centred = (
            cls(tokenizer, table.shape, encoder if with_gists else None),
            table - table.mean(0),
        )
        embeddings.table.copy_(centred / centred.std())
        return embeddings

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        return {"pieces": (np.arange(3),)} | ({"gist": SAMPLE} if self.encoder else {})

    def pieces(self, ids: Tensor) -> Tensor:
        return self.table[ids].float()

    def gist(self, ids: Tensor, mask: Tensor) -> Tensor:
        assert self.encoder is not None
        return self.encoder.mean_state(ids, mask)

    def describe(self) -> dict[str, Any]:
        encoder = self.encoder and self.encoder.describe()
        return {"tokenizer": self.tokenizer.describe(), "shape": list(self.table.shape), "encoder": encoder}

    @classmethod
    def restore(cls, description: dict[str, Any], candidates: Candidates) -> "Embeddings":
        encoder = description["encoder"] and restore_encoder(description["encoder"])
        return cls(restore_tokenizer(description["tokenizer"]), description["shape"], encoder)
