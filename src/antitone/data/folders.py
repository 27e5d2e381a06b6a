"""Reads a folder of text files, each labelled by the folder that holds it."""

from collections.abc import Iterator
from pathlib import Path

from antitone.data.decoding import TextFile, suffix
from antitone.data.limits import MAX_TEXT_CHARACTERS
from antitone.data.table import Record, Request, Table
from antitone.errors import InputError


def read_folder(path: Path, request: Request) -> Table:
    entries = _entries(path)
    classes = [entry for entry in entries if entry.is_dir()]
    if classes and len(classes) < len(entries):
        request.note(f"{path}: left out {len(entries) - len(classes):,} files that are in no class folder")
    return Table(["file", "label", "text"], _records(path, classes or [path]))


def _entries(folder: Path) -> list[Path]:
    litter = ("Thumbs.db", "desktop.ini", "__MACOSX")
    return sorted(entry for entry in folder.iterdir() if entry.name[0] != "." and entry.name not in litter)


def _records(path: Path, classes: list[Path]) -> Iterator[Record]:
    files = ((folder.resolve().name if folder == path else folder.name, folder) for folder in classes)
    for number, (label, file) in enumerate(
        ((n, file) for n, folder in files for file in _entries(folder)), 1
    ):
        if not file.is_file() or suffix(file) not in (".txt", ""):
            raise InputError(
                f"{file} is not a .txt file. A data folder holds a folder per class and a .txt file per "
                "text. To read tables, name the files themselves."
            )
        with TextFile.at(file).open() as stream:
            text = stream.read(MAX_TEXT_CHARACTERS + 3).removesuffix("\n").removesuffix("\r")
        yield number, [file.relative_to(path).as_posix(), label, text]
