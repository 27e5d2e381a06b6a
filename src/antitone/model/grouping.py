"""Let a model answer in two or three classes, whatever its own scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar

import numpy as np

from antitone.data.examples import Examples
from antitone.data.labels import SIDE_NAMES, LabelScale, quoted, rating_ends
from antitone.data.matching import TooFine
from antitone.errors import InputError
from antitone.model.model import Model
from antitone.networks.predictor import Calibration, Decisions, Predictor


@dataclass
class GroupedPredictor(Predictor):
    """Adds up the probabilities of each group's classes. A class in no group is left out."""

    kind: ClassVar[str] = "grouped"
    whole: Predictor
    groups: list[list[int]]

    @property
    def has_sides(self) -> bool:  # type: ignore[override]
        return self.whole.has_sides

    def decide(self, texts: Sequence[str]) -> Decisions:
        decisions = self.whole.decide(texts)
        sums = [np.logaddexp.reduce(decisions.log_probs[:, group], axis=1) for group in self.groups]
        return replace(decisions, log_probs=Calibration().log_probs(np.column_stack(sums)))

    def without_selection(self) -> Predictor:
        return replace(self, whole=self.whole.without_selection())


def with_classes(model: Model, classes: int | None) -> Model:
    """Two classes are negative and positive. Three add neutral, if the model has such a class."""
    if classes is None:
        return model
    if classes not in (2, 3):
        raise InputError(f"The number of classes must be 2 or 3, not {classes!r}.")
    sides, names = model.scale.sides, model.scale.names
    groups = {side: np.flatnonzero(sides == side).tolist() for side in SIDE_NAMES if side or classes == 3}
    groups = {side: group for side, group in groups.items() if group}
    if len(groups) == len(names):
        return model
    if len(groups) < 2:
        raise InputError(f"The model's labels, {', '.join(names)}, do not fall into {classes} sides.")
    alone = all(len(group) == 1 for group in groups.values())  # then each keeps its own name
    kept = [names[group[0]] if alone else SIDE_NAMES[side] for side, group in groups.items()]
    scale = replace(model.scale, names=tuple(kept), ratings=model.scale.ratings or rating_ends(names))
    if scale.sides.tolist() != list(groups):  # the numbers were codes, and no ratings
        scale = replace(scale, ratings=None)
    shares = [sum(model.prior[group].tolist()) for group in groups.values()]
    return replace(
        model,
        predictor=GroupedPredictor(model.predictor, list(groups.values())),
        scale=scale,
        label_values=[model.label_values[each[0]] for each in groups.values()]
        if alone and model.label_values
        else None,
        class_sizes=shares,
        other_languages=(other := model.other_languages)
        and cache(lambda: (each := other()) and with_classes(each, classes)),
    )


def matched(
    model: Model,
    read: Callable[[LabelScale], Examples],
    classes: int | None,
    note: Callable[[str], None],
    keep_middle: bool = False,
) -> tuple[Model, Examples]:
    """The model, and the examples that `read` puts on a scale, with the classes that both can tell apart."""
    try:
        examples = read(model.scale)
    except TooFine as error:
        grouped = with_classes(model, classes or error.classes)
        note(f"Grouped the model's labels as {quoted(grouped.scale.names)}, since the data's are coarser.")
        return grouped, read(grouped.scale)
    sides, present = model.scale.sides, set(examples.labels.tolist())
    if not (classes or keep_middle) and sides.tolist() == [-1, 0, 1] and present == {0, 2}:
        classes, middle = 2, quoted(model.scale.names[1:2])
        note(
            f"No text is labelled {middle}, so the model chooses between its other two labels. "
            "To keep all three, give --classes 3 (in Python, classes=3)."
        )
    if (grouped := with_classes(model, classes)) is model:
        return model, examples
    labels = np.searchsorted(grouped.scale.sides, sides[examples.labels])
    return grouped, replace(examples, labels=labels, scale=grouped.scale)
