"""The state of an unfinished run, from which it resumes to the model of an unbroken one."""

import pickle
import shutil
from pathlib import Path
from typing import Any

import torch

from antitone.errors import InputError

_FINGERPRINT = "fingerprint.txt"


class Checkpoints:
    """A folder with one file for each phase, rewritten after each epoch."""

    def __init__(self, folder: Path, fingerprint: str, resume: bool) -> None:
        """`fingerprint` stands for the data and settings. Unless `resume`, an earlier run's state is dropped."""
        self.folder = folder
        marker = folder / _FINGERPRINT
        if folder.exists() and not (folder.is_dir() and (marker.exists() or not any(folder.iterdir()))):
            raise InputError(f"{folder} is where checkpoints go, but it holds something else. Move it away.")
        if resume and any(folder.glob("*.pt")):
            if marker.read_text() != fingerprint:
                raise InputError(
                    f"The unfinished run in {folder} had other data or settings. "
                    "Repeat its command exactly, or leave out --resume to start afresh."
                )
            return
        folder.mkdir(parents=True, exist_ok=True)
        self._drop_phases()
        marker.write_text(fingerprint)

    def read(self, phase: str) -> dict[str, Any] | None:
        path = self.folder / f"{phase}.pt"
        if not path.exists():
            return None
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(
                f"The checkpoint {path} is damaged. Leave out --resume to start afresh."
            ) from error

    def write(self, phase: str, state: dict[str, Any]) -> None:
        partial = self.folder / f"{phase}.partial"
        try:
            with partial.open("wb") as file:
                torch.save(state, file)
        except RuntimeError as error:  # torch hides the file's own error behind one from its zip writer
            raise error.__context__ or error from None
        partial.replace(self.folder / f"{phase}.pt")

    def discard(self) -> None:
        self._drop_phases()  # before the fingerprint, without which the folder would look like a stranger's
        shutil.rmtree(self.folder)

    def _drop_phases(self) -> None:
        for path in [*self.folder.glob("*.pt"), *self.folder.glob("*.partial")]:
            path.unlink()
