import json
import pickle
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from click.testing import CliRunner

from antitone import InputError, load
from antitone.cli import main
from antitone.model.export import exporting, quantising
from antitone.model.model import Model
from toy import reviews, small

ODD_TEXTS = ["", "!", "zzqx", "I don't like it", "arrived😡😡 [SEP]", "okay " * 700 + "awful"]
SETUPS = [
    *(
        (method, encoder, {})
        for method in ("plain", "word-sentiment")
        for encoder in ("transformer", "distilbert")
    ),
    ("plain", "lstm", {"bidirectional": True, "pooling": "last"}),
    ("rcda", "lstm", {"tau": 1.0}),
    ("rcda", "roberta", {"tau": 1.0, "generator": "random"}),
    ("dsa", "lstm", {}),
    ("selector-ppo", "lstm", {"policy_warmup_epochs": 1}),
    ("selector-ac", "bert", {"policy_warmup_epochs": 1}),
    ("word-sentiment", "lstm", {"word_steering": False}),
]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(("method", "encoder", "settings"), SETUPS)
def test_an_export_agrees_at_any_length_and_batch_size(method, encoder, settings, encoder_folders, tmp_path):
    settings = settings | {"min_batches": 12, "word_epochs": 1}
    model = small(method, encoder_folders.get(encoder, encoder), epochs=1, **settings).fit(*reviews(90, 3))
    texts = reviews(60, 3, seed=1)[0] + ODD_TEXTS
    before = model.predict_proba(texts)
    model.export(tmp_path / "onnx")
    exported = load(tmp_path / "onnx")
    for batch in (texts, texts[:1], texts[3:10], [""], ODD_TEXTS[-1:]):
        np.testing.assert_allclose(exported.predict_proba(batch), model.predict_proba(batch), atol=1e-5)
    np.testing.assert_array_equal(model.predict_proba(texts), before)
    ours, theirs = (each.explain(texts[:1])[0].words for each in (exported, model))
    assert [word.score for word in ours] == pytest.approx([word.score for word in theirs], abs=1e-3)
    assert [word.kept for word in ours] == [word.kept for word in theirs]


@pytest.mark.parametrize("encoder", ["lstm", "transformer", "distilbert"])
def test_int8_is_smaller_close_and_blind_to_batch_mates(encoder, encoder_folders, tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "_SMALL", 500)
    model = small("plain", encoder_folders.get(encoder, encoder), epochs=1, learning_rate=0.002).fit(
        *reviews(200)
    )
    for name in ("float", "int8"):
        model.export(tmp_path / name, int8=name == "int8")
    whole, rounded = (next((tmp_path / name).glob("*.onnx")).stat().st_size for name in ("float", "int8"))
    exported, texts = load(tmp_path / "int8"), reviews(30, seed=1)[0] + ODD_TEXTS
    together = exported.predict_proba(texts)
    assert rounded < whole and 0 < np.abs(together - model.predict_proba(texts)).max() < 0.05
    np.testing.assert_allclose(
        np.vstack([exported.predict_proba([text]) for text in texts]), together, atol=1e-4
    )


def test_an_exported_folder_predicts_and_scores_without_torch(any_model, tmp_path):
    any_model.export(tmp_path / "onnx")
    (tmp_path / "data.csv").write_text("text,label\nThe meal is good.,positive\nThe room is bad.,negative\n")
    script = """
import sys, antitone
from antitone.cli import main
import antitone.server.app
for command in ("predict", "evaluate", "explain"):
    main([command, "onnx", "data.csv", "--json"], standalone_mode=False)
print(*antitone.load("onnx").predict(["The meal is good."]), "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert lines[-1] == "positive False", done.stderr
    assert json.loads(lines[1])["label"] == "negative" and json.loads(lines[2])["accuracy"] == 1


def test_an_export_that_strays_is_refused_and_nothing_is_written(plain, tmp_path, monkeypatch):
    trace = exporting.trace

    def spoiled(network, *others):
        network.head.bias.data[0] += 0.5
        graph = trace(network, *others)
        network.head.bias.data.copy_(bias)
        return graph

    bias = plain.model_.predictor.classifier.module.head.bias.detach().clone()
    monkeypatch.setattr(exporting, "trace", spoiled)
    with pytest.raises(InputError, match="probabilities differ"):
        plain.export(tmp_path / "onnx")
    assert not (tmp_path / "onnx").exists()


@pytest.mark.parametrize("strays", [[""], ["", "\N{POUTING FACE}"]])
def test_one_text_may_stray_though_it_is_tried_twice(strays, plain, tmp_path, monkeypatch):
    probabilities = Model.probabilities

    def shifted(model, texts):
        moved = [[0.01 * (model.engine == "onnx" and text in strays)] for text in texts]
        return probabilities(model, texts) + moved

    monkeypatch.setattr(Model, "probabilities", shifted)
    with pytest.raises(InputError, match="differ by up to") if strays[1:] else nullcontext():
        plain.export(tmp_path / "onnx")
    assert (tmp_path / "onnx").exists() == (len(strays) == 1)


def test_the_command_checks_accuracy_and_spares_its_source(plain, tmp_path):
    model, exported, data = tmp_path / "model", tmp_path / "onnx", tmp_path / "data.tsv"
    plain.save(model)
    data.write_text("The meal is good.\tpositive\nThe room is bad.\tpositive\n")
    assert "Accuracy: 50.00%, against 50.00%" in run("export", model, "-o", exported, "--check", data).stdout
    for arguments, message in [
        (["export", model, "-o", model], "the model that it is made from"),
        (["export", model, "-o", model / "onnx"], "the model that it is made from"),
        (["export", exported, "-o", tmp_path / "again"], "is an exported model"),
        (["predict", exported, "--text=x", "--device=cuda"], "runs on the CPU"),
    ]:
        result = run(*arguments)
        assert result.exit_code == 2 and message in result.stderr
    copy = pickle.loads(pickle.dumps(load(exported)))
    copy.save(tmp_path / "copy")
    assert load(tmp_path / "copy").flip(["The meal is good."], infill=None)[0].rewrites[0].flipped
    (exported / "classifier.read.onnx").write_bytes(b"cut")
    assert "is damaged: classifier.read.onnx" in run("predict", exported, "--text=x").stderr
