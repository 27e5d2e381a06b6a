"""Reads files with one text a line: plain, `LABEL text`, or fastText's `__label__x text`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from antitone.data.decoding import TextFile
from antitone.data.labels import meaning, quoted
from antitone.data.limits import MAX_CLASSES
from antitone.data.table import Record, Request, Table
from antitone.errors import InputError

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?")
_LABELLED = re.compile(r"\s*(\S*)\s?(.*)", re.DOTALL)
# What follows a number that is part of its sentence.
_UNIT = re.compile(
    r"\s*(?:[/%]|(?:out of|(?:star|min|minute|hour|day|night|week|month|year|time|thumb|dollar)s?)\b)", re.I
)


def plain_lines(lines: Iterable[str], column: str = "text") -> Table:
    return Table([column], ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1)))


def read_lines(file: TextFile, request: Request) -> Table:
    if request.text_column == "line":
        return plain_lines(file, "line")
    head = list(islice((line for line in file if line.strip()), 1000))
    if 2 * sum(bool(_FASTTEXT.search(line)) for line in head) > len(head):
        return Table(["label", "text"], _fasttext(file, request))
    pairs = [_split(line) for line in head]
    if request.needs_labels:
        firsts = {meaning(label) for label, _ in pairs}
        unknown = sum(meaning(label).rank is None for label, _ in pairs)
        if len(firsts) > MAX_CLASSES and 2 * unknown > len(pairs):
            raise InputError(
                f"{file.path}: the lines have no labels; the first is {quoted(head[:1])}. "
                "Start each line with its label and a space, or use a table with text and label columns."
            )
    elif request.text_column == "text" or _are_labelled(pairs):
        request.note(f"{file.path}: each line starts with a label; --text-column line keeps lines whole")
    else:
        return plain_lines(file)
    return Table(["label", "text"], _labelled(file, request))


def _split(line: str) -> tuple[str, str]:
    match = _LABELLED.fullmatch(line.rstrip("\r\n"))
    assert match
    return match[1], match[2]


def _is_label(word: str) -> bool:
    """Narrower than a label in a column: `2019`, `1.` and `Great` start ordinary sentences."""
    if re.fullmatch(r"[+-]?(?:\d|10)(?:[.,][05])?", word):
        return True
    return meaning(word).key in ("negative", "neutral", "positive")


def _are_labelled(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether first words are labels, and not the start of `5 stars` or the numbers of a list."""
    labels = [meaning(label).key for label, _ in pairs if _is_label(label)]
    counts_things = 2 * sum(bool(_UNIT.match(text)) for _, text in pairs) >= len(pairs)
    if len(labels) < max(2, 0.9 * len(pairs)) or counts_things:
        return False
    classes = set(labels)
    return len(labels) >= max(4, 2 * len(classes)) or bool(classes & {0, "negative", "positive"})


def _labelled(file: TextFile, request: Request) -> Iterator[Record]:
    for number, line in enumerate(file, 1):
        label, text = _split(line)
        is_labelled = request.needs_labels or request.text_column == "text" or _is_label(label)
        yield number, [label, text] if is_labelled else ["", line.rstrip("\r\n")]


def _fasttext(file: TextFile, request: Request) -> Iterator[Record]:
    for number, line in enumerate(file, 1):
        labels = _FASTTEXT.findall(line)
        if len(labels) > 1 and request.needs_labels:
            raise InputError(
                f"{file.path}, row {number}: the line has the labels {quoted(labels)}. Keep one."
            )
        yield number, [" ".join(labels), _FASTTEXT.sub("", line.rstrip("\r\n"))]
