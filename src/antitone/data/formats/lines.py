"""Reads files with one text a line: plain, `LABEL text`, or fastText's `__label__x text`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from antitone.data.labels import meaning, quoted
from antitone.data.limits import MAX_CLASSES
from antitone.data.source import Source
from antitone.data.table import Record, Table

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+)\s?")
# What follows a number that is part of its sentence.
_UNIT = re.compile(
    r"\s*(?:[/%]|(?:out of|(?:star|min|minute|hour|day|night|week|month|year|time|thumb|dollar)s?)\b)", re.I
)


def plain_lines(lines: Iterable[str], column: str = "text") -> Table:
    return Table([column], ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, 1)))


def read_lines(source: Source, needs_labels: bool) -> Table:
    if "line" in source.options.text_columns:
        return plain_lines(source.lines(), "line")
    head = list(islice((line for line in source.lines() if line.strip()), 1000))
    if 2 * sum(bool(_FASTTEXT.search(line)) for line in head) > len(head):
        return Table(["label", "text"], _fasttext(source, needs_labels))
    pairs, always = [_split(line) for line in head], needs_labels or "text" in source.options.text_columns
    if needs_labels:
        firsts = [meaning(label) for label, _ in pairs]
        if len(set(firsts)) > MAX_CLASSES and 2 * sum(first.rank is None for first in firsts) > len(pairs):
            cause = f"the lines have no labels; the first is {quoted(head[:1])}"
            raise source.fault(f"{cause}. Start each line with its label and a space, or use a table.")
    elif always or _are_labelled(pairs):
        source.tell("each line starts with a label; --text-column line keeps lines whole")
    else:
        return plain_lines(source.lines())
    lines = ((line.rstrip("\r\n"), _split(line)) for line in source.lines())
    rows = (pair if always or _is_label(pair[0]) else ("", line) for line, pair in lines)
    return Table(["label", "text"], enumerate(rows, 1))


def _split(line: str) -> tuple[str, str]:
    label, *text = re.split(r"\s", line.rstrip("\r\n").lstrip(), maxsplit=1)
    return label, "".join(text)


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


def _fasttext(source: Source, needs_labels: bool) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        if len(labels := _FASTTEXT.findall(line)) > 1 and needs_labels:
            source.bad_row(number, f"the line has the labels {quoted(labels)}", "Keep one")
        else:
            yield number, [" ".join(labels), _FASTTEXT.sub("", line.rstrip("\r\n"))]
