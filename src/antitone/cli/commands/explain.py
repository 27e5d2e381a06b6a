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
@options.optional_inputs
@click.argument("data", required=False, type=options.PATH)
@options.text
@options.page("Write the explanations as a page.", "-o", "--output")
@options.as_json
def explain(
    inputs: options.Inputs, data: Path | None, texts: Sequence[str], output: Path | None, as_json: bool
) -> None:
    """Show each word's sentiment, and the phrases that decided.

    A score below 0 is negative sentiment. A selector's classifier did not read the words in [brackets].
    """
    from antitone.data.output import write_text
    from antitone.explain.page import Row, named, page

    chunks = inputs.rows(data, texts)

    def explained() -> Iterator[tuple[Row, Explanation]]:
        from antitone.explain import explaining

        opened = inputs.open_model()
        with options.tallying() as tally:
            for rows in chunks:
                explanations = tally.counting(explaining.explain(opened, rows.texts))
                for row, explanation in zip(named(rows), explanations, strict=True):
                    if as_json or not output:
                        click.echo(json_line(explanation) if as_json else describe(explanation))
                    yield row, explanation

    if output:
        parts = page(explained(), data.name if data and data.is_file() else "", inputs.model_name)
        write_text(output, parts, inputs=[inputs.model, *([data] if data else [])])
        note(f"Wrote {output}")
    else:
        for _ in explained():
            pass


def describe(explanation: Explanation) -> str:
    verdict = (
        f"{explanation.label} ({explanation.confidence:.0%})" if explanation.label else explanation.caution
    )
    for lead, phrases in explanation.reasons:
        verdict += f", {lead} " + ", ".join(f'"{phrase}"' for phrase in phrases)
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
