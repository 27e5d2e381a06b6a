"""Open a model by its folder, or any Hugging Face sentiment classifier by its name."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from antitone.config import Config
from antitone.data.labels import LabelScale
from antitone.errors import InputError
from antitone.inference.destination import MANIFEST
from antitone.inference.folder import load_model
from antitone.inference.model import Model
from antitone.inference.predictors import Calibration, SinglePredictor
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon

_PLAIN_WORDS = ("the", ",", ".", "a", "of", "to", "it", "that", "in", "is", "this", "with")  # for `explain`


def open_model(
    path: Path, device: str = "auto", precision: str = "float32", order: Sequence[str] | None = None
) -> Model:
    """`order` lists the labels, most negative first, which a Hugging Face classifier may need."""
    named = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", path.as_posix()) and not path.parent.exists()
    if named or ((path / "config.json").is_file() and not (path / MANIFEST).exists()):
        return _wrap(path.as_posix(), order).placed(device, precision)
    model = load_model(path, device, precision)
    if order and (places := [model.scale.index(label) for label in order]) != sorted(places):
        raise InputError(f"The model's labels run {', '.join(model.scale.names)}. Leave out --labels.")
    return model


def _wrap(name: str, order: Sequence[str] | None) -> Model:
    import torch  # an exported model never does

    from antitone.nn.classifier import Classifier
    from antitone.nn.pretrained import load_classifier

    tokenizer, encoder, labels = load_classifier(name)
    try:
        scale = LabelScale.infer(labels, order)
        places = scale.encode(labels)
    except InputError as error:
        raise InputError(f"The classifier {name}: {error}") from None
    with torch.random.fork_rng(devices=[]):
        classifier = Classifier(tokenizer, encoder, len(scale.names))
    # The encoder gives the classifier's own logits, so the head only puts them in order.
    classifier.head.weight.data = torch.eye(len(scale.names))[places].T.contiguous()
    return Model(
        SinglePredictor(classifier, Calibration()),
        LabelScale(scale.names, by_order=True),
        Candidates(Lexicon.open(), dict.fromkeys(_PLAIN_WORDS, 1)),
        asdict(Config.resolve({"method": "plain", "encoder": name})),
    )
