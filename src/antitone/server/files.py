"""Turn a file that was dropped on the page into one to download. Neither outlives its request."""

import os
import re
import tempfile
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from antitone.data.output import write_text
from antitone.data.source import Reading, suffix
from antitone.data.table import Rows
from antitone.data.writing import table_writer
from antitone.errors import InputError
from antitone.model.model import Model
from antitone.model.reading import Tally
from antitone.server.batching import pause
from antitone.server.bounded_reading import read_bounded
from antitone.server.service import SIZES

_WRITTEN_AS = {".tsv": ".tsv", ".jsonl": ".jsonl", ".json": ".jsonl", ".parquet": ".parquet"}
_WRITTEN_AS |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), ".xlsx")
_BOXES = {"--text-column": "Reviews", "--by": "Compare by", "--date": "Dates", "--date-order": "Date order"}


@dataclass(frozen=True)
class Upload:
    """The file's name, and the columns that the user chose."""

    name: str
    text: str = ""
    by: str = ""
    date: str = ""
    date_order: Literal["", "dmy", "mdy", "ymd"] = ""


@dataclass(frozen=True)
class Dropped:
    path: Path
    upload: Upload
    reading: Reading
    rows: Sequence[Rows]
    notes: list[str]  # what the reader said of them

    def beside(self, ending: str) -> Path:
        return self.path.with_name(self.path.name.partition(".")[0] + ending)


@dataclass
class Made:
    path: Path
    facts: dict[str, Any]  # for the page's template
    notes: list[str]
    content: bytes = b""
    columns: Sequence[str] = ()

    def for_page(self, html: str) -> dict[str, Any]:
        return {"html": html, "content": b64encode(self.content).decode(), "columns": list(self.columns)}


def make(work: Callable[[Model, Dropped], Made], model: Model, upload: Upload, body: bytes) -> Made:
    notes: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^\w. ()-]", "_", upload.name)[-60:].strip(". ") or "reviews")
        path.write_bytes(body)
        reading = Reading(text_columns=[upload.text] if upload.text else ())
        try:
            rows = read_bounded(path, reading, *SIZES["predict"], notes.append)
            made = work(model, Dropped(path, upload, reading, rows, notes))
        except InputError as error:
            error.args = (_for_page(str(error), folder),)
            raise
        made.content, made.columns = made.path.read_bytes(), rows[0].columns
        made.notes = [_for_page(note, folder) for note in made.notes]
        return made


def labelled(model: Model, file: Dropped) -> Made:
    output = file.beside(f"-labelled{_WRITTEN_AS.get(suffix(file.path), '.csv')}")
    counts, tally = Counter[str | None](), Tally()
    with table_writer(output, inputs=[]) as write:
        for rows in file.rows:
            pause()
            predictions = model.predictions(rows.texts, with_rewrites=False)
            counts.update(each.label for each in tally.counting(predictions))
            write(rows, model.columns(predictions))
    facts = {"counts": {name: counts[name] for name in model.scale.names}, "scale": model.scale}
    return Made(output, facts, file.notes + tally.notes())


def reported(model: Model, file: Dropped) -> Made:
    from antitone.themes.analysis import analyse  # it imports torch, which an exported model need not
    from antitone.themes.reviews import read_reviews

    chosen, notes = file.upload, list[str]()
    reviews = read_reviews(
        [file.path],
        file.reading,
        notes.append,
        chosen.by or None,
        chosen.date or None,
        date_order=chosen.date_order or None,
    )
    report, output = analyse(model, reviews), file.beside("-themes.html")
    write_text(output, [report.to_html()], inputs=[])
    return Made(output, {"summary": report.summary}, [note for note in notes if note not in file.notes])


def _for_page(message: str, folder: str) -> str:
    """Without the server's own folder, and with the page's boxes in place of the command's flags."""
    message = re.sub(r"(--date-order)( (or )?[dmy]{3}\b)+", r"\1", message.replace(folder + os.sep, ""))
    message = re.sub(
        r"--[\w-]+", lambda flag: f"the box “{_BOXES[flag[0]]}”" if flag[0] in _BOXES else flag[0], message
    )
    return message + " (That is an option of the antitone command.)" * bool(re.search(r"\s--[a-z]", message))
