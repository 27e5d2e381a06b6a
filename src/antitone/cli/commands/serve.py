"""`antitone serve`."""

import os

import click

from antitone.cli import options
from antitone.cli.terminal import note
from antitone.errors import needing
from antitone.setting import DEFAULT_INFILL


@click.command()
@options.optional_inputs
@click.option("--host", default="127.0.0.1", help="Default: 127.0.0.1, which only this machine can reach.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="Default: 8000. 0 takes a free one."
)
@click.option(
    "--max-body",
    type=click.IntRange(1),
    default=4_000_000,
    metavar="BYTES",
    help="Of a request. Default: 4 MB.",
)
@click.option(
    "--max-queue",
    type=click.IntRange(1),
    default=256,
    help="Requests that may wait for each action. Default: 256.",
)
@options.infill
def serve(inputs: options.Inputs, host: str, port: int, max_body: int, max_queue: int, infill: str) -> None:
    """Answer /predict, /explain and /flip over HTTP, with a page to try them in."""
    with needing("serve"):
        from antitone.server import serving
        from antitone.server.app import create_app
        from antitone.server.service import Limits, Service

    with serving.bind(host, port) as listener:
        service = Service(inputs.open_model(), infill, Limits(max_body, max_queue), note)
        service.model.predictions(["A first text warms the model up."])
        if infill != DEFAULT_INFILL:
            service.filler  # noqa: B018  # a wrong name is refused now, and not at the first request
        serving.serve(create_app(service), listener, note)
    if service.busy:  # Python would wait for that thread, and a step such as a download has no bound
        os._exit(0)
