"""Fetch a Hugging Face model. As encoders, BERT and RoBERTa move into our Transformer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from antitone.errors import InputError
from antitone.networks.modules.encoder import Encoder, masked_mean
from antitone.networks.modules.transformer import TransformerEncoder
from antitone.networks.tokenizers import SubwordTokenizer

_BERT_SHAPED = ("bert", "roberta", "xlm-roberta", "camembert")
_LONGEST_WINDOW = 512  # attention is quadratic, and a long text is read in windows anyway
_LAYER_NAMES = {
    "attention_output": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}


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
        return masked_mean(self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state, mask)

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


def fetch(name: str, loader: str, role: str, offline: bool = False, **options: Any) -> tuple[Any, Any]:
    """A model, by the Transformers class `loader`, and its tokenizer. `role` is what messages call it."""
    import transformers  # takes seconds, which prediction should not pay

    safely = {"trust_remote_code": False, "local_files_only": offline}
    try:
        with _quiet():
            model, report = getattr(transformers, loader).from_pretrained(
                name, dtype=torch.float32, output_loading_info=True, **safely, **options
            )
            source: Any = transformers.AutoTokenizer.from_pretrained(name, **safely)
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        raise InputError(
            f"Cannot load the {role} {name!r}. Give a model's folder, or a Hugging Face model's name (which "
            f"needs the network once). The cause: {str(error).strip().splitlines()[0]}"
        ) from error
    # Given no tokenizer files, Transformers makes a tokenizer of special tokens alone.
    has_words = len(source) > len(source.all_special_ids)
    encodes = hasattr(source, "backend_tokenizer") and not model.config.is_encoder_decoder
    if not (has_words and model.main_input_name == "input_ids" and (encodes or "Seq2Seq" in loader)):
        raise InputError(f"{name!r} is not a text encoder with a tokenizer. Choose one like BERT or RoBERTa.")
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
    tokenizer = SubwordTokenizer.adapt(source.backend_tokenizer, source.pad_token_id or 0)
    offset, window = _positions(model, source)
    if (
        config.model_type in _BERT_SHAPED
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    ):
        return tokenizer, _convert(model, offset, window, dropout_rate)
    return tokenizer, HuggingFaceEncoder(_described(config), window, model)


def load_classifier(name: str) -> tuple[SubwordTokenizer, Encoder, list[str]]:
    """With the labels of its logits. It reads texts exactly as Transformers would give them to it."""
    model, source = fetch(name, HuggingFaceClassifier.loader, "classifier")
    config = model.config
    if config.num_labels < 2 or config.problem_type in ("regression", "multi_label_classification"):
        raise InputError(f"{name!r} does not choose one of several labels. Choose a sentiment classifier.")
    if config.pad_token_id is None:  # a decoder finds each text's end by it
        config.pad_token_id = source.pad_token_id or source.eos_token_id or 0
    tokenizer = SubwordTokenizer.wrap(source.backend_tokenizer, config.pad_token_id)
    encoder = HuggingFaceClassifier(_described(config), _positions(model.base_model, source)[1], model)
    return tokenizer, encoder, [str(config.id2label[index]) for index in range(config.num_labels)]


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


def _convert(model: Any, offset: int, window: int, dropout_rate: float) -> TransformerEncoder:
    config, source = model.config, model.state_dict()
    weights = {
        "embedding.weight": source["embeddings.word_embeddings.weight"],
        # Every token is of type 0, so that vector folds into the positions.
        "positions": source["embeddings.position_embeddings.weight"][offset : offset + window]
        + source["embeddings.token_type_embeddings.weight"][0],
    }
    for part in ("weight", "bias"):
        weights[f"embedding_norm.{part}"] = source[f"embeddings.LayerNorm.{part}"]
        for index in range(config.num_hidden_layers):
            ours, theirs = f"layers.{index}", f"encoder.layer.{index}"
            weights[f"{ours}.query_key_value.{part}"] = torch.cat(
                [source[f"{theirs}.attention.self.{role}.{part}"] for role in ("query", "key", "value")]
            )
            for our_name, their_name in _LAYER_NAMES.items():
                weights[f"{ours}.{our_name}.{part}"] = source[f"{theirs}.{their_name}.{part}"]
    encoder = TransformerEncoder(
        words=len(weights["embedding.weight"]),
        width=config.hidden_size,
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        inner=config.intermediate_size,
        window=window,
        epsilon=config.layer_norm_eps,
        dropout_rate=dropout_rate,
    )
    encoder.load_state_dict(weights)
    return encoder


@contextmanager
def _quiet() -> Iterator[None]:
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
