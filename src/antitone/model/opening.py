"""Open a model by its folder, or a ready model or a Hugging Face sentiment classifier by its name."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from antitone.config import Config
from antitone.data.labels import LabelScale
from antitone.data.output import recover
from antitone.errors import InputError
from antitone.model.destination import is_model_folder
from antitone.model.folder import load_model
from antitone.model.grouping import with_classes
from antitone.model.model import Model
from antitone.model.placeholders import placeholder_order
from antitone.model.ready import READY, open_default, open_ready
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.hub import is_hub_name, refuse_mistyped_path
from antitone.networks.predictor import Calibration
from antitone.networks.tokenizers import SubwordTokenizer
from antitone.setting import MANIFEST
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon

_PLAIN_WORDS = ("the", ",", ".", "a", "of", "to", "it", "that", "in", "is", "this", "with")  # for `explain`


def open_model(
    path: Path | None,
    device: str = "auto",
    precision: str = "float32",
    order: Sequence[str] | None = None,
    classes: int | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> Model:
    """With no `path`, the ready model for each text's language.

    `order` lists the labels, most negative first, which a Hugging Face classifier may need.
    """
    model = open_default(device, precision, note) if path is None else _open(path, device, precision, order)
    return with_classes(model, classes)


def _open(path: Path, device: str, precision: str, order: Sequence[str] | None) -> Model:
    if not (path / MANIFEST).exists():
        recover(path)
    if str(path) in READY and not is_model_folder(path):
        return open_ready(str(path)).placed(device, precision)
    refuse_mistyped_path(path.as_posix())
    if is_hub_name(path.as_posix()) or ((path / "config.json").is_file() and not (path / MANIFEST).exists()):
        return _wrap(path.as_posix(), order).placed(device, precision)
    model = load_model(path, device, precision)
    if order and (places := [model.scale.index(label) for label in order]) != sorted(places):
        raise InputError(f"The model's labels run {', '.join(model.scale.names)}. Leave out --labels.")
    return model


def _wrap(name: str, order: Sequence[str] | None) -> Model:
    import torch  # an exported model never does

    from antitone.networks.modules.classifier import ClassifierModule
    from antitone.networks.modules.pretrained import load_classifier

    tokenizer, encoder, labels = load_classifier(name)
    with torch.random.fork_rng(devices=[]):
        module = ClassifierModule(encoder, len(labels))
    # The encoder gives the classifier's own logits, so the head only puts them in order.
    module.head.weight.data = torch.eye(len(labels))
    classifier = Classifier(module, tokenizer)
    try:
        scale = LabelScale.infer(labels, order or placeholder_order(name, labels, classifier))
        places = scale.encode(labels)
    except InputError as error:
        raise InputError(f"The classifier {name}: {error}") from None
    if len(scale.names) < len(labels):
        raise InputError(f"The classifier {name} has two labels that mean the same. Choose another.")
    module.head.weight.data = module.head.weight.data[places].T.contiguous()
    return Model(
        SinglePredictor(classifier, Calibration()),
        LabelScale(scale.names, by_order=True),
        Candidates(Lexicon.open(), dict.fromkeys(_PLAIN_WORDS, 1)),
        asdict(Config.resolve({"method": "plain", "encoder": name})),
        english=_knows_only_english(tokenizer),
    )


def _knows_only_english(tokenizer: SubwordTokenizer) -> bool:
    """By whether it has long English words whole, and must spell out those of other languages."""
    english, others = (
        sum(map(len, tokenizer.encode([words]))) / len(words.split())
        for words in ("although everything usually works", "tambi\u00e9n beaucoup k\u00f6nnen sempre")
    )
    return english < 1.5 < others
