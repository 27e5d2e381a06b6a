import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no limit on the size of a file")
MODEL = Path(__file__).parents[1] / "formats/1/models/single-transformer-int8"  # which opens without torch
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"


def run(arguments, stdout, unbuffered, setup=""):
    return subprocess.run(
        [sys.executable, "-B", "-c", f"{setup}import antitone.__main__", *arguments],
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
    )


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_disk_that_fills_in_the_middle_of_a_write_is_named(unbuffered, tmp_path):
    with (tmp_path / "out").open("w") as file:
        done = run(["predict", MODEL, "--json", *["--text=good"] * 5], file, unbuffered, FULL_DISK)
    message = "Error: Cannot write to standard output: File too large. The output is incomplete.\n"
    assert (done.returncode, done.stderr) == (1, message)
    assert (tmp_path / "out").read_text().startswith('{"text": "good"')


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_fails_quietly(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        done = run(["predict", MODEL, "--json", "--text=good"], pipe, unbuffered)
    assert (done.returncode, done.stderr) == (1, "")
