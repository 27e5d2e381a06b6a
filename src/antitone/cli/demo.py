"""`antitone demo`."""

from pathlib import Path

import click

from antitone.cli import evaluate, explain, flip, options, predict
from antitone.cli.terminal import note, printable
from antitone.config import Config

SAMPLE = Path(__file__).with_name("sample.csv")
_TEXTS = (
    "The camera is great, and I love the battery life.",
    "An awful player with a useless remote.",
    "I don't like the software.",
    "Setup was easy and the sound is excellent!",
)


@click.command()
@click.option("-o", "--output", type=options.PATH, metavar="DIR", help="Keep the model in this folder.")
@click.option("--encoder", default="lstm", help="Default: lstm, which needs no download.")
def demo(output: Path | None, encoder: str) -> None:
    """Train RCDA on a bundled sample of Amazon reviews, and show what it does."""
    from antitone.analysis.metrics import score
    from antitone.data.reading import read_examples
    from antitone.data.splits import split
    from antitone.inference import explaining, flipping
    from antitone.inference.destination import check_destination
    from antitone.inference.folder import save_model
    from antitone.methods.fitting import fit_model

    if output:
        check_destination(output)
    note("Sentences collected by Hu and Liu (2004), with ratings from Hutto and Gilbert (2014).")
    train, test = split(read_examples([SAMPLE], note=lambda _: None), 0.2, seed=0)
    model = fit_model(train, None, Config.resolve({"method": "rcda", "encoder": encoder}), verbose=True)
    sections = {
        "On sentences of held-out reviews": [
            evaluate.describe(score(model.probabilities(test.texts), test.labels, test.scale.names))
        ],
        "Predictions, with the side that decided": map(predict.describe, model.predictions(_TEXTS)),
        "The words behind them": map(explain.describe, explaining.explain(model, _TEXTS)),
        "Rewrites, checked by the model": map(flip.describe, flipping.flip(model, _TEXTS)),
    }
    for title, lines in sections.items():
        click.echo("\n".join(["", click.style(title, bold=True), *lines]))
    if output:
        save_model(model, output)
        click.echo("\n" + printable(f"Saved {output}."))
    if encoder == "lstm":
        click.echo("\nThis LSTM learnt from scratch. The default encoder of `train` is more accurate.")
    click.echo("\nNext, on your own reviews: antitone train reviews.csv -o model")
