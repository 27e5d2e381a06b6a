"""A table of antonyms and synonyms: WordNet's by default, or the user's own."""

import csv
import gzip
import io
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from antitone.errors import InputError

COLUMNS = ("word", "pos", "count", "antonyms", "synonyms")
PARTS_OF_SPEECH = ("ADJ", "ADV", "VERB", "NOUN")


class Entry(NamedTuple):
    count_in_corpus: int  # how often the lemma takes this part of speech
    antonyms: list[str]
    synonyms: list[str]


class Lexicon:
    """Relations by lemma and part of speech, from a gzipped table that is parsed on first use."""

    def __init__(self, packed: bytes, source: str = "the lexicon") -> None:
        self.packed = packed
        self.source = source

    @classmethod
    def open(cls, path: str | None = None) -> "Lexicon":
        if path is None:
            return cls((files("antitone.text") / "wordnet.tsv.gz").read_bytes())
        try:
            content = Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the lexicon {path}: {error.strerror}.") from error
        lexicon = cls(content if path.endswith(".gz") else gzip.compress(content, mtime=0), path)
        if not lexicon._rows:
            raise InputError(f"The lexicon {path} has no rows under its header.")
        return lexicon

    def entry(self, lemma: str, pos: str) -> Entry | None:
        row = self._rows.get((lemma, pos))
        if row is None:
            return None
        count, antonyms, synonyms = row
        return Entry(int(count or 0), antonyms.replace(",", " ").split(), synonyms.replace(",", " ").split())

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[str]]:
        try:
            table = gzip.decompress(self.packed).decode("utf-8-sig").lower()
        except (OSError, EOFError, UnicodeDecodeError) as error:
            raise InputError(f"{self.source} is not a UTF-8 table, plain or gzipped: {error}.") from error
        rows: dict[tuple[str, str], list[str]] = {}
        for number, cells in enumerate(csv.reader(io.StringIO(table, newline=None), delimiter="\t"), 1):
            word, pos, *rest = [cell.strip() for cell in cells] + [""] * (len(COLUMNS) - len(cells))
            if not any([word, pos, *rest]) or (word, pos, *rest) == COLUMNS:
                continue
            if len(rest) != 3 or pos.upper() not in PARTS_OF_SPEECH or not (rest[0] or "0").isdecimal():
                raise InputError(
                    f"{self.source}, row {number}: expected the tab-separated columns {', '.join(COLUMNS)}, "
                    f"with pos one of {', '.join(PARTS_OF_SPEECH)} and a whole count; found {cells}."
                )
            rows[word, pos.upper()] = rest
        return rows
