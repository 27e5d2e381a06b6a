"""Draw the training curves that are saved with a model."""

from pathlib import Path
from typing import Any

_PANELS = {
    "Loss": ("loss", "dev_loss"),
    "Dev accuracy": ("dev_accuracy",),
    "Reward": ("reward", "alpha"),
    "Flip rate on dev": ("flip_rate",),
}
# The warm-up is left out: its loss sums over the vocabulary, on another scale.
_PHASES = {"classifier": "tab:blue", "reinforcement": "tab:orange"}


def draw_curves(curves: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    panels = {title: names for title, names in _PANELS.items() if any(names[0] in row for row in curves)}
    figure = Figure(figsize=(3.6 * len(panels), 3.2), layout="constrained")
    for axes, (title, names) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for phase, colour in _PHASES.items():
            for name, style in zip(names, ("o-", "s--"), strict=False):
                points = [
                    (row["epoch"], row[name]) for row in curves if row["phase"] == phase and name in row
                ]
                if points:
                    label = f"{phase}: {name.replace('_', ' ')}"
                    axes.plot(*zip(*points, strict=True), style, color=colour, markersize=3, label=label)
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend(fontsize=7)
    figure.savefig(path)
