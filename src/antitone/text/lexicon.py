"""A table of antonyms and synonyms: WordNet's by default, or the user's own."""

import csv
import gzip
import io
from functools import cached_property, lru_cache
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
        return _parse(self.packed, self.source)


@lru_cache(maxsize=2)  # every model of a grid search shares one table
def _parse(packed: bytes, source: str) -> dict[tuple[str, str], list[str]]:
    try:
        table = gzip.decompress(packed).decode("utf-8-sig").lower()
        lines = list(csv.reader(io.StringIO(table, newline=None), delimiter="\t"))
    except (OSError, EOFError, UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{source} is not a UTF-8 table, plain or gzipped: {error}.") from error
    rows = {}
    for number, cells in enumerate(lines, 1):
        word, pos, *rest = [cell.strip() for cell in cells] + [""] * (len(COLUMNS) - len(cells))
        rest = rest if any(rest[3:]) else rest[:3]  # a spreadsheet may end each row with a separator
        if len(rest) == 3 and pos.upper() in PARTS_OF_SPEECH and (rest[0] or "0").isdecimal():
            rows[word, pos.upper()] = rest
        elif any([word, pos, *rest]) and (word, pos, *rest) != COLUMNS:
            raise InputError(
                f"{source}, row {number}: expected the tab-separated columns {', '.join(COLUMNS)}, "
                f"with pos one of {', '.join(PARTS_OF_SPEECH)} and a whole count; found {cells!r:.120}."
            )
    return rows
