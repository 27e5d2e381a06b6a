"""Puts labels on a scale: their own, two or three classes by side, or a model's."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from antitone.data.labels import SIDE_NAMES, LabelError, LabelScale, quoted, rating_ends, sides_of
from antitone.data.source import Reading
from antitone.errors import InputError


class TooFine(LabelError):
    """The model has several classes on the side of a label. Grouped into `classes`, it would match."""

    classes = 3


def place_labels(
    values: Sequence[str],
    scale: LabelScale | None,
    options: Reading,
    note: Callable[[str], None],
    column: str = "",
) -> tuple[LabelScale, dict[str, int]]:
    """The scale, and each label's class on it. A middle label that has no class is left out."""
    if options.classes not in (None, 2, 3):
        raise InputError(f"Labels cannot be grouped into {options.classes} classes. Choose 2 or 3.")
    names = [name for name, _ in Counter(values).most_common()]
    ends = rating_ends(names, scale.ratings or rating_ends(scale.names) if scale else None, column)
    if scale is None and not options.classes:
        scale = replace(LabelScale.infer(values, options.labels), ratings=ends)
    sides = sides_of(names, ends)
    for known in (
        options.labels and not (scale and scale.by_order) and LabelScale(tuple(options.labels)),
        scale and not scale.by_order and scale,
    ):
        if known and all(name in known for name in names):
            sides = {name: int(known.sides[known.index(name)]) for name in names}
    if scale is None:
        if lacking := [name for name in names if name not in sides]:
            remedy = "Order the labels, most negative first, with --labels a,b,c."
            raise LabelError(f"cannot tell the side of the label {quoted(lacking[:1])}. {remedy}", lacking[0])
        if not {-1, 1} <= (present := set(sides.values())):
            raise InputError("Grouping needs both negative and positive labels. Use them ungrouped.")
        grouped = [
            name for side, name in SIDE_NAMES.items() if side or (0 in present and options.classes == 3)
        ]
        scale = LabelScale(tuple(grouped), ratings=ends)
    kept = [name for name in names if sides.get(name) != 0 or (0 in scale.sides and options.classes != 2)]
    if not kept:
        raise InputError("Every label is in the middle, which two classes leave out. Add other rows.")
    in_order = _in_order(names, sides, scale)
    places = {name: in_order[name] if in_order else _place(name, sides, scale) for name in kept}
    if any(name not in scale or scale.index(name) != place for name, place in places.items()):
        classes = (
            (name, sorted(n for n in places if places[n] == at)) for at, name in enumerate(scale.names)
        )
        note("reading the labels " + "; ".join(f"{quoted(own)} as {name!r}" for name, own in classes if own))
    if left := sum(value not in places for value in values):
        middle = quoted(sorted(set(names) - places.keys()))
        note(f"left out {left:,} of {len(values):,} rows, which are neutral ({middle})")
    return scale, places


def _in_order(names: list[str], sides: dict[str, int], scale: LabelScale) -> dict[str, int]:
    """Two scales of one shape, such as 0 to 4 and 1 to 5, match class by class."""
    with suppress(InputError):
        own = LabelScale.infer(names)
        if [sides.get(name) for name in own.names] == scale.sides.tolist() and not all(
            n in scale for n in names
        ):
            return {name: own.index(name) for name in names}
    return {}


def _place(name: str, sides: dict[str, int], scale: LabelScale) -> int:
    same = [place for place, side in enumerate(scale.sides.tolist()) if side == sides.get(name)]
    if not same or (name in scale and scale.index(name) in same):
        return scale.index(name)
    if len(same) > 1:
        rivals = quoted(scale.names[place] for place in same)
        error = TooFine(f"the label {quoted([name])} could be any of {rivals}. Give --classes 2 or 3.", name)
        error.classes = 3 if 0 in sides.values() else 2
        raise error
    return same[0]
