"""The state of an unfinished run, from which it resumes to the model of an unbroken one."""

import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from antitone.errors import InputError

_AFRESH = "leave out --resume to start afresh"


class Checkpoints:
    """A folder with one file for each phase, rewritten after each epoch.

    `fingerprint` stands for the data and settings. An earlier run's files stay until this one has its own.
    """

    def __init__(self, folder: Path, fingerprint: str, resume: bool) -> None:
        self.folder, self.fingerprint, self._stale = folder, fingerprint, not resume
        if folder.exists() and (not folder.is_dir() or set(folder.iterdir()) - set(_files(folder))):
            raise InputError(f"{folder} is where checkpoints go, but it holds something else. Move it away.")

    def read(self, phase: str) -> dict[str, Any] | None:
        path = self.folder / f"{phase}.checkpoint"
        if self._stale or not path.exists():
            return None
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(f"The checkpoint {path} is damaged: {_AFRESH}.") from error
        if state["fingerprint"] != self.fingerprint:
            raise InputError(
                f"The run in {self.folder} had other data or settings. Repeat its command, or {_AFRESH}."
            )
        return state

    def write(self, phase: str, state: dict[str, Any]) -> None:
        partial = self.folder / "partial.checkpoint"
        try:
            if self._stale:
                discard_checkpoints(self.folder)
                self._stale = False
            self.folder.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                torch.save(state | {"fingerprint": self.fingerprint}, file)
            partial.replace(self.folder / f"{phase}.checkpoint")
        except (OSError, RuntimeError) as error:  # torch's zip writer raises its own error over the file's
            cause = error.__context__ or error
            raise InputError(
                f"Cannot write a checkpoint in {self.folder}: {cause}. Free some space, then add --resume."
            ) from error


def discard_checkpoints(folder: Path) -> None:
    for path in _files(folder):
        path.unlink()
    with suppress(OSError):
        folder.rmdir()


def _files(folder: Path) -> list[Path]:
    return list(folder.glob("*.checkpoint"))
