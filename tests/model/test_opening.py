import numpy as np
import pytest
import torch
import transformers
from click.testing import CliRunner

from antitone import InputError, load
from antitone.cli import main

TEXTS = ["The meal is n't good .", "Well, our room is awful!"]


@pytest.fixture
def build(encoder_folders, tmp_path):
    def built(kind, labels):
        torch.manual_seed(0)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            encoder_folders[kind], id2label=dict(enumerate(labels)), initializer_range=1.0
        )
        model.save_pretrained(tmp_path / kind)
        transformers.AutoTokenizer.from_pretrained(encoder_folders[kind]).save_pretrained(tmp_path / kind)
        return tmp_path / kind

    return built


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_a_classifier_gives_its_pipelines_probabilities_in_the_scales_order(kind, build, tmp_path):
    folder = build(kind, ["POSITIVE", "NEGATIVE", "NEUTRAL"])
    ours, theirs = load(folder), transformers.pipeline("text-classification", str(folder), top_k=None)
    assert ours.labels_.tolist() == ["NEGATIVE", "NEUTRAL", "POSITIVE"]
    for prediction, scores in zip(ours.predictions(TEXTS), theirs(TEXTS), strict=True):
        expected = {each["label"]: each["score"] for each in scores}
        assert prediction.probabilities == pytest.approx(expected, abs=1e-5)
    ours.save(tmp_path / "kept")
    np.testing.assert_array_equal(load(tmp_path / "kept").predict_proba(TEXTS), ours.predict_proba(TEXTS))


def test_every_tool_takes_one_and_other_labels_match_in_order(build):
    classifier, texts = load(build("bert", ["NEGATIVE", "POSITIVE"])), [*TEXTS, "okay " * 100]
    named = classifier.evaluate(texts, ["pos", "neg", "neg"])
    assert classifier.audit(texts, [1, 0, 0]).scores == named
    assert len(classifier.explain(texts)[2].words) == 100
    assert [each.label for each in classifier.flip(texts, infill=None)] == classifier.predict(texts).tolist()
    with pytest.raises(InputError, match="is not one of"):
        classifier.evaluate(texts, ["ham", "spam", "eggs"])


def test_labels_of_no_known_order_need_one(build):
    folder = build("bert", ["joy", "anger"])
    with pytest.raises(InputError, match="--labels"):
        load(folder)
    assert load(folder, labels=["anger", "joy"]).labels_.tolist() == ["anger", "joy"]


def test_what_is_no_classifier_is_refused(build, encoder_folders):
    for name, message in [
        (encoder_folders["bert"], "lacks some weights"),
        (build("bert", ["score"]), "does not choose one of several"),
        ("no-such/classifier", "Cannot load the classifier"),
        ("modle", "does not exist"),
    ]:
        with pytest.raises(InputError, match=message):
            load(name)


@pytest.mark.parametrize(
    "order, warning",
    [("01", None), ("10", "they run"), ("012", None), ("201", "they run"), ("43210", "they run")],
)
def test_placeholders_are_ordered_by_what_the_model_says_of_plain_sentences(
    order, warning, build, monkeypatch, recwarn
):
    folder = build("bert", [f"LABEL_{index}" for index in range(len(order))])
    decode = transformers.AutoTokenizer.from_pretrained(folder).decode

    def forward(self, ids, mask):
        """Stands for a trained model that knows a few words, and gets "worst" wrong."""
        known = ("terrible", "awful", "bad", "hate", "horrible", "poor")
        ends = [order[0 if any(word in decode(row) for word in known) else -1] for row in ids]
        return 5 * torch.eye(len(order))[list(map(int, ends))]

    monkeypatch.setattr("antitone.networks.modules.pretrained.HuggingFaceClassifier.forward", forward)
    classifier, labels = load(folder), [f"LABEL_{index}" for index in order]
    assert classifier.labels_.tolist() == labels
    assert classifier.predict(TEXTS[1:]).tolist() == labels[:1]
    said = [str(each.message) for each in recwarn if "--labels" in str(each.message)]
    assert [warning in each for each in said] == [True] * bool(warning)
    assert load(folder, labels=labels[::-1]).labels_.tolist() == labels[::-1]


def test_placeholders_that_plain_sentences_do_not_order_get_a_warning(build):
    folder = build("bert", ["LABEL_0", "LABEL_1"])
    result = CliRunner().invoke(main, ["predict", str(folder), "--text", "good"])
    assert result.exit_code == 0 and result.stderr.startswith("The labels of")
    assert "taken to run LABEL_0, LABEL_1" in result.stderr
