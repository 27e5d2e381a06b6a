"""A model answers in two or three classes, when asked to or when the data has no more."""

import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner

from antitone import load
from antitone.cli import main
from toy import SCALES, reviews, small

TWO = SCALES[2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (texts, labels) = tmp_path_factory.mktemp("grouping"), reviews(300, 5)
    stars = [SCALES[5].index(label) + 1 for label in labels]
    small(epochs=3).fit(texts, stars).save(folder / "five")
    small(epochs=2).set_params(classes=3).fit(texts, stars).save(folder / "three")
    two = [*zip(reviews(20)[0], [0, 1] * 10, strict=True), ("", 0), ("NA", 1)]
    for name, rows in ("two", two), ("stars", zip(texts[:20], stars, strict=False)):
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
    return folder


@pytest.fixture
def run(folder, monkeypatch):
    monkeypatch.chdir(folder)

    def run(command):
        result = CliRunner().invoke(main, [*command.split(), "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout.splitlines()[0]), result.stderr

    return run


@pytest.mark.parametrize("command", ["predict", "explain", "flip --infill none"])
def test_a_command_answers_in_the_classes_asked_for(run, command):
    for classes in 2, 3:
        answer, _ = run(f"{command} five --text dreadful --classes {classes}")
        assert answer["label"] == "negative"
        assert command.startswith("flip") or list(answer["probabilities"]) == SCALES[classes]


def test_a_file_of_two_classes_is_scored_without_the_middle_and_empty_rows_are_counted(run):
    scores, notes = run("evaluate three two.csv")
    assert (scores["labels"], scores["n"], scores["accuracy"]) == (TWO, 20, 1)
    assert scores["unread"] == {"empty": 2} and "No text is labelled 'neutral'" in notes
    assert run("evaluate three two.csv --classes 3")[0]["labels"] == SCALES[3]
    assert run("evaluate three stars.csv")[0]["labels"] == SCALES[3]


def test_a_model_of_stars_is_grouped_for_coarser_labels(run):
    scores, notes = run("evaluate five two.csv")
    assert (scores["labels"], scores["accuracy"]) == (TWO, 1)
    assert "Grouped the model's labels" in notes and notes.count("text is in") == 1
    scores, _ = run("evaluate five stars.csv --classes 2")
    assert scores["confusion"] == [[8, 0], [0, 8]]


def test_an_audit_groups_both_models(run):
    result, _ = run("audit three two.csv --against five")
    assert result["scores"]["labels"] == result["against"]["scores"]["labels"] == TWO
    assert result["scores"]["unread"] == {"empty": 2}


def test_augment_keeps_the_middle_unless_told(run):
    assert "No text is labelled" not in run("augment three two.csv --infill none")[1]
    assert run("augment five stars.csv --infill none --classes 2")[0]["label"] == "negative"


def test_load_groups_and_what_it_opens_can_be_saved(folder, tmp_path):
    texts, labels = reviews(10)
    whole, grouped = load(folder / "five").predict_proba(texts), load(folder / "five", classes=2)
    sums = np.column_stack([whole[:, :2].sum(1), whole[:, 3:].sum(1)])
    grouped.save(tmp_path / "two")
    for each in grouped, load(tmp_path / "two"):
        np.testing.assert_allclose(each.predict_proba(texts), sums / sums.sum(1, keepdims=True), rtol=1e-5)
        with pytest.warns(UserWarning, match="reading the labels '1', '2' as 'negative'"):
            assert each.score(["It is awful", "It is poor"], [1, 2]) == 1
    with pytest.warns(UserWarning, match="No text is labelled 'neutral'"):
        assert load(folder / "three").evaluate(texts, labels).labels == TWO


@pytest.mark.parametrize("order", [[3, 2, 1], [0, 2, 1]])
def test_the_sides_of_numbers_in_another_order_survive_grouping(order, tmp_path):
    texts, labels = reviews(150, 3)
    numbers = [order[SCALES[3].index(label)] for label in labels]
    small(epochs=1, labels=order).fit(texts, numbers).save(tmp_path / "model")
    grouped = load(tmp_path / "model", classes=2)
    assert grouped.labels_.tolist() == order[::2] and grouped.model_.scale.sides.tolist() == [-1, 1]
    with pytest.warns(UserWarning, match="left out 50 of 150"):
        assert grouped.score(texts, numbers) > 0.9
