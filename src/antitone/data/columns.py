"""Which column holds the text, and which the label. A name suggests a column, and its content decides."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from antitone.data.labels import is_label, is_missing, meaning, quoted
from antitone.data.limits import MAX_DEPTH
from antitone.data.source import Source
from antitone.data.table import Cells, Record, Table, as_text

_NAMES = {
    "text": "text|review|sentence|comment|content|body|tweet|message|feedback|phrase|document|opinion",
    "label": "label|sentiment|polarity|rating|star|score|class|target|overall|liked|recommended|voted ?up",
}
# Words of a column that is about the review: its title, the shop's reply, other readers' votes, a guess.
_ASIDE = re.compile(r"\b(?:title|summary|reply|response|translated|votes?|helpful\w*|predict\w+)\b")
_RATING = re.compile(r"\b(?:ratings?|stars?|score|overall)\b")
_Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Field:
    """A column, or a value nested in one."""

    name: str
    keys: _Keys  # the column's position, and then the way in
    values: list[str]  # in the first rows, less the missing ones

    def cell(self, cells: Cells) -> Any:
        found: Any = cells
        try:
            for key in self.keys:
                found = None if isinstance(found, str) else found[key]
        except (LookupError, TypeError):
            return None
        return found

    @property
    def is_aside(self) -> bool:
        return bool(_ASIDE.search(" ".join(words(self.name))))


def find_fields(table: Table, head: Sequence[Record]) -> list[Field]:
    values: dict[_Keys, list[str]] = defaultdict(list)
    for _, cells in head:
        for keys, value in (leaf for n, cell in enumerate(cells) for leaf in _leaves(cell, (n,))):
            values[keys] += [] if is_missing(text := as_label(value)) else [text]
    nested = {keys[:n] for keys in values for n in range(len(keys))}
    return [
        Field(".".join([table.columns[int(keys[0])], *(str(k) for k in keys[1:] if k != 0)]), keys, found)
        for keys, found in sorted(values.items(), key=lambda item: item[0][0])
        if found or keys not in nested
    ]


def _leaves(value: Any, keys: _Keys) -> Iterator[tuple[_Keys, Any]]:
    is_records = isinstance(value, list) and value and isinstance(value[0], dict)
    if len(keys) < MAX_DEPTH and value and (is_records or isinstance(value, dict)):
        for key, inner in enumerate(value[:MAX_DEPTH]) if is_records else value.items():
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, value


def as_label(cell: Any) -> str:
    """Annotation tools keep a label in a list, which is empty until there is one."""
    return as_text(next(iter(cell), None) if isinstance(cell, list) and len(cell) < 2 else cell).strip()


def words(name: str) -> list[str]:
    """`reviewText`, `Review text` and `review_text (raw)` all give `review`, `text`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|\([^()]*\)", " ", unicodedata.normalize("NFKC", name[:200]))
    return re.findall(r"[^\W_]+", name.casefold())


def name_match(name: str, role: str) -> int:
    """How surely a name means `text` or `label`: 3 for that word, 2 for `review`, 1 for `user review`."""
    plain, usual = " ".join(words(name)), f"(?:{_NAMES[role]})s?"
    if re.fullmatch(f"{usual}(?: ?{usual})?", plain):
        return 3 if plain == role else 2
    return int(bool(re.fullmatch(rf"(\w+ ){{1,2}}{usual}", plain)))


def is_named(name: str, wanted: str) -> bool:
    """The first item of a list needs no number: `a.0.b` is `a.b`."""
    return name.strip().casefold() in (plain := wanted.strip().casefold(), re.sub(r"\.0\b", "", plain))


def _rank(field: Field, role: str) -> float:
    parts = field.name.split(".") if len(field.keys) > 1 else [field.name]
    return min(max(name_match(part, role) for part in parts), 3 if len(parts) == 1 else 2)


def _length(value: str) -> float:
    """Words of prose. A name, a date, `2 days ago` and a label count as one word at most."""
    _, *rest = tokens = re.findall(r"[\u3040-\u9fff]{1,2}|\S+", value[:400])
    if is_label(value) or not any(map(str.isalpha, value)):
        return 0.5 * (meaning(value[:40]).is_number is False and is_label(value))
    return max(1, 1 + sum(not word.istitle() for word in rest) - 2 * sum(t[0].isdigit() for t in tokens))


def find_texts(source: Source, fields: list[Field]) -> list[Field]:
    if wanted := source.options.text_columns:
        return [_given(source, fields, "text", name) for name in wanted]
    length = {field.keys: fmean(map(_length, set(field.values) or ["0"])) for field in fields}
    named = [field for field in fields if _rank(field, "text")]
    varied = [field for field in fields if len(set(field.values)) > min(20, len(field.values) // 2)]
    found = (
        [field for field in named if _rank(field, "text") == 3 and length[field.keys]]
        or [field for field in named if length[field.keys] >= 2 and not field.is_aside]
        or [field for field in varied if length[field.keys] >= 3 and not (named and field.is_aside)]
        or [field for field in named if length[field.keys] or not field.values]
        or [field for field in fields if length[field.keys] >= (1.5 if len(fields) > 2 else 1)]
        or [field for field in fields if len(fields) == 1 or (len(fields) == 2 and length[field.keys])]
    )
    found = [field for field in found if not field.is_aside] or found
    # Sentences outweigh what is under half as long, such as their titles.
    least = min(4, max((length[field.keys] for field in found), default=0) / 2)
    found = [field for field in found if length[field.keys] >= least]
    best = max((_rank(field, "text") for field in found), default=0)
    return [_only(source, fields, "text", [field for field in found if _rank(field, "text") == best])]


def find_label(source: Source, fields: list[Field], texts: list[Field], has_header: bool) -> Field:
    if source.options.label_column is not None:
        if (field := _given(source, fields, "label", source.options.label_column)) in texts:
            raise source.fault(f"the column {quoted([field.name])} cannot be both the text and the label.")
        return field
    others = [field for field in fields if field not in texts and (field.values or _rank(field, "label"))]
    given = {meaning(name) for name in source.options.labels or ()}

    def score(field: Field) -> float:
        labels, rank = [meaning(value[:40]) for value in field.values], _rank(field, "label")
        known = [each for each in labels if each in given or (each.rank is not None and abs(each.rank) <= 10)]
        fits, repeats = 2 * len(known) > len(labels), len(set(labels)) < len(labels)
        if any(each.is_number and each not in given and abs(each.rank or 0) > 10 for each in labels):
            fits = len(known) > 0.95 * len(labels)  # a count has large numbers; ratings have a slip or two
        if fits and {"negative", "positive"} <= {str(each.key).split()[-1] for each in known}:
            rank = max(rank, 2 if rank else 1.5)
        elif not rank:  # under an unknown name, numbers or yes and no may as well be votes or `verified`
            return 0.1 * (len(others) == 1 and repeats if has_header else len(others) == 1 or fits * repeats)
        return rank if (fits or (rank == 3 and labels)) and not field.is_aside else rank / 4

    best = max(map(score, others), default=0)
    return _only(source, fields, "label", [field for field in others if score(field) == best > 0])


def find_ratings(fields: list[Field]) -> Field | None:
    """The first column that is named for ratings and holds small numbers, if there is one."""

    def rates(field: Field) -> bool:
        given = [meaning(value[:40]) for value in field.values]
        small = sum(each.is_number and 0 <= (each.rank or 0) <= 10 for each in given)
        return small > 0.9 * len(given) and any(each.is_number and (each.rank or 0) > 2 for each in given)

    named = [field for field in fields if _RATING.search(" ".join(words(field.name))) and not field.is_aside]
    return max(filter(rates, named), key=lambda field: _rank(field, "label"), default=None)


def find_named(source: Source, fields: list[Field], wanted: str, flag: str) -> Field:
    """The column that the user named with `flag`."""
    if len(found := _called(fields, wanted)) != 1:
        names = quoted((field.name for field in fields), 200)
        cause = f"found {len(found) or 'no'} column{'s' * bool(found)} {wanted!r} among {names}"
        raise source.fault(f"{cause}. Give {flag} a name, or a number from 1.")
    return found[0]


def _given(source: Source, fields: list[Field], role: str, wanted: str) -> Field:
    return _only(source, fields, role, _called(fields, wanted), f"column {wanted!r}")


def _called(fields: list[Field], wanted: str) -> list[Field]:
    found = [field for field in fields if field.name == wanted]
    found = found or [field for field in fields if is_named(field.name, wanted)]
    return found or [field for field in fields if str(int(field.keys[0]) + 1) == wanted]


def _only(source: Source, fields: list[Field], role: str, found: list[Field], sought: str = "") -> Field:
    if len(found) == 1:
        return found[0]
    names = quoted((field.name for field in found or fields), 200)
    cause = f"the {role} could be in any of" if found else f"found no {sought or role + ' column'} among"
    several = ", or repeat it to join several" if role == "text" else ""
    raise source.fault(f"{cause} {names}. Choose with --{role}-column, by name or by number from 1{several}.")
