"""Write a model as a BERT classifier, which `transformers.pipeline` opens with no code of ours."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from antitone.errors import InputError
from antitone.model.destination import staged
from antitone.model.export.agreement import TOLERANCE, Agreement, agreement, made_up_texts
from antitone.model.grouping import GroupedPredictor
from antitone.model.model import Model
from antitone.networks.classifier import SinglePredictor
from antitone.networks.modules.bert import to_bert
from antitone.networks.modules.pretrained import quiet
from antitone.networks.modules.transformer import TransformerEncoder
from antitone.networks.tokenizers import SubwordTokenizer
from antitone.setting import EXPORTED

# BERT's pooler ends in tanh, which ours lacks. Shrunk so far, a state passes through tanh unchanged.
_SHRINK = 2.0**-12


def export_to_transformers(model: Model, path: Path) -> Agreement:
    """An export whose pipeline strays from the model is refused."""
    import transformers

    network, tokenizer = _as_bert(model, transformers)
    with staged(path) as folder, quiet():
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        (folder / EXPORTED).write_text(json.dumps({"files": sorted(file.name for file in folder.iterdir())}))
        pipeline: Any = transformers.pipeline("text-classification", str(folder), top_k=None, device="cpu")
        texts = [
            text for text in made_up_texts(model) if len(tokenizer.encode(text)) <= tokenizer.model_max_length
        ]
        scores = [{each["label"]: each["score"] for each in answer} for answer in pipeline(texts)]
        del pipeline  # Windows cannot move a folder whose weights are mapped
        theirs = np.array([[each[name] for name in model.scale.names] for each in scores])
        found = agreement(theirs, replace(model, precision="float32").probabilities(texts))
        if found.largest_difference > TOLERANCE:
            raise InputError(f"The export's probabilities differ by up to {found.largest_difference:.2g}.")
    return found


def _as_bert(model: Model, transformers: Any) -> tuple[Any, Any]:
    predictor, kept = model.predictor, list(range(len(model.scale.names)))
    if isinstance(predictor, GroupedPredictor) and all(len(group) == 1 for group in predictor.groups):
        kept, predictor = [group[0] for group in predictor.groups], predictor.whole
    module, ours = model.classifier.module, model.classifier.tokenizer
    if not isinstance(predictor, SinglePredictor):
        raise InputError("Transformers runs one classifier, and this model has more parts. Leave out --to.")
    if (
        not (isinstance(module.encoder, TransformerEncoder) and isinstance(ours, SubwordTokenizer))
        or ours.python
    ):
        raise InputError(
            "Only a model on a BERT-shaped encoder, such as base, goes to Transformers. Leave out --to."
        )
    shape, weights = to_bert(module.encoder)
    scale, bias = predictor.calibration.scale, torch.tensor(predictor.calibration.bias, dtype=torch.float32)
    weights = {f"bert.{name}": weight for name, weight in weights.items()} | {
        "bert.pooler.dense.weight": _SHRINK * torch.eye(module.encoder.width),
        "bert.pooler.dense.bias": torch.zeros(module.encoder.width),
        "classifier.weight": scale / _SHRINK * module.head.weight.data[kept],
        "classifier.bias": (scale * module.head.bias.data + bias)[kept],
    }
    labels = dict(enumerate(model.scale.names))
    config = transformers.BertConfig(
        **shape,
        id2label=labels,
        label2id={name: at for at, name in labels.items()},
        pad_token_id=ours.padding,
    )
    with torch.random.fork_rng(devices=[]):
        network = transformers.BertForSequenceClassification(config)
    network.load_state_dict(weights)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=ours.backend,
        pad_token=ours.backend.id_to_token(ours.padding),
        model_max_length=module.encoder.window,
        split_special_tokens=True,
    )
    return network, tokenizer
