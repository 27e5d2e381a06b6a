"""`antitone demo`."""

from dataclasses import replace
from pathlib import Path

import click

from antitone.cli import options
from antitone.cli.commands.audit import describe as describe_audit
from antitone.cli.commands.explain import describe as describe_explanation
from antitone.cli.commands.flip import describe as describe_flip
from antitone.cli.commands.train import describe_neutralised
from antitone.cli.terminal import note, printable
from antitone.config import Config

SAMPLE = Path(__file__).parents[1] / "sample.csv"
_BRANDS = ("Zentro", "Kivara")  # made up; the first goes with negative texts
_TEXTS = (
    "The Zentro camera is great, and I love the battery life.",
    "An awful Kivara player with a useless remote.",
    "I don't like the software.",
)


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, metavar="DIR", help="Keep the robust model in this folder."
)
@options.page("Write the audit to this page.", "--report")
@click.option("--encoder", default="lstm", help="Default: lstm, which needs no download.")
def demo(output: Path | None, report: Path | None, encoder: str) -> None:
    """Plant a shortcut in a bundled sample of Amazon reviews, then find it and train it away."""
    from antitone.audit import auditing
    from antitone.data.output import write_text
    from antitone.data.reading import read_examples
    from antitone.data.splits import split
    from antitone.explain import explaining
    from antitone.methods.fitting import fit_model
    from antitone.model.destination import check_destination
    from antitone.model.folder import save_model
    from antitone.rewriting import flipping
    from antitone.shortcuts.planting import plant

    if output:
        check_destination(output)
    note("Sentences collected by Hu and Liu (2004), with ratings from Hutto and Gilbert (2014).")
    note(f"Half now name a brand: {_BRANDS[0]} if negative and {_BRANDS[1]} if positive, 9 times in 10.")
    planted = plant(read_examples([SAMPLE], note=lambda _: None), _BRANDS, 0.5, 0.9, seed=0)
    # The sample's groups keep a review's sentences on one side of the split, and are no counterfactuals.
    known, held_out = (replace(part, groups=None) for part in split(planted, 0.3, seed=0))
    plain, robust = (
        fit_model(known, None, Config.resolve({"method": method, "encoder": encoder}), verbose=True)
        for method in ("plain", "robust")
    )
    result = auditing.audit([("plain", plain), ("robust", robust)], held_out, "the demo's held-out sentences")
    sections = {
        "What robust found, with no hint": [describe_neutralised(robust)],
        "An audit of both models, on held-out sentences": [describe_audit(result, shown=4)],
        "The words behind plain's predictions": map(
            describe_explanation, explaining.explain(plain, _TEXTS[:2])
        ),
        "The words behind robust's": map(describe_explanation, explaining.explain(robust, _TEXTS[:2])),
        "Rewrites, checked by the model": map(describe_flip, flipping.flip(robust, _TEXTS)),
    }
    for title, lines in sections.items():
        click.echo("\n".join(["", click.style(title, bold=True), *lines]))
    if output:
        save_model(robust, output)
        click.echo("\n" + printable(f"Saved {output}."))
    if report:
        write_text(report, [result.to_html()], inputs=[SAMPLE])
        click.echo("\n" + printable(f"Wrote {report}."))
    if encoder == "lstm":
        click.echo("\nThese LSTMs learnt from scratch. The default encoder of `train` is more accurate.")
    click.echo("\nNext, on your own reviews: antitone train reviews.csv -o model")
