import json
import subprocess
import sys
from pathlib import Path

import pytest

from antitone import InputError, load
from antitone.model import folder


@pytest.fixture
def saved(dual, tmp_path):
    dual.save(tmp_path / "model")
    return tmp_path / "model"


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_saving_again_replaces_the_model_and_leaves_nothing_behind(saved, plain):
    plain.save(saved)
    assert load(saved).method == "plain"
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("failure", ["writing", "renaming"])
def test_a_failed_save_leaves_the_old_model_whole(failure, saved, plain, monkeypatch):
    before = contents(saved)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    if failure == "writing":
        monkeypatch.setattr("antitone.model.weights.save_file", full_disk)
    else:
        monkeypatch.setattr(Path, "replace", full_disk)  # once the old model has been moved aside
    with pytest.raises(InputError, match="No space left"):
        plain.save(saved)
    assert contents(saved) == before
    assert list(saved.parent.iterdir()) == [saved]


def test_saving_never_destroys_a_users_file(saved, plain, tmp_path):
    (saved / "notes.txt").write_text("mine")
    for path, message in [(saved, "notes.txt"), (tmp_path, "'model'"), (saved / "notes.txt", "is a file")]:
        with pytest.raises(InputError, match=message):
            plain.save(path)
    assert (saved / "notes.txt").read_text() == "mine"
    assert load(saved).method == "rcda"


@pytest.mark.parametrize(
    "name", ["antitone.json", "predictor.json", "weights.safetensors", "lexicon.tsv.gz", "words.json"]
)
def test_a_damaged_or_missing_file_is_named(name, saved):
    (saved / name).write_bytes((saved / name).read_bytes()[:-3] + b"xyz")
    with pytest.raises(InputError, match=f"damaged.*{name}"):
        load(saved)
    (saved / name).unlink()
    with pytest.raises(InputError, match=name):
        load(saved)


def test_a_newer_format_asks_for_an_upgrade(saved):
    (saved / "antitone.json").write_text(json.dumps({"format_version": folder.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="Upgrade antitone"):
        load(saved)


@pytest.mark.parametrize("method", ["rcda", "selector-ac"])
def test_a_saved_model_needs_no_home_no_encoder_folder_and_no_training_code(
    method, encoder_folders, tmp_path
):
    import shutil

    from toy import reviews, small

    encoder = shutil.copytree(encoder_folders["bert"], tmp_path / "encoder")
    classifier = small(method, encoder, epochs=3, policy_embeddings=encoder).fit(*reviews(300))
    classifier.save(tmp_path / "model")
    shutil.rmtree(encoder)
    script = (
        "import sys, antitone; model = antitone.load('model');"
        "flips = model.flip(['The meal is good.', 'The meal is bad.'], infill=None);"
        "print(ascii([[each.edits for flip in flips for each in flip.rewrites],"
        "model.explain(['The meal is good.'])]));"
        "print([name for name in ('transformers', 'antitone.training') if name in sys.modules])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env={"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    flips, explanations = (
        classifier.flip(["The meal is good.", "The meal is bad."], infill=None),
        classifier.explain(["The meal is good."]),
    )
    assert done.stdout.splitlines()[1:] == ["[]"], done.stderr
    edits = [each.edits for flip in flips for each in flip.rewrites]
    assert edits and done.stdout.startswith(f"[{edits!a}, [Explanation(")
    assert f"label={explanations[0].label!r}, probabilities" in done.stdout
