"""A table of antonyms, synonyms and hypernyms: WordNet's by default, or the user's own."""

import gzip
import re
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from antitone.data.formats import open_table
from antitone.data.labels import quoted
from antitone.data.source import Reading, Source
from antitone.data.table import as_text
from antitone.errors import InputError

COLUMNS = ("word", "pos", "count", "antonyms", "synonyms", "hypernyms")
PARTS_OF_SPEECH = ("ADJ", "ADV", "VERB", "NOUN")


class Entry(NamedTuple):
    count_in_corpus: int  # how often the lemma takes this part of speech
    antonyms: list[str]
    synonyms: list[str]
    hypernyms: list[str]


class Lexicon:
    """Relations by lemma and part of speech, from a gzipped table that is parsed on first use."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    @classmethod
    def open(cls, path: str | None = None) -> "Lexicon":
        """WordNet's table, or the user's from a file of any format that antitone reads."""
        if path is None:
            return cls((files("antitone.text") / "wordnet.tsv.gz").read_bytes())
        table = "".join("\t".join(row) + "\n" for row in [COLUMNS, *_checked_rows(Path(path))])
        return cls(gzip.compress(table.encode(errors="replace"), mtime=0))

    def entry(self, lemma: str, pos: str) -> Entry | None:
        row = self._rows.get((lemma, pos))
        if row is None:
            return None
        return Entry(int(row[0] or 0), *(cell.split() for cell in row[1:]))

    def hyponyms(self, lemma: str, pos: str) -> list[str]:
        return self._narrower.get((lemma, pos), [])

    @property
    def words(self) -> frozenset[str]:
        """Every lemma that has a row, or that a row names."""
        return _words(self.packed)

    @cached_property
    def _narrower(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        for (lemma, pos), row in self._rows.items():
            for broader in row[-1].split():
                found.setdefault((broader, pos), []).append(lemma)
        return found

    @cached_property
    def _rows(self) -> dict[tuple[str, str], list[str]]:
        return _parse(self.packed)


@lru_cache(maxsize=2)  # every model of a grid search shares one table
def _parse(packed: bytes) -> dict[tuple[str, str], list[str]]:
    rows = (line.split("\t") for line in gzip.decompress(packed).decode().splitlines()[1:])
    return {(word, pos): rest for word, pos, *rest in rows}


@lru_cache(maxsize=2)
def _words(packed: bytes) -> frozenset[str]:
    return frozenset(
        word for (key, _), row in _parse(packed).items() for word in " ".join([key, *row[1:]]).split()
    )


def _checked_rows(path: Path) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    with open_table(Source(path, Reading(["word"], "pos"), lambda _: None)) as table:
        names = [name.strip().lower() for name in table.columns]
        if not ({"word", "pos"} <= set(names) and {"antonyms", "synonyms"} & set(names)):
            raise InputError(
                f"The lexicon {path} needs a header with word, pos, and antonyms or synonyms. "
                f"It has {quoted(names)}."
            )
        for number, cells in table.records:
            given = dict(zip(names, map(as_text, cells), strict=True))
            word, pos, count, *relations = (
                " ".join(re.split(r"[\s,;]+", given.get(name, "").lower())).strip() for name in COLUMNS
            )
            if word and pos.upper() in PARTS_OF_SPEECH and re.fullmatch(r"[0-9]{0,15}(\.0)?", count):
                rows.append((word, pos.upper(), count.removesuffix(".0"), *relations))
            elif any(value.strip() for value in given.values()):
                raise InputError(
                    f"{path}, row {number}: expected a word, a pos of {', '.join(PARTS_OF_SPEECH)} and a "
                    f"whole count or none; found {quoted([word, pos, count])}."
                )
    if not rows:
        raise InputError(f"The lexicon {path} has no rows under its header.")
    return rows
