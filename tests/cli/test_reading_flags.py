import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from antitone.cli import main
from toy import reviews, small

CASES = Path(__file__).parents[1] / "data" / "cases"


@pytest.fixture(scope="module")
def model(plain, tmp_path_factory):
    plain.save(path := tmp_path_factory.mktemp("flags") / "model")
    return path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def stars(count):
    texts, labels = reviews(count)
    ratings = [(4 if label == "positive" else 1) + n // 2 % 2 for n, label in enumerate(labels)]
    return [*texts, "It is here"], [*ratings, 3]


def test_a_binary_model_is_scored_and_audited_on_stars(model, tmp_path):
    with (path := tmp_path / "stars.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "stars"), *zip(*stars(20), strict=True)])
    result = run("evaluate", model, path, "--json")
    assert (json.loads(result.stdout)["n"], json.loads(result.stdout)["accuracy"]) == (20, 1)
    assert "left out 1 of 21 rows" in result.stderr
    assert json.loads(run("audit", model, path, "--classes", 2, "--json").stdout)["scores"]["n"] == 20


def test_python_matches_by_side_too(plain):
    texts, ratings = stars(20)
    with pytest.warns(UserWarning) as warned:
        assert plain.evaluate(texts, ratings).n == 20
        assert plain.score(texts[::-1], [3, *ratings[-2:0:-1], 6 - ratings[0]], [9] + [1] * 19 + [19]) == 0.5
    assert any("left out 1 of 21 rows" in str(each.message) for each in warned)
    assert small(epochs=1).set_params(classes=2).fit(texts, ratings).labels_.tolist() == [
        "negative",
        "positive",
    ]


def test_the_flags_reach_the_reader(model):
    def scored(name, *flags):
        return json.loads(run("evaluate", model, CASES / name, "--json", *flags).stdout)["n"]

    assert scored("irrelevant_label_among_sentiments.csv", "--skip-label", "Irrelevant") == 6
    assert scored("one_row_cut_short.csv", "--skip-bad-rows") == 4
    flags = "--text-column", "Review", "--text-column", "Review Text"
    first = run("predict", model, CASES / "titles_under_review.csv", "--json", *flags).stdout.splitlines()[0]
    assert json.loads(first)["text"] == "Super\nThe kettle boils fast and looks lovely."
    path = CASES / "short_windows_1252.csv"
    assert "Itís great" in run("predict", model, path, "--encoding", "mac-roman").stdout
    assert "no encoding 'hex'" in run("predict", model, path, "--encoding", "hex", status=2).stderr


def test_joined_inputs_name_their_file(model, tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in paths:
        path.write_text("good food\n")
    run("predict", model, *paths, "-o", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        assert [row["source_file"] for row in csv.DictReader(file)] == [path.as_posix() for path in paths]
