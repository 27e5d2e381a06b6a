"""Fine-tune a masked language model that is told the label, and list what it would put for each word."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from antitone.data.examples import Examples
from antitone.networks.batches import by_length
from antitone.networks.modules.engine import pad
from antitone.networks.modules.infill import MaskedModel
from antitone.text.choices import Choices
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

_PASSES = 4  # each hides every fourth word
_LIKELIEST = 16
_PASSAGE, _PIECES = 60, 8  # words read together, and the most sub-words of one: within 512 tokens
_MOST_PASSAGES = 20_000  # to fine-tune on
_RATE, _LABEL_RATE = 5e-5, 2e-3  # the labels' vectors start from nothing


class Alternatives(NamedTuple):
    """For each word of a text. One that the model does not know whole has only itself."""

    forms: np.ndarray  # [words, likeliest]
    logits: np.ndarray


class _Passage(NamedTuple):
    row: int
    places: np.ndarray


class _Conditional:
    """The label's vector is added to every token's."""

    def __init__(self, choices: Choices, train: Examples, run: Run) -> None:
        self.masked, self.run = MaskedModel(run.config.language_model, run.device), run
        self.words, self.labels = choices.words, train.labels
        self.table = self.masked.model.get_input_embeddings().requires_grad_(False)
        zeros = torch.zeros(len(train.scale.names), self.table.embedding_dim, device=run.device)
        self.vectors = nn.Embedding.from_pretrained(zeros, freeze=False)
        self.pieces = [ids[:_PIECES] for ids in self.masked.encode([f" {form}" for form in choices.forms])]
        self.whole = np.array(
            [
                len(ids) == 1 and form.isalpha() and ids[0] != self.masked.tokenizer.unk_token_id
                for form, ids in zip(choices.forms, self.pieces, strict=True)
            ]
        )
        self.forms = np.flatnonzero(self.whole)  # what it may write
        self.ids = torch.tensor([self.pieces[form][0] for form in self.forms], device=run.device).long()

    def read(self, passages: list[_Passage], turn: int) -> tuple[Tensor, list[tuple[int, int]]]:
        """Logits [hidden words, self.forms], with the row and place of each hidden word."""
        tokenizer, rows, gaps, hidden = self.masked.tokenizer, [], [], []
        for index, (row, places) in enumerate(passages):
            ids = [tokenizer.cls_token_id]
            for place, form in zip(places.tolist(), self.words[row][places].tolist(), strict=True):
                if self.whole[form] and (row + place) % _PASSES == turn:
                    gaps.append((index, len(ids)))
                    hidden.append((row, place))
                    ids.append(tokenizer.mask_token_id)
                else:
                    ids += self.pieces[form]
            rows.append(np.array([*ids, tokenizer.sep_token_id]))
        labels = torch.as_tensor(self.labels[[each.row for each in passages]], device=self.run.device)
        with (
            self.table.register_forward_hook(lambda *call: call[2] + self.vectors(labels)[:, None]),
            self.run.precision(),
        ):
            logits = self.masked.at(*pad(rows, self.run.device, tokenizer.pad_token_id or 0), gaps)
        return logits[:, self.ids].float(), hidden


def alternatives(choices: Choices, train: Examples, run: Run) -> list[Alternatives]:
    model = _Conditional(choices, train, run)
    passages = [
        _Passage(row, places)
        for row, length in enumerate(choices.lengths.tolist())
        for places in np.array_split(np.arange(1, length), 1 + length // _PASSAGE)
    ]
    _fine_tune(model, passages[:: 1 + len(passages) // _MOST_PASSAGES], run)
    width = max(1, min(_LIKELIEST, len(model.forms)))
    found = [
        Alternatives(forms[:, None].repeat(width, 1), np.zeros((len(forms), width), np.float16))
        for forms in choices.words
    ]
    batches = by_length([len(each.places) + 2 for each in passages], 2048) if len(model.forms) else []
    model.masked.model.eval()
    with torch.no_grad(), run.display.bar("alternatives", 0, len(batches)) as advance:
        for batch in batches:
            for turn in range(_PASSES):
                logits, hidden = model.read([passages[index] for index in batch], turn)
                values, columns = (each.cpu().numpy() for each in logits.topk(width))
                for (row, place), value, column in zip(hidden, values, columns, strict=True):
                    found[row].forms[place], found[row].logits[place] = model.forms[column], value - value[0]
            advance()
    return found


def _fine_tune(model: _Conditional, passages: list[_Passage], run: Run) -> None:
    batches = Batches(np.array([len(each.places) for each in passages]), run.config.batch_size)
    steps = run.config.language_epochs * len(batches)
    optimisers = [
        Optimiser(model.masked.model, _RATE, 0.01, steps),
        Optimiser(model.vectors, _LABEL_RATE, 0, steps),
    ]

    def step(picked: np.ndarray) -> loop.Figures:
        logits, hidden = model.read([passages[index] for index in picked], int(torch.randint(_PASSES, ())))
        truth = np.searchsorted(model.forms, [model.words[row][place] for row, place in hidden])
        loss = functional.cross_entropy(logits, torch.as_tensor(truth, device=run.device), reduction="sum")
        (loss / max(1, len(hidden))).backward()
        for optimiser in optimisers:
            optimiser.step()
        return {"loss": loss.item() / max(1, len(hidden))}

    model.masked.model.train()
    loop.train(loop.Phase("language model", run.config.language_epochs, batches, optimisers, step), run)
