"""The ready models: adapters that ship in this folder, over encoders from the Hugging Face Hub."""

import json
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from safetensors import safe_open

from antitone.config import Config
from antitone.data.labels import SIDE_NAMES, LabelScale
from antitone.errors import InputError
from antitone.model.model import Model
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.hub import Pinned
from antitone.networks.predictor import Calibration
from antitone.setting import BASE, MULTILINGUAL, RAW_ENCODER
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon

FOLDER = Path(__file__).parent
# Of the languages on the multilingual encoder's card. Its tokenizer has others too, such as Amharic's.
_SCRIPTS = "ARABIC ARMENIAN CJK CYRILLIC DEVANAGARI GEORGIAN GREEK GUJARATI HANGUL HEBREW LATIN MYANMAR THAI"


@dataclass(frozen=True)
class Ready:
    encoder: Pinned
    scripts: list[str] | None = None  # of the languages that it learnt; None: it is English


READY = {
    BASE: Ready(
        Pinned(
            RAW_ENCODER,
            "ffb93f3bd4047442299a41ebb6fa998a38507c52",
            "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
        )
    ),
    MULTILINGUAL: Ready(
        Pinned(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
        _SCRIPTS.split(),
    ),
}


def open_ready(name: str) -> Model:
    """On the CPU, with its adapter merged into the encoder's weights."""
    import torch  # an exported model never does

    from antitone.networks.modules.adapters import merge_adapter
    from antitone.networks.modules.bert import open_bert
    from antitone.networks.modules.classifier import ClassifierModule

    ready = READY[name]
    with safe_open(FOLDER / f"{name}.safetensors", "pt") as file:
        about = json.loads(file.metadata()["about"])
        adapter = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118  # it is no dict
    tokenizer, encoder = open_bert(ready.encoder)
    with torch.random.fork_rng(devices=[]):
        module = ClassifierModule(encoder, len(SIDE_NAMES)).eval()
    merge_adapter(module, adapter)
    return Model(
        SinglePredictor(Classifier(module, tokenizer), Calibration(**about["calibration"])),
        LabelScale(tuple(SIDE_NAMES.values())),
        Candidates(Lexicon.open(), about["words"]),
        asdict(Config.resolve({"method": "plain", "encoder": name})),
        english=ready.scripts is None,
        class_sizes=[0.33, 0.34, 0.33],  # it takes them as equally common, and a blank is no complaint
        scripts=ready.scripts,
    )


def open_default(device: str, precision: str, note: Callable[[str], None]) -> Model:
    """`base`, which hands the texts that are not English to `base-multilingual`."""
    model, opening = open_ready(BASE).placed(device, precision), threading.Lock()

    @cache
    def multilingual() -> Model | None:
        note(f"Some texts are not English, so {MULTILINGUAL} reads those.")
        try:
            return open_ready(MULTILINGUAL).placed(device, precision)
        except InputError as error:
            note(str(error))
            return None

    def once() -> Model | None:
        with opening:
            return multilingual()

    model.other_languages = once
    return model
