"""The texts that the ready models learn from, each with a share for negative, neutral and positive."""

import csv
import gzip
import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Target = tuple[float, float, float]
WRITTEN = Path(__file__).parent / "written"
CLASSES: dict[str, Target] = {"negative": (1, 0, 0), "neutral": (0, 1, 0), "positive": (0, 0, 1)}
# Next to the middle of a five-point scale, readers often disagree about the side.
STARS: list[Target] = [(1, 0, 0), (0.85, 0.15, 0), (0.18, 0.66, 0.16), (0, 0.12, 0.88), (0, 0, 1)]
_SIGNS = {"-": "negative", "0": "neutral", "+": "positive"}
_HELD_OUT = 16  # one text in so many, of a source that has no dev split
_LINK = re.compile(r"\s*https?://\S+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_GARMENT = re.compile(r"\b(dress|top|blouse|sweater|shirt|skirt|jacket|tee|cardigan|tank)\b", re.IGNORECASE)
_THINGS = "item product one thing bag case cover kit set lamp chair unit model toy tool mat pack"


@dataclass(frozen=True)
class Row:
    text: str
    target: Target

    @property
    def label(self) -> int:
        return self.target.index(max(self.target))


class Sources:
    """Each method gives one source's training rows, or with `dev` the rows that are held out from them."""

    def __init__(self, data: Path) -> None:
        self._data = data

    def sst(self, dev: bool = False) -> list[Row]:
        if dev:
            lines = (self._data / "sst5" / "dev.txt").read_text("utf-8").splitlines()
            return [Row(line[2:], STARS[int(line[0])]) for line in lines]
        return [Row(row["text"], STARS[int(row["fine"])]) for row in self._phrases(sentences=True)]

    def phrases(self) -> list[Row]:
        """Half of all phrases are neutral fragments, which teach little."""
        rows = [Row(row["text"], STARS[int(row["fine"])]) for row in self._phrases(sentences=False)]
        return [row for number, row in enumerate(rows) if row.label != 1 or number % 4 == 0]

    def tweets(self, dev: bool = False) -> list[Row]:
        rows = self._labelled(f"tweeteval/{'dev' if dev else 'train'}.csv.gz")
        return rows if dev else _with_names_swapped(rows)

    def multilingual_tweets(self, dev: bool = False) -> list[Row]:
        return self._labelled(f"tweets_multilingual/{'dev' if dev else 'train'}.csv.gz")

    def comments(self) -> list[Row]:
        return self._labelled("goemotions/train.csv.gz")

    def finance(self) -> list[Row]:
        return self._labelled("finance_tweets/train.csv.gz")

    def vader(self) -> list[Row]:
        return self._labelled("vader_tweets/all.csv.gz") + self._labelled("vader_nyt/all.csv.gz")

    def hard_sentences(self, dev: bool = False) -> list[Row]:
        return _part(self._labelled("dynasent/dev.csv.gz"), dev)

    def restaurants(self, dev: bool = False) -> list[Row]:
        rows = self._table(f"cebab/{'dev' if dev else 'train'}.csv")
        return [Row(row["text"], STARS[int(row["label"]) - 1]) for row in rows]

    def clothing(self, dev: bool = False) -> list[Row]:
        """Most positive ones are left out. In half of the rest, another thing stands for the garment."""
        rows, draw = [], random.Random(0)
        for row in self._table("clothing/all.csv.gz"):
            stars, text = int(float(row["stars"])), row["text"]
            if stars < 4 or draw.random() < 0.25:
                rows.append(Row(text, STARS[stars - 1]))
        rows = _part(rows, dev)
        swapped = (Row(_GARMENT.sub(draw.choice(_THINGS.split()), row.text), row.target) for row in rows)
        return rows if dev else [draw.choice(pair) for pair in zip(rows, swapped, strict=True)]

    def titles(self) -> list[Row]:
        """Of clothing reviews. A title may tell only half of a middling review, so those are left out."""
        rows = self._table("clothing/all.csv.gz")
        found = {row["title"]: int(float(row["stars"])) for row in rows if not _held_out(row["text"])}
        return [
            Row(title, STARS[stars - 1]) for title, stars in found.items() if title and stars in (1, 2, 5)
        ]

    def films(self, dev: bool = False) -> list[Row]:
        """Long reviews, and the opposites that people made of them."""
        split = "dev" if dev else "train"
        return self._labelled(f"imdb_cad/{split}_original.csv") + self._labelled(
            f"imdb_cad/{split}_revised.csv"
        )

    def written(self, *names: str, dev: bool = False) -> list[Row]:
        """Our own texts, which a language model wrote and labelled."""
        lines = (line for name in names for line in (WRITTEN / f"{name}.tsv").read_text("utf-8").splitlines())
        return _part([Row(line[2:], CLASSES[_SIGNS[line[0]]]) for line in lines], dev)

    def _phrases(self, sentences: bool) -> Iterator[dict[str, str]]:
        rows = self._table("sst_phrases/train.csv.gz")
        kept = (row for row in rows if sentences or row["in_dev_or_test_tree"] == "0")
        return (row for row in kept if (row["is_sentence"] == "1") == sentences)

    def _labelled(self, name: str) -> list[Row]:
        return [Row(_LINK.sub("", row["text"]), CLASSES[row["label"]]) for row in self._table(name)]

    def _table(self, name: str) -> Iterator[dict[str, str]]:
        path = self._data / name
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def _held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % _HELD_OUT == 0


def _part(rows: list[Row], dev: bool) -> list[Row]:
    return [row for row in rows if _held_out(row.text) == dev]


def _with_names_swapped(rows: list[Row]) -> list[Row]:
    """Tweets were gathered by their subject, so a name often gives the label away."""
    common = {word for row in rows for word in row.text.split() if word.islower()}
    names = sorted({name for row in rows for name in _NAME.findall(row.text) if name.lower() not in common})
    draw = random.Random(0)

    def swap(match: re.Match[str]) -> str:
        return match[0] if match[0].lower() in common else draw.choice(names)

    return [Row(_NAME.sub(swap, row.text), row.target) for row in rows]
