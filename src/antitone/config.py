"""Every training setting, with its meaning, its range and its default for each kind of encoder."""

import difflib
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, get_args

from antitone.errors import InputError

DEFAULT_ENCODER = "intfloat/e5-small-v2"
DEFAULT_INFILL = "distilbert/distilroberta-base"
DEFAULT_METHOD = "robust"
SELECTORS = ("selector-vpg", "selector-ac", "selector-ppo")
BASELINES = ("synda", "backtranslation", "conda", "vat", "lexical-at", "dsa", "agc")
METHODS = ("robust", "plain", "rcda", *SELECTORS, "word-sentiment", *BASELINES)
AFTER_PLAIN = ("rcda", *SELECTORS, "word-sentiment", "lexical-at", "dsa")  # their first phase is `plain`
CONTROL = "two-plain"  # two plain models joined by RCDA's Eq. 9, which `compare` takes as a method
COMPARABLE = (*METHODS, CONTROL)
MAIN_SETTINGS = ("method", "encoder", "preset", "seed", "epochs", "device")  # each has a parameter of its own
PRESETS = ("default", "paper")
PRECISIONS = ("auto", "float32", "bfloat16")
SCRATCH_ENCODERS = ("lstm", "transformer")


def _setting(default: Any, low: float = 0, high: float = math.inf, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"low": low, "high": high, "choices": choices})


@dataclass(frozen=True)
class Config:
    """The defaults written here are the LSTM's. `resolve` gives those of any encoder and preset."""

    method: str = _setting(DEFAULT_METHOD, choices=METHODS)
    encoder: str = _setting(DEFAULT_ENCODER)
    preset: str = _setting("default", choices=PRESETS)
    seed: int = _setting(0, high=2**32 - 1)
    device: str = _setting("auto")
    precision: str = _setting("auto", choices=PRECISIONS)  # of training; auto goes by the hardware
    dev_share: float = _setting(0.1, 0.001, 0.5)  # held out when no dev set is given
    start_from: str | None = _setting(None)  # a saved plain model, to use in place of the first phase

    # Training a classifier
    epochs: int = _setting(20, 1)  # at most
    min_batches: int = _setting(30)  # an epoch repeats a small data set until it has this many batches
    patience: int = _setting(3)  # stop after this many epochs with no gain on dev; 0 never stops
    batch_size: int = _setting(64, 1)
    learning_rate: float | None = _setting(1.5e-3, 1e-9, 1)  # None goes by the encoder's width
    schedule: str = _setting("constant", choices=("constant", "linear"))  # linear: warm up, then decay
    weight_decay: float = _setting(0.0)
    averaging: float = _setting(1.0)  # validate and keep the mean weights of about this many epochs
    class_balance: float = _setting(1.0, 0, 1)  # how far to make up for skewed classes
    dropout: float = _setting(0.3, 0, 0.9)  # on the text's representation, and inside a Transformer

    # Encoders trained from scratch
    vocabulary_size: int = _setting(50_000, 1)
    embedding_size: int = _setting(256, 1, 4096)  # LSTM only
    hidden_size: int = _setting(64, 1, 4096)
    layers: int = _setting(2, 1, 48)  # Transformer only
    bidirectional: bool = _setting(False)  # LSTM only
    pooling: str = _setting("max", choices=("max", "last"))  # LSTM only
    embedding_dropout: float = _setting(0.75, 0, 0.9)  # LSTM only
    word_dropout: float = _setting(0.2, 0, 0.9)  # share of words read as unknown in training

    # Robust
    shortcuts: tuple[str, ...] = _setting(())  # terms to neutralise, beside those that it finds
    exempt: tuple[str, ...] = _setting(())  # terms never to take for shortcuts
    shortcut_threshold: float = _setting(4.0, 2)  # the z score of a term's association with the label
    most_shortcuts: int = _setting(100)
    reward_sentences: int = _setting(1500)  # on which the generator learns
    most_pairs: int = _setting(20_000)  # texts to rewrite
    pair_epochs: int = _setting(10)  # at most

    # RCDA
    lexicon: str | None = _setting(None)  # a table to use in place of WordNet's
    candidates: int = _setting(3, 1, 100)  # K
    samples: int = _setting(32, 2, 1024)  # M
    generator: str = _setting("policy", choices=("policy", "random"))  # random: the paper's ablation
    sides: str = _setting("both", choices=("both", "antonymous"))  # antonymous: the paper's ablation
    generator_size: int = _setting(64, 1, 4096)
    generator_batch_size: int = _setting(64, 1)
    generator_learning_rate: float = _setting(5e-4, 1e-9, 1)
    warmup_epochs: int = _setting(1)
    reinforcement_epochs: int | None = _setting(None, 1)  # None: the same as epochs
    reward_share: float = _setting(1.0, 0, 1)  # share of an epoch's batches that update the generator
    tau: float | None = _setting(None, 0, 1)  # None tunes it on dev

    # Selectors
    keep_share: float = _setting(0.5, 0.01, 1)  # of a text's words, on average; at 1 keeping them is free
    thrift: float = _setting(1.5, 0, 100)  # how far easy texts give up words to hard ones
    policy_embeddings: str | None = _setting(None)  # None: as a rule, the default encoder's
    policy_gist: bool = _setting(False)  # whether the policy also gets their embedding of the whole text
    policy_size: int = _setting(32, 1, 4096)  # of each direction; also of the word-sentiment LSTMs
    policy_learning_rate: float = _setting(1e-4, 1e-9, 1)
    policy_warmup_epochs: int = _setting(12)
    policy_epochs: int = _setting(2)
    joint_epochs: int = _setting(10)
    ppo_clip: float = _setting(0.2, 0.001, 1)
    ppo_passes: int = _setting(2, 1, 100)

    # Word sentiment
    word_training: str = _setting("supervised", choices=("supervised", "policy-gradient"))
    word_epochs: int = _setting(8, 1)  # at most
    word_learning_rate: float = _setting(3e-3, 1e-9, 1)
    word_agreement: float = _setting(1.0)  # the weight of the distance between the two directions
    word_samples: int = _setting(8, 2, 1024)  # of each text's polarities, in the policy-gradient form
    word_steering: bool = _setting(True)  # whether the whole text's encoding may weigh the words

    # Baselines
    translators: tuple[str, ...] = _setting(())  # out and back, or one for both; none: Marian's, if it loads
    pivot: str = _setting("German")  # as T5 models are told it
    translation_cache: str | None = _setting(None)  # a folder; None: in the user's cache
    language_model: str = _setting(DEFAULT_INFILL)  # conda's masked language model
    language_epochs: int = _setting(1, 1)
    resample_share: float = _setting(0.25, 0, 1)  # of conda's words
    vat_epsilon: float = _setting(5.0)  # the radius, in standard deviations of the embeddings
    context_encoder: str = _setting(DEFAULT_ENCODER)  # agc's
    causal_similarity: float = _setting(0.95, 0, 1)  # the cosine above which two contexts match

    # Distilling
    student_layers: int | None = _setting(None, 1)  # None: half of a pretrained encoder's
    transfer_pieces: int = _setting(2, 0, 100)  # random stretches of each text and counterfactual

    def __post_init__(self) -> None:
        if self.start_from and self.method not in ("plain", *AFTER_PLAIN):
            raise InputError(f"{self.method} cannot start from a plain model. Leave out start_from.")
        if len(self.translators) > 2 or (self.pivot != "German" and not self.translators):
            raise InputError(
                f"Set translators to two models, into {self.pivot} and back, or to one for both."
            )

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> "Config":
        """Check the user's settings, and fill in the rest for their encoder and preset."""
        values = {name: _checked(name, value) for name, value in given.items()}
        encoder = values.get("encoder", DEFAULT_ENCODER)
        family = encoder if encoder in SCRATCH_ENCODERS else "pretrained"
        defaults = dict(_DEFAULTS[family])
        if values.get("preset") == "paper":
            second = values.get("method") in (*SELECTORS, "word-sentiment")
            defaults |= _SECOND_PAPER if second else _PAPER | _PAPER_BY_FAMILY[family]
        if "epochs" in values:
            defaults["reinforcement_epochs"] = None
            for name in ("pair_epochs", "policy_epochs", "joint_epochs"):
                defaults[name] = min(values["epochs"], defaults.get(name, getattr(cls, name)))
        return cls(**defaults | values)

    @property
    def pretrained(self) -> bool:
        return self.encoder not in SCRATCH_ENCODERS


_DEFAULTS: dict[str, dict[str, Any]] = {
    "lstm": {},
    "transformer": {
        "hidden_size": 128,
        "learning_rate": 5e-4,
        "word_dropout": 0.2,
        "samples": 8,
        "reward_share": 0.5,
    },
    "pretrained": {
        "epochs": 2,
        "batch_size": 32,
        "learning_rate": None,
        "schedule": "linear",
        "weight_decay": 0.01,
        "averaging": 0.0,
        "dropout": 0.1,
        "word_dropout": 0.0,
        "pair_epochs": 1,
        # Scoring one sample costs a third of training on it, so 32 of every text would take hours.
        "samples": 4,
        "reward_share": 0.08,
        "generator_learning_rate": 3e-3,  # it gets few updates
        "thrift": 3.0,
        "policy_size": 48,
        "policy_gist": True,
        "policy_epochs": 1,
        "joint_epochs": 1,
    },
}

# Section 4.1 of the RCDA paper.
_PAPER: dict[str, Any] = {
    "epochs": 100,
    "min_batches": 0,
    "patience": 0,
    "schedule": "constant",
    "weight_decay": 0.0,
    "averaging": 0.0,
    "class_balance": 0.0,
    "dropout": 0.1,
    "word_dropout": 0.0,
    "samples": 32,
    "generator_size": 300,
    "generator_batch_size": 8,
    "generator_learning_rate": 1e-3,
    "warmup_epochs": 40,
    "reinforcement_epochs": 60,
    "reward_share": 1.0,
}
_PAPER_BY_FAMILY: dict[str, dict[str, Any]] = {
    "lstm": {
        "batch_size": 64,
        "learning_rate": 1e-3,
        "embedding_size": 300,
        "hidden_size": 300,
        "bidirectional": False,
        "pooling": "last",
        "embedding_dropout": 0.4,
    },
    "transformer": {},
    "pretrained": {"batch_size": 8, "learning_rate": 2e-5},
}
# Ji (2019) gives no hyperparameters, so this only undoes our departures from its design.
_SECOND_PAPER: dict[str, Any] = {
    "keep_share": 1.0,
    "thrift": 0.0,
    "policy_embeddings": "google-bert/bert-base-uncased",
    "policy_gist": False,
    "word_training": "policy-gradient",
}
_ACCEPTED: dict[type, tuple[type, str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


def _checked(name: str, value: Any) -> Any:
    known = {setting.name: setting for setting in fields(Config)}
    if name not in known:
        close = difflib.get_close_matches(str(name), known, n=1)
        remedy = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(known)}."
        raise InputError(f"There is no setting {name!r}. {remedy}")
    kinds: tuple[Any, ...] = get_args(known[name].type) or (known[name].type,)
    if Ellipsis in kinds:
        terms = [value] if isinstance(value, str) else value
        if not isinstance(terms, list | tuple) or not all(isinstance(t, str) and t.strip() for t in terms):
            raise InputError(f"The setting {name} must be a word, a phrase or a list of them, not {value!r}.")
        return tuple(dict.fromkeys(terms))
    low, high, choices = known[name].metadata.values()
    if value is None and type(None) in kinds:
        return None
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    accepted, expected = _ACCEPTED[kinds[0]]
    valid = isinstance(value, accepted) and isinstance(value, bool) == (accepted is bool)
    if choices:
        valid, expected = value in choices, f"one of {', '.join(choices)}"
    elif kinds[0] in (int, float):
        valid = valid and low <= value <= high and value < math.inf
        expected += f" of at least {low}" if high == math.inf else f" from {low} to {high}"
    if not valid:
        raise InputError(f"The setting {name} must be {expected}, not {value!r}.")
    return kinds[0](value)
