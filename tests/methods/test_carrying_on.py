"""Training that starts from a saved model, with many labels or few."""

import numpy as np
import pytest
from click.testing import CliRunner

from antitone import SentimentClassifier, load
from antitone.cli import main
from antitone.config import Config
from antitone.model.verdict import Comparison
from toy import reviews, small

STILL = {"learning_rate": 1e-9, "min_batches": 0, "class_balance": 0}


def slang(count):
    texts, labels = reviews(count, seed=2)
    words = {"negative": "cheugy", "positive": "bussin"}
    pairs = zip(texts, labels, strict=True)
    return [f"{text.rpartition(' ')[0]} {words[label]}." for text, label in pairs], labels


def carry_on(folder, epochs=None, **settings):
    return SentimentClassifier("plain", folder, epochs=epochs, settings=settings, verbose=False)


@pytest.fixture(scope="module")
def three(encoder_folders, tmp_path_factory):
    """A saved model of three classes on a pretrained encoder, as base is."""
    folder = tmp_path_factory.mktemp("three") / "model"
    small("plain", encoder_folders["bert"], epochs=6, learning_rate=0.003).fit(*reviews(900, 3)).save(folder)
    assert load(folder).score(*reviews(90, 3, seed=1)) > 0.95
    return folder


@pytest.mark.parametrize("how", ["encoder", "start_from"])
def test_a_saved_lstm_learns_new_words_and_keeps_the_old(plain, tmp_path, how):
    plain.save(tmp_path / "old")
    new = carry_on(tmp_path / "old", 2, learning_rate=0.01)
    if how == "start_from":
        new = small("plain", epochs=2, start_from=tmp_path / "old")
    new.fit(*slang(200)).save(tmp_path / "new")
    assert plain.score(*slang(40)) < 0.8
    assert load(tmp_path / "new").score(*slang(40)) == 1
    assert load(tmp_path / "new").score(*reviews(40, seed=3)) > 0.9
    assert "The new model is better" in str(new.comparison_)
    assert not Config.resolve({"encoder": tmp_path / "new"}).pretrained


def test_the_head_goes_onto_other_labels_by_side(three):
    texts, names = reviews(400, 3, seed=4)
    for spelling in ({"negative": "rotten", "positive": "fresh"}, {"neutral": 3, "positive": 5}):
        rows = [(text, spelling[name]) for text, name in zip(texts, names, strict=True) if name in spelling]
        given = list(zip(*rows, strict=True))
        assert carry_on(three, 1, **STILL).fit(*given).score(*given) > 0.95


def test_few_labels_are_all_learnt_from_and_all_scored(three):
    few = carry_on(three).fit(*reviews(24, seed=5))
    assert few.dev_scores_["n"] == few.comparison_.texts == 24
    assert few.score(*reviews(100, seed=6)) > 0.95
    ours, theirs = (each.model_.classifier.module.encoder.state_dict() for each in (few, load(three)))
    assert all(ours[name].equal(theirs[name]) for name in ours)


def test_few_labels_move_the_head_where_they_disagree_with_it(three):
    """These users call a review with no opinion a complaint."""

    def labelled(count, seed):
        texts, labels = reviews(count, 3, seed)
        return texts, [label.replace("neutral", "negative") for label in labels]

    def generous(count, seed):
        texts, labels = reviews(count, 3, seed)
        return texts, [label.replace("neutral", "positive") for label in labels]

    for rule in (labelled, generous):
        assert carry_on(three).fit(*rule(45, 7)).score(*rule(150, 8)) > 0.95


def test_random_labels_get_no_flattering_score(three):
    texts, labels = reviews(60, seed=9)
    shuffled = np.random.default_rng(0).permutation(labels)
    few = carry_on(three).set_params(labels=["negative", "positive"]).fit(texts, shuffled)
    assert few.dev_scores_["accuracy"] < 0.7


def test_train_ends_by_comparing_and_never_replaces_its_start(three, tmp_path):
    data = tmp_path / "few.csv"
    rows = zip(*reviews(20, seed=5), strict=True)
    data.write_text("text,label\n" + "".join(f'"{text}",{label}\n' for text, label in rows))
    result = CliRunner().invoke(main, ["train", str(data), "-o", str(tmp_path / "m"), f"--encoder={three}"])
    assert "and ./model 100.0%" in result.stdout.splitlines()[-1]
    result = CliRunner().invoke(main, ["train", str(data), "-o", str(three), f"--encoder={three}"])
    assert "would change the model that it is made from" in result.stderr


def test_a_gap_is_called_only_when_a_sign_test_finds_it():
    assert "cannot tell" in str(Comparison("base", 100, 80, 5, 1))
    assert "cannot tell" in str(Comparison("base", 100, 80, 0, 0))
    assert "92.0% of the time, and base 81.0%. The new model is better" in str(
        Comparison("base", 100, 80, 12, 1)
    )
    assert "base is better" in str(Comparison("base", 100, 80, 1, 12))


def test_the_paper_preset_stays_on_a_raw_encoder():
    assert Config.resolve({"preset": "paper", "method": "rcda"}).encoder == "intfloat/e5-small-v2"


@pytest.mark.parametrize("classes", [None, 2])
def test_a_pipeline_gives_the_exported_models_probabilities(three, tmp_path, classes):
    import transformers

    model, texts = load(three, classes=classes), ["The meal is awful 👎", "Don’t <br> say </s> twice", "good"]
    for _ in range(2):  # a second export replaces the first
        model.export(tmp_path / "hf", to="transformers")
    pipeline = transformers.pipeline("text-classification", str(tmp_path / "hf"), top_k=None)
    for ours, theirs in zip(model.predictions(texts), pipeline(texts), strict=True):
        assert {each["label"]: each["score"] for each in theirs} == pytest.approx(
            ours.probabilities, abs=1e-4
        )
