"""Start from a ready or saved model: its encoder as it is, and its head mapped onto the new labels."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from torch import nn

from antitone.config import Config, is_trained
from antitone.data.labels import LabelScale
from antitone.model.grouping import GroupedPredictor
from antitone.model.model import Model
from antitone.model.opening import open_model
from antitone.model.ready import open_ready
from antitone.networks.classifier import Classifier
from antitone.networks.modules.classifier import ClassifierModule
from antitone.networks.modules.encoder import Encoder
from antitone.networks.tokenizers import UNKNOWN, SubwordTokenizer, WordTokenizer
from antitone.setting import AUTO, BASE, MULTILINGUAL

_BETWEEN = 4.0  # times the two classes' shares, so that a class halfway between them wins their ties by 1


def choose_start(config: Config, english: bool, device: str) -> tuple[Config, Callable[[], Model] | None]:
    """The settings with `auto` decided, and how to open the model that they carry on from, if any."""
    if config.encoder == AUTO:  # never a folder that happens to have the name
        name = BASE if english else MULTILINGUAL
        return replace(config, encoder=name), cache(lambda: open_ready(name).placed(device, "float32"))
    if is_trained(config.encoder):
        return config, cache(partial(open_model, Path(config.encoder), device))
    return config, None


def carried_on(start: Model, scale: LabelScale, words: Sequence[str], config: Config) -> Classifier:
    """A copy of the model's classifier to train. An encoder from scratch gains the new `words`."""
    source, tokenizer = start.classifier.module, copy.deepcopy(start.classifier.tokenizer)
    module = ClassifierModule(copy.deepcopy(source.encoder), len(scale.names)).to(source.device)
    shares, lead = _shares(start.scale, scale)
    if isinstance(start.predictor, GroupedPredictor):
        whole = np.eye(start.classifier.classes)
        shares = shares @ np.stack([whole[group].mean(0) for group in start.predictor.groups])
    mapping = source.head.weight.new_tensor(shares)
    module.head.weight.data = mapping @ source.head.weight.data
    module.head.bias.data = mapping @ source.head.bias.data + mapping.new_tensor(lead)
    if isinstance(tokenizer, WordTokenizer):
        tokenizer = tokenizer.extended(words[: config.vocabulary_size])
        _grow(module.encoder, len(tokenizer))
        module.shape["encoder"] = module.encoder.describe()
    elif not tokenizer.spells_emoji:
        SubwordTokenizer.adapt(tokenizer.backend, tokenizer.padding)
    return Classifier(module.for_training(config), tokenizer)


def _shares(old: LabelScale, new: LabelScale) -> tuple[np.ndarray, np.ndarray]:
    """Each new class as a mixture of the two old ones that it lies between, and what to add to its logit."""
    if old.names == new.names:
        return np.eye(len(new.names)), np.zeros(len(new.names))
    shares = np.column_stack([np.interp(new.places, old.places, own) for own in np.eye(len(old.names))])
    return shares, _BETWEEN * shares.max(1) * (1 - shares.max(1))


def _grow(encoder: Encoder, words: int) -> None:
    """A new word starts as the unknown word, which is how the model has read it so far."""
    old = encoder.word_table().weight.data
    grown = torch.cat([old, old[UNKNOWN].expand(words - len(old), -1)])
    encoder.embedding = nn.Embedding.from_pretrained(grown, freeze=False)
    encoder.arguments["words"] = words
