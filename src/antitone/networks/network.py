"""A network prepares arrays from texts. The engine that it holds, torch or ONNX Runtime, does the sums."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, cast

import numpy as np

from antitone.errors import InputError
from antitone.networks.onnx_engine import Batch, OnnxEngine, Result
from antitone.networks.tokenizers import AnyTokenizer, restore_tokenizer
from antitone.text.candidates import Candidates

Module = TypeVar("Module")


class Engine(Protocol):
    shape: dict[str, Any]  # the JSON values from which its module is built again

    @property
    def device_name(self) -> str: ...
    def batch_tokens(self, window: int | None) -> int: ...
    def run(self, graph: str, *arrays: np.ndarray) -> list[np.ndarray]: ...
    def map(self, work: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]: ...
    def place(self, device: str) -> None: ...
    def computing(self, precision: str) -> AbstractContextManager[object]: ...


class Network(Generic[Module]):
    kind: ClassVar[str]  # its name in a saved model

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @classmethod
    def restore(cls, engine: Engine, description: dict[str, Any], candidates: Candidates) -> Self:
        return cls(engine)

    def describe(self) -> dict[str, Any]:
        return self.engine.shape

    @property
    def module(self) -> Module:
        """The engine as a torch module, to train or to export."""
        if isinstance(self.engine, OnnxEngine):
            raise InputError(
                "That is an exported model, which can only predict. Give the one that it came from."
            )
        return cast(Module, self.engine)


class TextNetwork(Network[Module]):
    """One that has its own tokenizer, and as a rule an encoder."""

    def __init__(self, engine: Engine, tokenizer: AnyTokenizer) -> None:
        self.engine, self.tokenizer, encoder = engine, tokenizer, engine.shape["encoder"]
        self.window: int | None = encoder and encoder["arguments"].get("window")  # an LSTM has none

    @classmethod
    def restore(cls, engine: Engine, description: dict[str, Any], candidates: Candidates) -> Self:
        return cls(engine, restore_tokenizer(description["tokenizer"]))

    def describe(self) -> dict[str, Any]:
        return self.engine.shape | {"tokenizer": self.tokenizer.describe()}
