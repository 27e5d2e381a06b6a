"""A comparison as a table, as Markdown and as a chart."""

import re
from collections.abc import Sequence
from pathlib import Path

from antitone.data.output import drafting, write_errors
from antitone.experiments.comparison import Comparison, Result

LEVEL = 0.05


def rows(comparison: Comparison) -> list[list[str]]:
    tuned = any(entry.tuned for entry in comparison.methods)
    header = [cell for name in comparison.tests for cell in (name, f"vs {comparison.baseline}", "p")]
    return [["method", *header, "training", *["tuned"] * tuned]] + [
        [
            entry.method,
            *(cell for result in entry.tests.values() for cell in _cells(result)),
            f"{entry.seconds:,.0f} s",
            *[", ".join(f"{name}={value}" for name, value in entry.tuned.items())] * tuned,
        ]
        for entry in comparison.methods
    ]


def _cells(result: Result) -> list[str]:
    accuracy = f"{100 * result.accuracy:.2f}" + (
        "" if result.spread is None else f" ± {100 * result.spread:.2f}"
    )
    if result.difference is None or result.p_value is None:
        return [accuracy, "", ""]
    return [
        accuracy,
        f"{100 * result.difference:+.2f}",
        "<0.001" if result.p_value < 0.001 else f"{result.p_value:.3f}",
    ]


def caption(comparison: Comparison) -> str:
    count = len(comparison.seeds)
    seeds = f"the mean of {count} seeds ± their standard deviation" if count > 1 else "of one seed"
    return (
        f"Test accuracy in percent, {seeds}, with {Path(comparison.encoder).name} on {comparison.train:,} "
        f"training texts. A p over {LEVEL} means that the difference may be luck."
    )


def escaped(text: str) -> str:
    """As Markdown, in which a file's name stays text."""
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def markdown_table(table: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(map(escaped, row)) + " |" for row in table]
    return "\n".join([lines[0], "|" + "---|" * len(table[0]), *lines[1:]])


def markdown(comparison: Comparison, chart: str) -> str:
    return (
        f"{markdown_table(rows(comparison))}\n\n{escaped(caption(comparison))}\n\n![Test accuracy]({chart})\n"
    )


def draw(comparison: Comparison, path: Path) -> None:
    from matplotlib.figure import Figure

    entries, count = comparison.methods, len(comparison.tests)
    figure = Figure(figsize=(1.6 + 4.4 * count, 1.3 + 0.38 * len(entries)), dpi=150, layout="constrained")
    panels = figure.subplots(1, count, sharey=True, squeeze=False)[0]
    for axes, (name, size) in zip(panels, comparison.tests.items(), strict=True):
        for place, entry in enumerate(entries):
            result = entry.tests[name]
            sure = result.p_value is not None and result.p_value < LEVEL
            colour = ("tab:blue" if (result.difference or 0) > 0 else "tab:red") if sure else "0.35"
            seeds, mean = [100 * each for each in result.by_seed], 100 * result.accuracy
            axes.plot(seeds, [place] * len(seeds), "|-", color=colour, alpha=0.5, linewidth=1)
            axes.plot(mean, place, "o", color=colour)
            axes.annotate(
                f"{mean:.1f}", (mean, place), (0, 5), textcoords="offset points", ha="center", size=8
            )
            if entry.method == comparison.baseline:
                axes.axvline(mean, color="0.8", linewidth=1, zorder=0)
        axes.set_title(f"{name} ({size:,} texts)", parse_math=False, size=10)
        axes.set(ylim=(len(entries) - 0.5, -0.8), xlabel="test accuracy (%)")
        axes.margins(x=0.1)
        axes.set_yticks(range(len(entries)), [entry.method for entry in entries])
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(f"Ticks are seeds. Colour: differs from {comparison.baseline} at p < {LEVEL}.", size=8)
    with drafting(path, []) as draft, write_errors(path):
        figure.savefig(draft)
