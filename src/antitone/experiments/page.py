"""Our figures beside the paper's, as a Markdown page with two charts."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from antitone.data.output import drafting, write_errors, write_text
from antitone.experiments import published
from antitone.experiments.published import DATA_SETS, Row
from antitone.experiments.summary import LEVEL, escaped, markdown_table

Cells = dict[str, dict[str, dict[str, Any]]]  # by data set, then row
Results = dict[str, dict[str, Cells]]  # by study, then encoder
PAGE = "results.md"
_OPENING = """# The RCDA paper's results, rerun

`antitone reproduce` writes this page from `results.json`. A cell holds our figure, with the standard
deviation of its seeds if it has several, and the published figure in brackets.
Our Yelp sample is not the paper's. In Table 1, `rcda` is the encoder's default form: `blend` for the LSTM,
and otherwise the paper's `switch`. The other tables and the figures are of `switch`, unless they say."""
_SECTIONS = {
    "table1": ("Table 1: test accuracy", f"† differs from `plain` at p < {LEVEL}, in a paired test."),
    "table2": (
        "Table 2: weights of neutral words",
        "In a logistic regression, before and after adding `rcda`'s rewrites with reversed labels.",
    ),
    "table3": ("Table 3: diversity of the rewrites", "Distinct-2 of the training set after rewriting."),
    "table4": ("Table 4: the effect of reinforcement", '"-ant" is the antonymous side alone.'),
    "table5": (
        "Table 5: what the antonymous side rescued",
        "Test texts on which it overruled the original side, by the rarest word that became a known one.",
    ),
    "figure2": (
        "Figure 2: samples of each text, M",
        "The antonymous side's test accuracy. The paper's peaks at 32.",
    ),
    "figure3": (
        "Figure 3: candidates for a word, K",
        "The antonymous side's test accuracy. The paper's peaks at 3.",
    ),
}
_PUBLISHED: dict[str, Mapping[str, Mapping[str, Row]]] = {
    "table1": published.TABLE_1,
    "table3": {"lstm": published.TABLE_3},
    "table4": published.TABLE_4,
}
_AXES = {"figure2": "M", "figure3": "K"}


def page(results: Results) -> str:
    return "\n\n".join([_OPENING, *(section(study, results) for study in _SECTIONS)]) + "\n"


def section(study: str, results: Results) -> str:
    (title, meaning), ours, theirs = _SECTIONS[study], results.get(study, {}), _PUBLISHED.get(study, {})
    parts = [f"## {title}", meaning if ours else "Not run."]
    for encoder in dict.fromkeys([*theirs, *ours] if ours else ()):
        if encoder not in ours:
            parts.append(f"{encoder}: not run.")
            continue
        cells = ours[encoder]
        if study in ("table2", "table5"):
            table = list((_weights if study == "table2" else _rescues)(encoder, cells))
        else:
            table = _grid(encoder, cells, theirs.get(encoder, {}), 3 if study == "table3" else 2)
        parts += [markdown_table(table), *filter(None, ["\n".join(_conditions(study, cells))])]
    if study in _AXES and ours:
        parts.append(f"![Accuracy against {_AXES[study]}]({study}.svg)")
    return "\n\n".join(parts)


def _grid(encoder: str, cells: Cells, theirs: Mapping[str, Row], digits: int) -> list[list[str]]:
    columns = list(dict.fromkeys([*DATA_SETS, *cells]))

    def cell(row: str, column: str) -> str:
        figures, text = cells.get(column, {}).get(row), "not run"
        if figures:
            values, p_value = figures["values"], figures.get("p_value")
            text = f"{fmean(values):.{digits}f}" + (f" ± {stdev(values):.2f}" if values[1:] else "")
            text += " †" * (p_value is not None and p_value < LEVEL)
        paper = dict(zip(DATA_SETS, theirs.get(row, ()), strict=False)).get(column)
        return text if paper is None else f"{text} ({paper:.{digits}f})"

    names = dict.fromkeys([*theirs, *(row for column in cells.values() for row in column)])
    return [[encoder, *columns], *([row, *(cell(row, column) for column in columns)] for row in names)]


def _weights(encoder: str, cells: Cells) -> Iterator[list[str]]:
    yield [encoder, "word", "before", "after"]
    for column, rows in cells.items():
        for word, figures in rows.items():
            paper = published.TABLE_2.get(word) if column == "sst2" else None
            pair = [f"{figures[when]:.4f}" for when in ("before", "after")]
            pair = (
                [f"{ours} ({other:.4f})" for ours, other in zip(pair, paper, strict=True)] if paper else pair
            )
            yield [column, word + (f" ({figures['words']})" if "words" in figures else ""), *pair]


def _rescues(encoder: str, cells: Cells) -> Iterator[list[str]]:
    yield [encoder, "replaced", "rescued", "spoiled", "the surest rescue"]
    for column, rows in cells.items():
        for kind, each in rows.items():
            yield [column, kind, str(each["rescued"]), str(each["spoiled"]), each.get("example", "")]


def _conditions(study: str, cells: Cells) -> Iterator[str]:
    """The seeds and any settings behind each cell."""
    groups: dict[str, dict[str, list[str]]] = {}
    for column, rows in cells.items():
        for row, figures in rows.items():
            seeds, settings = len(figures.get("values", [0])), figures.get("settings", {})
            said = [
                f"{seeds} seed{'s' * (seeds > 1)}",
                *(f"{key}={value}" for key, value in settings.items()),
            ]
            groups.setdefault(", ".join(said), {}).setdefault(column, []).append(row)
    for label, members in groups.items():
        where = (
            column if len(rows) == len(cells[column]) else f"{column} ({', '.join(rows)})"
            for column, rows in members.items()
        )
        yield f"- {escaped(label)}: {escaped('; '.join(where))}."


def write_page(results: Results, folder: Path) -> None:
    write_text(folder / PAGE, [page(results)], [])
    for study in _AXES.keys() & results.keys():
        _draw(results[study], _AXES[study], folder / f"{study}.svg")


def _draw(by_encoder: Mapping[str, Cells], letter: str, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    lines = {
        f"{name}, {encoder}": rows for encoder, cells in by_encoder.items() for name, rows in cells.items()
    }
    figure = Figure(figsize=(3.2 * len(lines), 2.8), layout="constrained")
    for axes, (title, rows) in zip(
        figure.subplots(1, len(lines), squeeze=False)[0], lines.items(), strict=True
    ):
        axes.plot(list(rows), [fmean(each["values"]) for each in rows.values()], "o-")
        for place, each in rows.items():
            axes.plot([place] * len(each["values"]), each["values"], "_", color="0.5")
        axes.set(title=title, xlabel=letter, ylabel="antonymous side's accuracy (%)")
    same_every_time = rc_context({"svg.hashsalt": "antitone", "svg.fonttype": "none"})
    with drafting(path, []) as draft, write_errors(path), same_every_time:
        figure.savefig(draft, metadata={"Date": None})
