import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from antitone import InputError, load
from antitone.cli import main
from antitone.data.output import replacing, write_text
from antitone.methods import fitting
from antitone.model.destination import check_destination
from toy import reviews

KILLED = """
import os, pathlib, sys
from antitone.data.output import replacing
pathlib.Path.replace = lambda *_: os._exit(9)  # the second of the two renames
with replacing(pathlib.Path(sys.argv[1])) as draft:
    draft.mkdir()
"""


def names(folder):
    return sorted(each.name for each in folder.iterdir())


@pytest.mark.parametrize("step", [load, check_destination])
def test_a_model_caught_between_the_renames_comes_back(step, plain, tmp_path):
    plain.save(model := tmp_path / "model")
    assert subprocess.run([sys.executable, "-c", KILLED, model]).returncode == 9 and not model.exists()
    step(model)
    assert names(tmp_path) == ["model"] and load(model).method == "plain"


def test_a_dead_writers_draft_goes_and_a_live_ones_stays(tmp_path):
    path = tmp_path / "out[1].csv"
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == 9 and names(tmp_path)
    with replacing(path) as draft:
        draft.write_text("slow")
        write_text(path, ["quick"], [])
    assert names(tmp_path) == [path.name] and path.read_text() == "slow"


def test_a_disk_without_locks_can_be_written_to(tmp_path, monkeypatch):
    def no_locks(*_, **__):
        raise OSError(37, "No locks available")

    monkeypatch.setattr("antitone.data.output.FileLock.acquire", no_locks)
    with replacing(tmp_path / "out") as draft:
        draft.write_text("slow")
        write_text(tmp_path / "out", ["quick"], [])
    assert names(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "slow"


def test_a_mount_is_refused_without_the_method_that_windows_lacks(plain, tmp_path, monkeypatch):
    def unsupported(_):
        raise NotImplementedError

    monkeypatch.setattr(Path, "is_mount", unsupported)
    plain.save(tmp_path / "model")
    check_destination(tmp_path / "model")
    monkeypatch.setattr("os.path.ismount", lambda _: True)
    with pytest.raises(InputError, match="is in use"):
        check_destination(tmp_path / "model")


@pytest.mark.parametrize("second", [["train"], ["distil", "teacher"]])
def test_a_second_training_to_one_folder_is_refused_before_it_trains(second, plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.tsv").write_text("".join(map("{}\t{}\n".format, *reviews(40))))
    plain.save("teacher")
    flags, results = ["data.tsv", "-o", "model", "--encoder=lstm", "--epochs=1"], []

    def fit_model(*_):
        monkeypatch.setattr(fitting, "fit_model", lambda *_, **__: pytest.fail("the second one trains"))
        results.append(CliRunner().invoke(main, [*second, *flags]))
        return plain.model_

    monkeypatch.setattr(fitting, "fit_model", fit_model)
    first = CliRunner().invoke(main, ["train", *flags], catch_exceptions=False)
    assert results[0].exit_code == 2 and "Another run is training into model" in results[0].stderr
    assert "Saved" in first.stdout and names(tmp_path) == ["data.tsv", "model", "teacher"]
