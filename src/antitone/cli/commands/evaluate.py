"""`antitone evaluate`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, printable, table

if TYPE_CHECKING:
    from antitone.model.metrics import Scores


@click.command()
@options.inputs
@options.labelled_data
@options.as_json
def evaluate(inputs: options.Inputs, data: Sequence[Path], as_json: bool) -> None:
    """Score a model on labelled texts."""
    from antitone.model.metrics import evaluate as score

    scores = score(*inputs.matched(data))
    click.echo(json_line(scores) if as_json else describe(scores))


def describe(scores: Scores) -> str:
    low, high = scores.accuracy_interval
    names = [printable(name) for name in scores.labels]
    per_class = [
        [name, f"{each.precision:.3f}", f"{each.recall:.3f}", f"{each.f1:.3f}", f"{each.support:,}"]
        for name, each in zip(names, scores.per_class.values(), strict=True)
    ]
    confusion = [
        [name, *(f"{count:,}" for count in row)] for name, row in zip(names, scores.confusion, strict=True)
    ]
    return "\n".join(
        [
            f"Texts              {scores.n:,}",
            *(f"Not read           {count:,} ({why})" for why, count in scores.unread.items()),
            *(
                [f"Not English        {scores.foreign:,}, which the model only half reads"]
                * bool(scores.foreign)
            ),
            f"Accuracy           {scores.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})",
            f"Macro F1           {scores.macro_f1:.3f}",
            f"AUC                {'needs two classes' if scores.auc is None else f'{scores.auc:.3f}'}",
            f"Calibration error  {scores.calibration_error:.3f}",
            *(
                [f"Pair consistency   {scores.pair_consistency:.1%} of {scores.pairs:,} pairs"]
                if scores.pairs
                else []
            ),
            "",
            *table([["label", "precision", "recall", "F1", "texts"], *per_class]),
            "",
            *table([["true \\ predicted", *names], *confusion]),
        ]
    )
