"""Fetch a Hugging Face model. As encoders, BERT and RoBERTa move into our Transformer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer, models
from torch import Tensor, nn

from antitone.errors import InputError
from antitone.networks.hub import first_sentence, local_folder, refuse_mistyped_path
from antitone.networks.modules.bert import from_bert
from antitone.networks.modules.encoder import Encoder, masked_mean
from antitone.networks.modules.engine import pad
from antitone.networks.python_tokenizer import PythonTokenizer
from antitone.networks.tokenizers import SubwordTokenizer

_BERT_SHAPED = ("bert", "roberta", "xlm-roberta", "camembert")
_LONGEST_WINDOW = 512  # attention is quadratic, and a long text is read in windows anyway
_PROBE = "The room was good, but we had to wait for an hour and the food was cold when it came."
_LOADING = threading.Lock()  # Transformers patches its own classes while it loads, so two threads must not


class HuggingFaceEncoder(Encoder):
    """Any architecture that Transformers itself implements, pooled by the mean of its tokens."""

    kind = "huggingface"
    loader = "AutoModel"

    def __init__(self, config: dict[str, Any], window: int, model: Any = None) -> None:
        super().__init__()
        if model is None:
            import transformers

            described = transformers.AutoConfig.for_model(**config)
            build = getattr(transformers, self.loader).from_config
            model = build(described, trust_remote_code=False, dtype=torch.float32)
        self.arguments = {"config": config, "window": window}
        self.model, self.width, self.window = model, model.config.hidden_size, window

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return masked_mean(self.token_states(ids, mask), mask)

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state

    def word_table(self) -> nn.Embedding:
        return self.model.get_input_embeddings()


class HuggingFaceClassifier(HuggingFaceEncoder):
    """A whole classifier, whose logits stand for a text's vector."""

    kind = "huggingface-classifier"
    loader = "AutoModelForSequenceClassification"

    def __init__(self, config: dict[str, Any], window: int, model: Any = None) -> None:
        super().__init__(config, window, model)
        self.width = self.model.config.num_labels

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=ids, attention_mask=mask.long()).logits

    def token_states(self, ids: Tensor, mask: Tensor) -> Tensor:
        raise InputError("A Hugging Face classifier answers for whole texts only. Choose an encoder.")


def fetch(name: str, loader: str, role: str, **options: Any) -> tuple[Any, Any]:
    """A model, by the Transformers class `loader`, and its tokenizer. `role` is what messages call it."""
    refuse_mistyped_path(name)
    import transformers  # takes seconds, which prediction should not pay

    def load(folder: Path | None) -> tuple[Any, Any, Any]:
        safely = {"trust_remote_code": False, "local_files_only": folder is not None}
        with _LOADING, _load_errors(name, role), quiet():
            # Given a name, Transformers asks the Hub for an adapter in spite of `local_files_only`.
            model, report = getattr(transformers, loader).from_pretrained(
                str(folder or name), dtype=torch.float32, output_loading_info=True, **safely, **options
            )
            source: Any = transformers.AutoTokenizer.from_pretrained(name, **safely)
        # Given no tokenizer files, Transformers makes a tokenizer of special tokens alone.
        has_words = len(source) > len(source.all_special_ids)
        encodes = "Seq2Seq" in loader or not model.config.is_encoder_decoder
        if not (has_words and encodes and model.main_input_name == "input_ids"):
            raise InputError(
                f"{name!r} is not a text encoder with a tokenizer. Choose one like BERT or RoBERTa."
            )
        return model, report, source

    folder = local_folder(name)  # with no network, asking the Hub about a cached model takes minutes
    try:
        model, report, source = load(folder)
    except InputError:
        if folder in (None, Path(name)):
            raise
        model, report, source = load(None)  # the cache may hold only some of its files
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(f"The {role} {name!r} lacks some weights, such as {missing[0]}. Choose another.")
    return model, source


def identity(name: str) -> list[Any]:
    """What tells a model from another: its name and, for a folder, its files' sizes and times."""
    files = sorted(Path(name).iterdir()) if Path(name).is_dir() else []
    return [name, *([file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files)]


def load_pretrained(name: str, dropout_rate: float) -> tuple[SubwordTokenizer, Encoder]:
    model, source = fetch(name, HuggingFaceEncoder.loader, "encoder")
    config = model.config
    tokenizer = _tokenizer(name, source, SubwordTokenizer.adapt, source.pad_token_id or 0)
    offset, window = _positions(model, source)
    if (
        config.model_type in _BERT_SHAPED
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    ):
        return tokenizer, from_bert(config.to_dict(), model.state_dict(), offset, window, dropout_rate)
    encoder = HuggingFaceEncoder(_described(config), window, model)
    with _load_errors(name, "encoder"):
        encoder.word_table()  # training needs one, and a model of characters may have none
        return _probed(tokenizer, encoder), encoder


def load_classifier(name: str) -> tuple[SubwordTokenizer, Encoder, list[str]]:
    """With the labels of its logits. It reads texts exactly as Transformers would give them to it."""
    model, source = fetch(name, HuggingFaceClassifier.loader, "classifier")
    config = model.config
    if config.num_labels < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise InputError(f"{name!r} does not choose one of several labels. Choose a sentiment classifier.")
    if config.pad_token_id is None:  # a decoder finds each text's end by it
        config.pad_token_id = source.pad_token_id or source.eos_token_id or 0
    tokenizer = _tokenizer(name, source, SubwordTokenizer.wrap, config.pad_token_id)
    encoder = HuggingFaceClassifier(_described(config), _positions(model.base_model, source)[1], model)
    with _load_errors(name, "classifier"):
        tokenizer = _probed(tokenizer, encoder)
    return tokenizer, encoder, [str(config.id2label[index]) for index in range(config.num_labels)]


@torch.no_grad()
def ignores_padding(
    read: Callable[[Tensor, Tensor], Tensor], rows: Sequence[Sequence[int]], padding: int
) -> bool:
    """Whether `read(ids, mask)` gives each row in a padded batch what it gives that row alone.

    XLNet's classifier reads the last place, and ConvBERT's convolutions reach past the mask.
    """
    arrays, cpu = list(map(np.array, rows)), torch.device("cpu")
    alone = torch.cat([read(*pad([row], cpu)) for row in arrays])
    return bool((read(*pad(arrays, cpu, padding)) - alone).abs().max() <= 1e-4 * alone.abs().max())


def _probed(tokenizer: SubwordTokenizer, encoder: HuggingFaceEncoder) -> SubwordTokenizer:
    room = min(24, (encoder.window or _LONGEST_WINDOW) - len(tokenizer.prefix) - len(tokenizer.suffix))
    ids = tokenizer.encode([_PROBE])[0][:room]
    rows = [[*tokenizer.prefix, *ids[:length], *tokenizer.suffix] for length in (1, 6, room)]
    try:
        return replace(tokenizer, pads=ignores_padding(encoder, rows, tokenizer.padding))
    except RuntimeError:  # one that pools its tokens cannot read a short text without padding
        return tokenizer


def _tokenizer(
    name: str, source: Any, make: Callable[[Tokenizer, int], SubwordTokenizer], padding: int
) -> SubwordTokenizer:
    if hasattr(source, "backend_tokenizer"):
        return make(source.backend_tokenizer, padding)
    with _load_errors(name, "tokenizer of"), quiet():
        python = PythonTokenizer.copy(source, local_folder(name) or Path(name))
        whole, inside = source("a").input_ids, python.encode("a")
        start = whole.index(inside[0])
    normaliser = make(Tokenizer(models.WordLevel({"[UNK]": 0}, "[UNK]")), padding)
    return replace(normaliser, prefix=whole[:start], suffix=whole[start + len(inside) :], python=python)


def _positions(model: Any, source: Any) -> tuple[int, int]:
    """The first position and the window. RoBERTa and its kin number positions from past the padding id."""
    padding_position = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    offset = 0 if padding_position is None else padding_position + 1
    positions = getattr(model.config, "max_position_embeddings", -1) - offset
    return offset, min(
        _LONGEST_WINDOW, source.model_max_length, positions if positions > 0 else _LONGEST_WINDOW
    )


def _described(config: Any) -> dict[str, Any]:
    return {key: value for key, value in config.to_dict().items() if key not in ("_name_or_path", "dtype")}


@contextmanager
def _load_errors(name: str, role: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # what a damaged file raises depends on the byte at which it was cut
        cause = first_sentence(error)
        remedy = "Give a model's folder, or a Hugging Face model's name (which needs the network once)."
        if folder := local_folder(name):
            remedy = f"Check that {folder} holds a whole model, with no file missing or cut short."
            with suppress(OSError):
                for file in sorted(folder.iterdir()):
                    small = file.is_file() and file.stat().st_size < 1024
                    if small and file.read_bytes().startswith(b"version https://git-lfs"):
                        remedy, cause = (
                            f"Run `git lfs pull` in {folder}.",
                            f"{file.name} is a Git LFS pointer.",
                        )
        raise InputError(f"Cannot load the {role} {name!r}. {remedy} The cause: {cause}") from error


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the report of unused pretraining heads, which is expected, and the bar that counts tensors."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)
