"""`antitone explain`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from antitone.cli import options
from antitone.cli.terminal import json_line, note, printable

if TYPE_CHECKING:
    from antitone.explain.explanations import Explanation, Piece


@click.command()
@options.inputs
@click.argument("data", required=False, type=options.PATH)
@options.text
@options.page("Write the explanations as a page.", "-o", "--output")
@options.as_json
def explain(
    inputs: options.Inputs, data: Path | None, texts: Sequence[str], output: Path | None, as_json: bool
) -> None:
    """Show each word's sentiment, and the words that decided.

    A score below 0 is negative sentiment. A selector's classifier did not read the words in [brackets].
    """
    from antitone.data.output import write_text

    chunks = inputs.rows(data, texts)

    def explained() -> Iterator[Explanation]:
        from antitone.explain import explaining

        opened = inputs.open_model()
        with options.tallying() as tally:
            for rows in chunks:
                for explanation in tally.counting(explaining.explain(opened, rows.texts)):
                    if as_json or not output:
                        click.echo(json_line(explanation) if as_json else describe(explanation))
                    yield explanation

    if output:
        from antitone.explain.explanations import page

        write_text(output, page(explained()), inputs=[inputs.model, *([data] if data else [])])
        note(f"Wrote {output}")
    else:
        for _ in explained():
            pass


def describe(explanation: Explanation) -> str:
    verdict = (
        f"{explanation.label} ({explanation.confidence:.0%})" if explanation.label else explanation.caution
    )
    if deciding := explanation.deciding_words[:8]:
        verdict += f", decided by: {', '.join(deciding)}"
    return f"{printable(verdict)}\n  {''.join(map(_draw, explanation.pieces()))}"


def _draw(piece: Piece) -> str:
    text = printable(piece.text)
    if piece.deleted:
        return click.style(f"[{text}]", dim=True)
    if not (piece.word and piece.mark):
        return text
    colour, decisive = "red" if piece.word.score < 0 else "blue", piece.word.decisive
    return click.style(text, colour, bold=decisive, underline=decisive) + click.style(
        f"({piece.mark})", colour
    )
