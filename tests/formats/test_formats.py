"""Models that released code saved still open, whole. Mend a failure in the code, never in the fixtures."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.base import clone

from antitone import load
from antitone.cli import main
from formats import outputs
from toy import reviews

VERSIONS = sorted(Path(__file__).parent.glob("[0-9]*"))
assert VERSIONS


class Frozen:
    def __init__(self, folder):
        self.folder, self.version = folder, folder.parents[1]
        self.texts, self.expected = (
            recorded(self.version)["texts"],
            recorded(self.version)["models"][folder.name],
        )
        self.engine = json.loads((folder / "antitone.json").read_bytes())["engine"]
        # In log-probability, which a confident model does not flatten. Processors differ most in int8.
        self.tolerance = 0.1 if self.engine == "onnx-int8" else 1e-3

    def open(self):
        return load(self.folder, device="cpu")

    def assert_close(self, found, expected):
        np.testing.assert_allclose(found, expected, rtol=0, atol=self.tolerance)

    def assert_same(self, classifier):
        assert outputs.record(classifier) == self.expected["record"]
        found = classifier.model_.probabilities(self.texts["all"])
        self.assert_close(np.log(found), np.log(self.expected["probabilities"]))
        assert outputs.sides(classifier, self.texts["english"]) == self.expected["sides"]


@cache
def recorded(version):
    return json.loads((version / "expected.json").read_bytes())


def each_model(*engines):
    models = [
        Frozen(version / "models" / name) for version in VERSIONS for name in recorded(version)["models"]
    ]
    chosen = [model for model in models if not engines or model.engine in engines]
    return pytest.mark.parametrize(
        "frozen", chosen, ids=lambda each: f"{each.version.name}-{each.folder.name}"
    )


each_version = pytest.mark.parametrize("version", VERSIONS, ids=lambda version: version.name)


@each_model()
def test_it_predicts_as_it_did(frozen):
    frozen.assert_same(frozen.open())


@each_model()
def test_it_explains_as_it_did(frozen):
    found = outputs.explanations(frozen.open(), frozen.texts["english"])
    assert found["spans"] == frozen.expected["explanations"]["spans"]
    frozen.assert_close(found["scores"], frozen.expected["explanations"]["scores"])


@each_model()
def test_it_flips_as_it_did(frozen):
    found = outputs.flips(frozen.open(), frozen.texts["simple"])
    assert found["labels"] == frozen.expected["flips"]["labels"]
    frozen.assert_close(found["probabilities"], frozen.expected["flips"]["probabilities"])


@each_model()
def test_it_is_the_same_after_saving_again(frozen, tmp_path):
    frozen.open().save(tmp_path / "model")
    frozen.assert_same(load(tmp_path / "model", device="cpu"))


@each_model("torch")
def test_it_is_the_same_after_export(frozen, tmp_path):
    frozen.open().export(tmp_path / "model")
    frozen.assert_same(load(tmp_path / "model"))


@each_model()
def test_a_clone_trains_with_its_settings(frozen, monkeypatch):
    classifier = frozen.open()
    monkeypatch.chdir(frozen.version)  # the settings name an encoder and a lexicon in inputs/
    labels = classifier.labels_.tolist()
    texts, _ = reviews(12 * len(labels), len(labels))
    trained = clone(classifier).set_params(epochs=1, verbose=False).fit(texts, labels * 12)
    assert trained.labels_.tolist() == labels
    assert trained.curves_ and set(trained.predict(frozen.texts["simple"])) <= set(labels)


@each_version
def test_a_model_of_grouped_stars_still_groups_them(version):
    model, data = version / "models/single-stars", version / "inputs/stars.csv"
    result = CliRunner().invoke(main, ["evaluate", str(model), str(data), "--json"])
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["accuracy"] > 0.7


@each_version
def test_a_hugging_face_classifier_still_matches_other_labels_in_order(version):
    classifier, texts = load(version / "models/single-hosted"), recorded(version)["texts"]["simple"]
    for labels in ([0, 1, 2], [1, 2, 0], [2, 0, 1]):
        assert classifier.score(texts, labels) == classifier.score(texts, classifier.labels_[labels])


@each_version
def test_a_mirror_predictor_has_the_sentiment_table_that_it_was_saved_with(version):
    assert outputs.sentiment_table_digest() == recorded(version)["sentiment_table"]
