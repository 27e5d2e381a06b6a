"""The sentences that the editor learns from, each with its rewrite."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from antitone.rewriting.editor.spelling import Spelling
from antitone.rewriting.moves import find_sites
from antitone.text.sentences import sentences
from antitone.text.words import split_words

WRITTEN = Path(__file__).parent / "written"
SIDES = {"negative": -1, "neutral": 0, "positive": 1}
_CHOICE = re.compile(r"\[([^|\]]*)\|([^\]]*)\]")
_HEDGE = re.compile(r"\b(but|though|although|however|if|would have|could have)\b", re.IGNORECASE)
_WORDS = range(3, 24)  # in a sentence of a public set
_LEAST_KEPT = 0.62  # the likeness of a sentence and a person's rewrite of it


@dataclass(frozen=True)
class Pair:
    parts: tuple[tuple[str, str], ...]  # each stretch of the sentence, before and after
    side: int  # of the rewrite, or 0 for a sentence with no opinion

    @property
    def old(self) -> str:
        return "".join(old for old, _ in self.parts)

    @property
    def new(self) -> str:
        return "".join(new for _, new in self.parts)

    def reversed(self) -> "Pair":
        return Pair(tuple((new, old) for old, new in self.parts), -self.side)


def written(folder: Path) -> tuple[list[Pair], list[Pair]]:
    """Our own pairs, and the reverses of those that read as well both ways. See `written/README.md`."""
    pairs, reverses = [], []
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("# "):
                side = -SIDES[line[2:]]
                continue
            pieces = _CHOICE.split(line.removeprefix(">"))
            kept, choices = pieces[::3], list(zip(pieces[1::3], pieces[2::3], strict=True))
            parts = [part for at, text in enumerate(kept) for part in [(text, text), *choices[at : at + 1]]]
            pairs.append(Pair(tuple(parts), side))
            if re.search(r"[\[|\]]", pairs[-1].old + pairs[-1].new) or bool(side) != bool(choices):
                raise ValueError(f"{path.name} has a malformed line: {line}")
            if side and not line.startswith(">"):
                reverses.append(pairs[-1].reversed())
    return pairs, reverses


def films(data: Path) -> Iterator[Pair]:
    for split in ("train", "dev"):
        revised = {row["pair"]: row for row in _table(data / "imdb_cad" / f"{split}_revised.csv")}
        for row in _table(data / "imdb_cad" / f"{split}_original.csv"):
            yield from _aligned(row["text"], revised[row["pair"]]["text"], -SIDES[row["label"]])


def restaurants(data: Path) -> Iterator[Pair]:
    """Where a person turned one aspect of a review from praise to blame, or back."""
    versions = defaultdict(list)
    for row in _table(data / "cebab_aspects" / "train.csv.gz"):
        versions[row["pair"]].append(row)
    for rows in versions.values():
        for first in (row for row in rows if row["version"] == "original"):
            for row in rows:
                aspect = row["edit_aspect"]
                if {first.get(aspect), row.get(aspect)} == {"negative", "positive"}:
                    yield from (
                        pair for pair in _aligned(first["text"], row["text"], SIDES[row[aspect]]) if pair.side
                    )


def unpaired(data: Path) -> Iterator[tuple[str, int]]:
    """Sentences with an opinion, and the side to turn each to."""
    for row in _table(data / "dynasent" / "dev.csv.gz"):
        if SIDES[row["label"]] and len(row["text"].split()) in _WORDS:
            yield row["text"], -SIDES[row["label"]]
    for row in _table(data / "clothing" / "all.csv.gz"):
        side = {1: 1, 2: 1, 5: -1}.get(int(float(row["stars"])))
        if side == 1 or (side and len(row["text"]) % 5 == 0):  # most are positive
            last = _sentences(row["text"])[-1:]
            yield from ((text, side) for text in last if len(text.split()) in _WORDS and _says(text, -side))


def _aligned(old: str, new: str, side: int) -> Iterator[Pair]:
    """People often reversed only a part of a sentence. Those pairs are left out, as far as rules can tell."""
    olds, news = _sentences(old), _sentences(new)
    for before, after in zip(olds, news, strict=True) if len(olds) == len(news) else ():
        ours, theirs = before.split(), after.split()
        if len(ours) not in _WORDS or not before[0].isalpha():
            continue
        if before == after:
            if not find_sites(before, split_words(before)):
                yield Pair(((before, after),), 0)
        elif SequenceMatcher(None, ours, theirs).ratio() >= _LEAST_KEPT and not _says(after, -side):
            same_numbers = re.findall(r"\d+", before) == re.findall(r"\d+", after)
            if same_numbers and _says(before, -side) and _says(after, side) and not _HEDGE.search(after):
                yield Pair(((before, after),), side)


def _says(text: str, side: int) -> bool:
    return any(site.sure and site.side == side for site in find_sites(text, split_words(text)))


def _sentences(text: str) -> list[str]:
    return [plain for start, end in sentences(text) if (plain := Spelling(text[start:end]).plain)]


def _table(path: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)
