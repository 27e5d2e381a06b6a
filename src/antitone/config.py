"""The settings that all methods share, joined to each method's own, which stand in its package."""

import difflib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from antitone.errors import InputError
from antitone.methods.baselines.settings import BaselineSettings
from antitone.methods.rcda.settings import RcdaSettings
from antitone.methods.robust.settings import RobustSettings
from antitone.methods.selector.settings import SelectorSettings
from antitone.methods.word_sentiment.settings import WordSentimentSettings
from antitone.setting import AUTO, BASE, MANIFEST, MULTILINGUAL, RAW_ENCODER, checked, setting

DEFAULT_METHOD = "robust"
SELECTORS = ("selector-vpg", "selector-ac", "selector-ppo")
BASELINES = ("synda", "backtranslation", "conda", "vat", "lexical-at", "dsa", "agc")
METHODS = ("robust", "plain", "rcda", *SELECTORS, "word-sentiment", *BASELINES)
SECOND_PAPER = (*SELECTORS, "word-sentiment")  # the methods of Ji (2019)
AFTER_PLAIN = ("rcda", *SECOND_PAPER, "lexical-at", "dsa")  # their first phase is `plain`
CONTROL = "two-plain"  # two plain models joined by RCDA's Eq. 9, which `compare` takes as a method
COMPARABLE = (*METHODS, CONTROL)
MAIN_SETTINGS = ("method", "encoder", "preset", "seed", "epochs", "device")  # each has a parameter of its own
PRESETS = ("default", "paper")
PRECISIONS = ("auto", "float32", "bfloat16")
SCRATCH_ENCODERS = ("lstm", "transformer")


@dataclass(frozen=True)
class Config(RobustSettings, RcdaSettings, SelectorSettings, WordSentimentSettings, BaselineSettings):
    method: str = setting(DEFAULT_METHOD, choices=METHODS)
    encoder: str = setting(AUTO)
    preset: str = setting("default", choices=PRESETS)
    seed: int = setting(0, high=2**32 - 1)
    device: str = setting("auto")
    precision: str = setting("auto", choices=PRECISIONS)  # of training; auto goes by the hardware
    dev_share: float = setting(0.1, 0.001, 0.5)  # held out when no dev set is given
    start_from: str | None = setting(None)  # a saved plain model, to use in place of the first phase

    # Training a classifier
    epochs: int = setting(20, 1, pretrained=2, trained=1, paper=100)  # at most
    # With up to so many texts, plain and robust fit only a trained model's head, by cross-validation.
    few_labels: int = setting(0, 0, 2000, trained=300, paper=0)
    # An epoch repeats a small data set until it has this many batches.
    min_batches: int = setting(30, paper=0)
    patience: int = setting(3, paper=0)  # stop after this many epochs with no gain on dev; 0 never stops
    batch_size: int = setting(64, 1, pretrained=32, paper_lstm=64, paper_pretrained=8)
    # None goes by the encoder's width.
    learning_rate: float | None = setting(
        1.5e-3, 1e-9, 1, transformer=0.0005, pretrained=None, paper_lstm=0.001, paper_pretrained=2e-05
    )
    # Linear: warm up, then decay.
    schedule: str = setting("constant", choices=("constant", "linear"), pretrained="linear", paper="constant")
    weight_decay: float = setting(0.0, pretrained=0.01, paper=0.0)
    # Validate and keep the mean weights of about this many epochs.
    averaging: float = setting(1.0, pretrained=0.0, paper=0.0)
    class_balance: float = setting(1.0, 0, 1, paper=0.0)  # how far to make up for skewed classes
    # On the text's representation, and inside a Transformer.
    dropout: float = setting(0.3, 0, 0.9, pretrained=0.1, paper=0.1)
    # Fine-tuning hardly moves pretrained word vectors, which are a large share of the optimiser's work.
    tune_word_vectors: bool = setting(False, paper=True)

    # Encoders trained from scratch
    vocabulary_size: int = setting(50_000, 1)
    min_texts: int = setting(2, 1, paper=1)  # that must have a word, before a model may hold it
    embedding_size: int = setting(256, 1, 4096, paper_lstm=300)  # LSTM only
    hidden_size: int = setting(64, 1, 4096, transformer=128, paper_lstm=300)
    layers: int = setting(2, 1, 48)  # Transformer only
    bidirectional: bool = setting(False, paper_lstm=False)  # LSTM only
    pooling: str = setting("max", choices=("max", "last"), paper_lstm="last")  # LSTM only
    embedding_dropout: float = setting(0.75, 0, 0.9, paper_lstm=0.4)  # LSTM only
    # Share of words read as unknown in training.
    word_dropout: float = setting(0.2, 0, 0.9, transformer=0.2, pretrained=0.0, paper=0.0)

    # Distilling
    student_layers: int | None = setting(None, 1)  # None: half of a pretrained encoder's
    transfer_pieces: int = setting(2, 0, 100)  # random stretches of each text and counterfactual

    def __post_init__(self) -> None:
        if self.start_from and self.method not in ("plain", *AFTER_PLAIN):
            raise InputError(f"{self.method} cannot start from a plain model. Leave out start_from.")
        if self.method == "rcda" and self.dual_form == "blend" and self.tau is not None:
            raise InputError("A blend has no threshold. Leave out tau, or set dual_form=switch.")
        if len(self.translators) > 2 or (self.pivot != "German" and not self.translators):
            raise InputError(
                f"Set translators to two models, into {self.pivot} and back, or to one for both."
            )

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> "Config":
        """Check the user's settings, and fill in the rest for their encoder and preset."""
        known = {each.name: each for each in fields(cls)}
        for name in (name for name in given if name not in known):
            close = difflib.get_close_matches(str(name), known, n=1)
            remedy = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(known)}."
            raise InputError(f"There is no setting {name!r}. {remedy}")
        values = {name: checked(known[name], value) for name, value in given.items()}
        if values.get("method") == "plain" and values.get("start_from"):  # it has no later phase to train
            values |= {"encoder": values["start_from"], "start_from": None}
        if values.get("preset") == "paper" and values.get("encoder", AUTO) == AUTO:
            values["encoder"] = RAW_ENCODER
        encoder = values.get("encoder", AUTO)
        cases = [_family(encoder)]  # a later case beats an earlier
        cases += ["trained"] if cases == ["pretrained"] and is_trained(encoder) else []
        if values.get("preset") == "paper":
            second = values.get("method") in SECOND_PAPER
            cases += ["second_paper"] if second else ["paper", f"paper_{cases[0]}"]
        if values.get("dual_form") == "switch" or values.get("tau") is not None:
            cases.insert(0, "switch")
        defaults = {
            name: each.metadata["cases"][case]
            for case in cases
            for name, each in known.items()
            if case in each.metadata["cases"]
        }
        if "epochs" in values:
            defaults |= {"reinforcement_epochs": None, "few_labels": 0}
            for name in ("pair_epochs", "policy_epochs", "joint_epochs"):
                defaults[name] = min(values["epochs"], defaults.get(name, getattr(cls, name)))
        return cls(**defaults | values)

    def with_classifier_of(self, other: "Config") -> "Config":
        """With `other`'s values for the settings that all methods share, such as the classifier's size."""
        shared = Config.__annotations__.keys() - {"method", "seed", "start_from", "encoder"}
        return replace(self, **{name: getattr(other, name) for name in shared})

    @property
    def pretrained(self) -> bool:
        return _family(self.encoder) == "pretrained"


def with_main_settings(settings: Mapping[str, Any] | None, **main: Any) -> dict[str, Any]:
    """Python's `settings`, joined to those of `MAIN_SETTINGS` that are not None."""
    if repeated := set(MAIN_SETTINGS) & set(settings or {}):
        raise InputError(f"Give {min(repeated)} as an argument of its own, and not in settings.")
    return {name: value for name, value in main.items() if value is not None} | dict(settings or {})


def is_trained(encoder: str) -> bool:
    """Whether it names a whole model, ready or saved, to carry on from."""
    if encoder in SCRATCH_ENCODERS:
        return False
    return encoder in (AUTO, BASE, MULTILINGUAL) or Path(encoder, MANIFEST).is_file()


def _family(encoder: str) -> str:
    if is_trained(encoder):
        with suppress(OSError, ValueError, KeyError, TypeError):  # opening the model names any fault
            manifest = json.loads(Path(encoder, MANIFEST).read_bytes())
            encoder = (
                manifest["family"] if manifest["format_version"] > 1 else manifest["settings"]["encoder"]
            )
    return encoder if encoder in SCRATCH_ENCODERS else "pretrained"
