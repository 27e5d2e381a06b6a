"""`antitone demo`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from antitone.cli import options
from antitone.cli.commands.audit import describe as describe_audit
from antitone.cli.commands.explain import describe as describe_explanation
from antitone.cli.commands.flip import describe as describe_flip
from antitone.cli.terminal import note, printable
from antitone.config import Config
from antitone.errors import InputError
from antitone.setting import BASE

SAMPLE = Path(__file__).parents[1] / "sample.csv"
_BRANDS = ("Zentro", "Kivara")  # made up; the first goes with negative texts
_REVIEWS = (
    "Lovely staff, but the room was filthy.",
    "They never refunded me.",
    "Can't recommend it enough!",
    "The box holds a cable and a manual.",
)
_TO_REWRITE = (
    "The Zentro camera is great, and I love the battery life.",
    "An awful player with a useless remote.",
)


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, metavar="DIR", help="Keep the robust model in this folder."
)
@options.page("Write the audit to this page.", "--report")
@click.option("--encoder", default=BASE, help="Default: base, or lstm if there is no network.")
def demo(output: Path | None, report: Path | None, encoder: str) -> None:
    """Label a few reviews. Then plant a shortcut in a bundled sample, find it and train it away."""
    from antitone.audit import auditing
    from antitone.data.output import write_text
    from antitone.data.reading import read_examples
    from antitone.data.splits import split
    from antitone.explain.explaining import explain
    from antitone.methods.fitting import fit_model
    from antitone.model import ready
    from antitone.model.destination import check_destination
    from antitone.model.folder import save_model
    from antitone.rewriting.flipping import flip
    from antitone.shortcuts.planting import plant

    if output:
        check_destination(output)
    if encoder == BASE:
        try:
            _show(
                "Labels with no training, and the words behind them",
                map(describe_explanation, explain(ready.open_ready(BASE), _REVIEWS)),
            )
        except InputError as error:
            note(str(error))
            note("The demo goes on with LSTMs, which learn from scratch and are less accurate.")
            encoder = "lstm"
    _show("A shortcut, planted and then trained away", [])
    note("Sentences collected by Hu and Liu (2004), with ratings from Hutto and Gilbert (2014).")
    note(f"Each now names a brand: {_BRANDS[0]} if negative and {_BRANDS[1]} if positive, 19 times in 20.")
    # The sample's groups keep a review's sentences on one side of the split, and are no counterfactuals.
    known, held_out = split(read_examples([SAMPLE], note=lambda _: None), 0.3, seed=0)
    if Config.resolve({"encoder": encoder}).pretrained:
        known, held_out = split(known, 0.45, seed=0)[0], split(held_out, 0.7, seed=0)[0]
    known, held_out = (
        replace(plant(part, _BRANDS, 1, share, 0), groups=None)
        for part, share in ((known, 0.95), (held_out, 0.5))
    )
    plain, robust = (
        fit_model(known, None, Config.resolve({"method": method, "encoder": encoder}), verbose=True)
        for method in ("plain", "robust")
    )
    _show("What robust found, with no hint", map(printable, robust.account))
    result = auditing.audit([("plain", plain), ("robust", robust)], held_out, "the demo's held-out sentences")
    _show("An audit of both, on new sentences that name either brand", [describe_audit(result, shown=2)])
    _show("Rewrites, checked by the model", map(describe_flip, flip(robust, _TO_REWRITE)))
    if output:
        save_model(robust, output)
        click.echo("\n" + printable(f"Saved {output}."))
    if report:
        write_text(report, [result.to_html()], inputs=[SAMPLE])
        click.echo("\n" + printable(f"Wrote {report}."))
    click.echo("\nNext, on your own reviews: antitone predict reviews.csv -o labelled.csv")


def _show(title: str, lines: Iterable[str]) -> None:
    click.echo("\n".join(["", click.style(title, bold=True), *lines]))
