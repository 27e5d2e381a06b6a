"""The ready models. `base` runs for real, in processes of its own, since the other tests stay off the Hub."""

import csv
import json
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from click.testing import CliRunner

from antitone import InputError, load
from antitone.cli import main
from antitone.model import ready
from antitone.networks.modules.adapters import attach_adapter, extract_adapter, merge_adapter
from toy import reviews, small

PLAIN = {
    "Can't recommend it enough": "positive",
    "They never refunded me": "negative",
    "Not bad at all, I would go again": "positive",
    "Looks lovely, but it fell apart in a week": "negative",
    "The box holds a cable and a manual.": "neutral",
    "👎": "negative",
    "😍😍": "positive",
    "We took the train there on Friday. " * 80
    + "The room was filthy and the staff were rude. " * 30: "negative",
}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def write(path, texts):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
    return path


@pytest.fixture
def stand_ins(plain, monkeypatch):
    """Toy models in place of the two ready ones. Gives the names of those that were opened."""
    texts = [f"это {word} {number}" for number in range(30) for word in ("плохо", "хорошо")]
    russian = small().fit(texts, ["negative", "positive"] * 30)
    models, opened = {"base": plain.model_, "base-multilingual": russian.model_}, []

    def open_ready(name):
        opened.append(name)
        return replace(models[name])

    monkeypatch.setattr("antitone.model.ready.open_ready", open_ready)
    monkeypatch.setattr("antitone.model.opening.open_ready", open_ready)
    return opened


def test_base_labels_a_file_and_learns_from_a_few_labels(hub_environment, tmp_path):
    def antitone(*arguments):
        command = [sys.executable, "-m", "antitone", *arguments]
        done = subprocess.run(command, env=hub_environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    antitone("predict", write(tmp_path / "reviews.csv", PLAIN), "-o", "labelled.csv")
    with (tmp_path / "labelled.csv").open(encoding="utf-8-sig") as file:
        assert {row["text"]: row["predicted_label"] for row in csv.DictReader(file)} == PLAIN
    trained = antitone("train", "labelled.csv", "--label-column=predicted_label", "-o", "own")
    assert "and base 100.0%" in trained.stdout.splitlines()[-1]
    assert list(load(tmp_path / "own").predict(list(PLAIN))) == list(PLAIN.values())


def test_each_adapter_ships_and_is_small():
    assert all(1e5 < (ready.FOLDER / f"{name}.safetensors").stat().st_size < 12e6 for name in ready.READY)


def test_other_weights_than_the_adapters_own_are_refused(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"other weights")
    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda _, name, revision: str(tmp_path / name)
    )
    with pytest.raises(InputError, match="does not hold the weights of intfloat/e5-small-v2"):
        ready.READY["base"].encoder.file("model.safetensors")


def test_with_no_network_it_says_what_it_needs():
    result = run("predict", "--text=Good")
    assert result.exit_code and "Cannot download intfloat/e5-small-v2" in result.stderr


def test_a_merged_adapter_gives_what_it_gave_in_training():
    def network():
        torch.manual_seed(0)
        return torch.nn.Sequential(torch.nn.Linear(6, 5), torch.nn.LayerNorm(5), torch.nn.Linear(5, 2))

    adapted, merged, inputs = network(), network(), torch.randn(4, 6)
    attach_adapter(adapted, 2)
    for weight in adapted.parameters():
        weight.data += weight.requires_grad * torch.randn_like(weight)
    assert not torch.allclose(adapted(inputs), merged(inputs), atol=0.1)
    merge_adapter(merged, extract_adapter(adapted))
    assert torch.allclose(adapted(inputs), merged(inputs), atol=0.02)


@pytest.mark.parametrize("command", ["predict", "explain", "flip --infill=none"])
def test_with_no_model_named_the_first_argument_is_the_data(stand_ins, tmp_path, command):
    result = run(*command.split(), write(tmp_path / "reviews.csv", ["The meal is awful"]), "--json")
    assert json.loads(result.stdout)["label"] == "negative"
    assert stand_ins == ["base"]


def test_other_languages_go_to_the_multilingual_model_unless_one_is_named(stand_ins):
    texts = ["--text=это хорошо", "--text=The meal is awful", "--text=质量很差", "--json"]
    result = run("predict", *texts)
    assert [json.loads(line)["label"] for line in result.stdout.splitlines()] == [
        "positive",
        "negative",
        None,
    ]
    assert "so base-multilingual reads those" in result.stderr
    assert json.loads(run("predict", "base", *texts).stdout.splitlines()[0])["unread"] == "language"


def test_a_model_folder_called_base_wins_only_when_it_is_named(stand_ins, plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain.save("base")
    assert run("predict", "base", "--text=good").exit_code == 0 and not stand_ins
    assert run("predict", "--text=good").exit_code == 0 and stand_ins == ["base"]


def test_a_misplaced_or_mistyped_argument_is_named(stand_ins, plain, tmp_path):
    plain.save(tmp_path / "model")
    data = write(tmp_path / "reviews.csv", ["good"])
    assert "Give it before the texts" in run("predict", data, tmp_path / "model").stderr
    assert "modle is not a model" in run("predict", tmp_path / "modle", data).stderr
    assert "reviewz.csv" in run("predict", tmp_path / "reviewz.csv").stderr
    (tmp_path / "model" / "antitone.json").unlink()
    assert "has no antitone.json" in run("predict", tmp_path / "model", data).stderr


def test_unsure_gives_distinct_doubtful_rows_with_their_columns(plain, tmp_path):
    doubtful = [f"{opening} {thing} is here" for opening in ("The", "This") for thing in ("meal", "film")] * 5
    texts = [*reviews(6)[0], "", *doubtful]
    plain.save(tmp_path / "model")
    result = run(
        "predict",
        tmp_path / "model",
        write(tmp_path / "in.csv", texts),
        "--unsure=2",
        "-o",
        tmp_path / "next.csv",
    )
    with (tmp_path / "next.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["id"]) for row in rows] == plain.unsure(texts, 2), result.stderr
    assert len({row["text"] for row in rows}) == 2 and rows[0]["text"] in doubtful
    assert len(plain.unsure(texts, 50)) == len(set(texts)) - 1
