"""`antitone export`."""

from pathlib import Path

import click

from antitone.cli import options
from antitone.cli.terminal import printable
from antitone.errors import InputError


@click.command()
@options.inputs
@options.model_folder
@click.option("--to", type=click.Choice(["onnx", "transformers"]), default="onnx", help="Default: onnx.")
@click.option("--int8", is_flag=True, help="Use 8-bit integers: about twice as fast, and less exact.")
@click.option(
    "--check", type=options.PATH, metavar="DATA", help="Labelled texts on which to compare the two."
)
def export(inputs: options.Inputs, output: Path, to: str, int8: bool, check: Path | None) -> None:
    """Write a model as ONNX, which predicts without torch, or as a folder for Transformers."""
    from antitone.model.destination import check_destination

    check_destination(output, inputs.model)
    if inputs.precision != "float32" or inputs.device not in (None, "auto", "cpu"):
        raise InputError(
            "An export is made on the CPU, in float32 or with --int8. Leave out the other options."
        )

    if to == "transformers":
        if int8 or check:
            raise InputError("--int8 and --check are for ONNX. Leave them out.")
        from antitone.model.export.hugging_face import export_to_transformers

        largest = export_to_transformers(inputs.open_model("cpu"), output).largest_difference
        click.echo(
            printable(f"Saved {output}. Its pipeline gives the model's probabilities within {largest:.1g}.")
        )
        return

    from antitone.model.export import exporting
    from antitone.model.export.agreement import agreement
    from antitone.model.folder import save_model

    model = inputs.open_model("cpu")
    examples = inputs.examples([check], model.scale) if check else None
    exported, found = exporting.export(model, int8)
    lines = []
    if examples:
        ours, theirs = (each.probabilities(examples.texts) for each in (exported, model))
        after, before = ((each.argmax(1) == examples.labels).mean() for each in (ours, theirs))
        found, lines = (
            agreement(ours, theirs),
            [f"Accuracy: {after:.2%}, against {before:.2%} before."],
        )
    save_model(exported, output)
    texts = f"{found.texts:,} {'texts' if examples else 'made-up texts'}"
    click.echo(printable(f"Saved {output}. On {texts} it gives the model's label to {found.same_label:.1%}."))
    click.echo(f"The largest difference in a probability is {found.largest_difference:.2g}.")
    for line in lines:
        click.echo(line)
