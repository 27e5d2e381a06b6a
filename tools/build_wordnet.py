"""Build the bundled lexicon from WordNet 3.0's database files, as in Debian's `wordnet-base`.

    python tools/build_wordnet.py WORDNET_FOLDER src/antitone/text/wordnet.tsv.gz

The file formats are those of WordNet's wndb(5) and cntlist(5) manual pages.
"""

import argparse
import gzip
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from antitone.text.candidates import FUNCTION_WORDS
from antitone.text.lexicon import COLUMNS

FILES = {"ADJ": "adj", "ADV": "adv", "VERB": "verb", "NOUN": "noun"}
SENSE_KEY_POS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
# Rare senses give replacements that mean something else, so only a lemma's commonest ones count:
# the first for antonyms and hypernyms, and this many for synonyms.
SYNONYM_SENSES = 2


class Pointer(NamedTuple):
    symbol: str
    offset: str
    source: int  # a word number from 1, or 0 for the whole synset
    target: int


class Synset(NamedTuple):
    words: list[str]
    usual: list[str]  # the words whose commonest sense this is
    satellite: bool
    pointers: list[Pointer]


def records(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(path: Path, index: dict[str, list[str]]) -> dict[str, Synset]:
    synsets = {}
    for fields in records(path):
        end = 4 + 2 * int(fields[3], 16)
        links = [fields[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
        pointers = [
            Pointer(symbol, to, int(ends[:2], 16), int(ends[2:], 16)) for symbol, to, _, ends in links
        ]
        words = [word.split("(")[0] for word in fields[4:end:2]]
        usual = [word for word in words if index[word.lower()][0] == fields[0]]
        synsets[fields[0]] = Synset(words, usual, fields[2] == "s", pointers)
    return synsets


def linked(synset: Synset, symbol: str, synsets: dict[str, Synset]) -> list[Synset]:
    return [synsets[pointer.offset] for pointer in synset.pointers if pointer.symbol == symbol]


def antonyms(lemma: str, sense: Synset, synsets: dict[str, Synset]) -> list[str]:
    """Closest first: direct antonyms, those of the sense's head, then words similar to those."""
    direct = [
        synsets[pointer.offset].words[pointer.target - 1]
        for pointer in sense.pointers
        if pointer.symbol == "!" and sense.words[pointer.source - 1] == lemma
    ]
    own_heads = linked(sense, "&", synsets) if sense.satellite else [sense]
    opposite = [synset for head in own_heads for synset in linked(head, "!", synsets)]
    similar = [synset for head in opposite for synset in linked(head, "&", synsets)]
    heads = [synset.words[0] for synset in opposite]
    return direct + heads + [word for synset in opposite + similar for word in synset.usual]


def cell(lemma: str, words: list[str]) -> str:
    usable = (word for word in words if word.isalpha() and word.islower() and len(word) > 1)
    return " ".join(word for word in dict.fromkeys(usable) if word != lemma and word not in FUNCTION_WORDS)


def rows(folder: Path) -> Iterator[tuple[str, ...]]:
    counts: Counter[tuple[str, str]] = Counter()
    for sense_key, _, count in records(folder / "cntlist.rev"):
        lemma, rest = sense_key.split("%")
        counts[lemma, SENSE_KEY_POS[rest[0]]] += int(count)
    for pos, name in FILES.items():
        index = {lemma: rest[-int(senses) :] for lemma, _, senses, *rest in records(folder / f"index.{name}")}
        synsets = read_synsets(folder / f"data.{name}", index)
        for lemma, offsets in index.items():
            # A sense that capitalises the lemma is a name.
            senses = [synsets[at] for at in offsets if lemma in synsets[at].words]
            opposite = cell(lemma, antonyms(lemma, senses[0], synsets)) if senses else ""
            alike = cell(lemma, [word for sense in senses[:SYNONYM_SENSES] for word in sense.usual])
            if lemma.isalpha() and (opposite or alike or counts[lemma, pos]):
                parents = linked(senses[0], "@", synsets) if senses else []
                broader = cell(lemma, [word for parent in parents for word in parent.usual])
                yield lemma, pos, str(counts[lemma, pos]), opposite, alike, broader


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    table = "".join("\t".join(row) + "\n" for row in [COLUMNS, *sorted(rows(arguments.wordnet))])
    arguments.output.write_bytes(gzip.compress(table.encode(), mtime=0))
