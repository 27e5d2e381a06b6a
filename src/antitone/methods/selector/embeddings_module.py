"""What a selector's policy knows from pretraining, frozen."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from antitone.methods.selector.embeddings import Embeddings
from antitone.networks.classifier import Classifier
from antitone.networks.modules.classifier import restore_encoder
from antitone.networks.modules.encoder import SAMPLE, Encoder
from antitone.networks.modules.engine import TorchEngine
from antitone.networks.modules.pretrained import load_pretrained
from antitone.networks.tokenizers import SubwordTokenizer


def fetch_embeddings(source: str | Classifier, with_encoder: bool, device: torch.device) -> Embeddings:
    """Of a Hugging Face encoder by its name, or of a classifier's."""
    if isinstance(source, str):
        tokenizer, encoder = load_pretrained(source, dropout_rate=0.0)
    else:
        assert isinstance(source.tokenizer, SubwordTokenizer)
        tokenizer, encoder = source.tokenizer, source.module.encoder
    table = encoder.word_table().weight.detach()
    module, centred = EmbeddingsModule(table.shape, encoder if with_encoder else None), table - table.mean(0)
    module.table.copy_(centred / centred.std())
    return Embeddings(module.to(device), tokenizer)


class EmbeddingsModule(TorchEngine):
    """Without an `encoder` there is only the table of word embeddings, and so no vector for a text."""

    table: Tensor

    def __init__(self, shape: Sequence[int], encoder: Encoder | None) -> None:
        super().__init__()
        self.shape = {"shape": list(shape), "encoder": encoder and encoder.describe()}
        self.encoder, self.width = encoder, shape[1]
        self.register_buffer("table", torch.empty(*shape, dtype=torch.float16))  # halves the saved size
        self.requires_grad_(False).eval()

    @classmethod
    def restore(cls, description: dict[str, Any]) -> Self:
        return cls(description["shape"], description["encoder"] and restore_encoder(description["encoder"]))

    def samples(self) -> dict[str, tuple[np.ndarray, ...]]:
        return {"pieces": (np.arange(3),)} | ({"gist": SAMPLE} if self.encoder else {})

    def pieces(self, ids: Tensor) -> Tensor:
        return self.table[ids].float()

    def gist(self, ids: Tensor, mask: Tensor) -> Tensor:
        assert self.encoder is not None
        return self.encoder.mean_state(ids, mask)
