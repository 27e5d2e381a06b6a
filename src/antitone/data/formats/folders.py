"""Reads a folder of text files, each labelled by the folder that holds it."""

from collections.abc import Iterator
from pathlib import Path

from antitone.data.limits import MAX_TEXT_CHARACTERS
from antitone.data.source import Source, suffix
from antitone.data.table import Cells, Table


def read_folder(source: Source) -> Table:
    entries = _entries(source.path)
    classes = [entry for entry in entries if entry.is_dir()]
    if classes and len(classes) < len(entries):
        source.tell(f"left out {len(entries) - len(classes):,} files that are in no class folder")
    rows = (row for folder in classes or [source.path] for row in _rows(source, folder))
    return Table(["file", "label", "text"], enumerate(rows, 1))


def _entries(folder: Path) -> list[Path]:
    litter = ("Thumbs.db", "desktop.ini", "__MACOSX")
    return sorted(entry for entry in folder.iterdir() if entry.name[0] != "." and entry.name not in litter)


def _rows(source: Source, folder: Path) -> Iterator[Cells]:
    label = folder.resolve().name if folder == source.path else folder.name
    for file in _entries(folder):
        name, one = file.relative_to(source.path).as_posix(), Source(file, source.options, print)
        if not file.is_file() or suffix(file) not in (".txt", ""):
            raise source.fault(f"{name} is not a .txt file in a class folder. Name a table by its own path.")
        one.tell = source.tell  # one note for the folder
        with one.open() as stream:
            yield [name, label, stream.read(MAX_TEXT_CHARACTERS + 3).removesuffix("\n").removesuffix("\r")]
