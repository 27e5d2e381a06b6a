"""Draw the training curves that are saved with a model."""

from pathlib import Path
from typing import Any

_PANELS = {
    "Loss": ("loss", "dev_loss"),
    "Dev accuracy": ("dev_accuracy",),
    "Reward": ("reward", "alpha"),
    "Flip rate on dev": ("flip_rate",),
    "Entropy of a choice": ("entropy",),
    "KL of an update": ("kl",),
    "Share of words kept": ("kept_share", "dev_kept_share"),
}
# The warm-ups are left out: their losses are on other scales.
_PHASES = {
    "classifier": "tab:blue",
    "reinforcement": "tab:orange",
    "student": "tab:blue",
    "pairs": "tab:orange",
    "adversarial": "tab:orange",
    "dual": "tab:orange",
    "policy": "tab:orange",
    "joint": "tab:green",
    "words": "tab:purple",
}
_COLUMNS = 4


def draw_curves(curves: list[dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    curves = [row for row in curves if row["phase"] in _PHASES]
    panels = {
        title: names for title, names in _PANELS.items() if any(set(names) & set(row) for row in curves)
    }
    rows = max(1, -(-len(panels) // _COLUMNS))
    columns = max(1, -(-len(panels) // rows))
    figure = Figure(figsize=(3.6 * columns, 3.2 * rows), layout="constrained")
    for number, (title, names) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        for phase, colour in _PHASES.items():
            for name, style in zip(names, ("o-", "s--"), strict=False):
                points = [
                    (row["epoch"], row[name]) for row in curves if row["phase"] == phase and name in row
                ]
                if points:
                    label = f"{phase}: {name.replace('_', ' ')}"
                    axes.plot(*zip(*points, strict=True), style, color=colour, markersize=3, label=label)
        axes.set(title=title, xlabel="epoch")
        if "kept_share" in names:
            axes.set_ylim(0, 1.02)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend(fontsize=7)
    figure.savefig(path)
