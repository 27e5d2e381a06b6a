"""What a selector's policy knows from pretraining, frozen: a vector for a word, and a gist for a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from antitone.nn.batches import TOKEN_BUDGET
from antitone.nn.classifier import ENCODERS
from antitone.nn.encoder import Encoder
from antitone.nn.pretrained import load_pretrained
from antitone.nn.tokenizers import SubwordTokenizer, WordTokenizer, restore_tokenizer
from antitone.nn.windows import read_in_windows
from antitone.text.passages import Passages


@dataclass
class Embedded:
    passages: Passages
    words: Tensor  # [forms, width]
    gists: Tensor | None  # [texts, width]


class Embeddings(nn.Module):
    """Without an `encoder` there is only the table of word embeddings, and so no gists."""

    table: Tensor

    def __init__(
        self, tokenizer: WordTokenizer | SubwordTokenizer, shape: Sequence[int], encoder: Encoder | None
    ) -> None:
        super().__init__()
        self.tokenizer, self.encoder, self.width = tokenizer, encoder, shape[1]
        self.register_buffer("table", torch.empty(*shape, dtype=torch.float16))  # halves the saved size
        self.requires_grad_(False)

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

    def forward(self, texts: Sequence[str]) -> Embedded:
        passages = Passages(texts)
        return Embedded(passages, self._words(passages.forms), self._gists(texts))

    def _words(self, words: Sequence[str]) -> Tensor:
        """The mean over each word's sub-words, or zeros where it has none."""
        pieces = self.tokenizer.encode(words)
        ids, starts = (
            torch.as_tensor(array, dtype=torch.int64, device=self.table.device)
            for array in (np.concatenate(pieces), np.cumsum([0, *map(len, pieces[:-1])]))
        )
        return functional.embedding_bag(ids, self.table, starts).float()

    @torch.no_grad()
    def _gists(self, texts: Sequence[str]) -> Tensor | None:
        if self.encoder is None:
            return None
        read, tokens = self.encoder.eval().mean_state, self.tokenizer.encode(texts)
        return read_in_windows(
            read, tokens, self.tokenizer, self.encoder.window, TOKEN_BUDGET, self.table.device
        ).float()

    def describe(self) -> dict[str, Any]:
        encoder = self.encoder and {"kind": self.encoder.kind, "arguments": self.encoder.arguments}
        return {"tokenizer": self.tokenizer.describe(), "shape": list(self.table.shape), "encoder": encoder}

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Embeddings":
        saved = description["encoder"]
        encoder = ENCODERS[saved["kind"]](**saved["arguments"]) if saved else None
        return cls(restore_tokenizer(description["tokenizer"]), description["shape"], encoder)
