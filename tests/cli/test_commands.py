import csv
import json
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from antitone import load
from antitone.cli import main
from toy import SMALL, branded, reviews, two_fields


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def rows(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def write(path, table):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(table)
    return path


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write(
        tmp_path_factory.mktemp("data") / "reviews.csv",
        [("Review", "Sentiment"), *zip(*reviews(400), strict=True)],
    )


@pytest.fixture(scope="module")
def model(data):
    settings = data.with_name("settings.toml")
    settings.write_text(
        "".join(f"{name} = {value}\n" for name, value in SMALL.items()) + "seed = 1\ntau = 0.5"
    )
    path = data.with_name("model")
    flags = ["--method", "rcda", "--encoder", "lstm", "--epochs", 4, "--config", settings]
    flags += ["--set", "tau=1", "--seed", 0]
    result = run("train", data, "-o", path, *flags)
    assert result.stdout.startswith("Saved"), result.stderr
    assert "reinforcement 1/4" in result.stderr
    return path


def test_the_command_trains_the_model_that_python_does(model, dual):
    texts = reviews(20, seed=3)[0]
    assert load(model).predictions(texts) == dual.predictions(texts)
    assert sorted(path.name for path in model.parent.iterdir()) == ["model", "reviews.csv", "settings.toml"]
    assert "Flip rate" in (model / "curves.svg").read_text()


def test_predict_prints_a_line_for_each_text(model):
    results = rows(run("predict", model, "-", "--json", stdin="The meal is good.\nNA\nThe room is awful!\n"))
    assert [row["text"] for row in results] == ["The meal is good.", "NA", "The room is awful!"]
    assert (results[0]["label"], results[2]["label"]) == ("positive", "negative")
    for row in results:
        assert max(row["probabilities"], key=row["probabilities"].get) == row["label"]
        assert row["side"] in ("original", "antonymous")


def test_predict_keeps_the_other_columns(model, tmp_path):
    table = [
        ["id", "text"],
        ["007", 'A "fine", cheap 3/5\nthe meal is good'],
        ["008", ""],
        ["009", "It is awful"],
    ]
    assert run("predict", model, write(tmp_path / "in.csv", table), "-o", tmp_path / "out.csv").stdout == ""
    with (tmp_path / "out.csv").open(newline="") as file:
        written = list(csv.reader(file))
    assert [row[:2] for row in written] == table
    assert written[0][2:] == [
        "predicted_label",
        "probability_negative",
        "probability_positive",
        "deciding_side",
    ]
    assert (written[1][2], written[3][2]) == ("positive", "negative")


def test_evaluate_scores_a_file(model, tmp_path):
    path = tmp_path / "test.txt"
    path.write_text(
        "POS The meal is good.\nNEG The meal is bad.\nNEG The meal is great.\nNEG The film is poor.\n"
    )
    [scores] = rows(run("evaluate", model, path, "--json"))
    assert (scores["n"], scores["accuracy"], scores["confusion"]) == (4, 0.75, [[2, 1], [0, 1]])
    assert {"macro_f1", "auc", "calibration_error", "accuracy_interval", "per_class"} <= scores.keys()
    assert "75.0% (95% interval 30.1% to 95.4%)" in run("evaluate", model, path).stdout


def test_explain_prints_json_text_and_a_page(model, selective, tmp_path):
    (result,) = rows(run("explain", model, "--text", "😡 The meal is awful!", "--json"))
    assert result.keys() >= {"text", "label", "probabilities", "words"}
    worst = min(result["words"], key=lambda word: word["score"])
    assert (worst["start"], worst["end"], worst["kept"]) == (14, 19, True)

    selective.save(tmp_path / "selector")
    verdict, words = run(
        "explain", tmp_path / "selector", "-", stdin="I think the meal is awful\n"
    ).stdout.splitlines()
    assert verdict.startswith("negative") and verdict.endswith('decided by "I think the meal is awful"')
    assert re.search(r"\[.+\].* awful\(-\d+\.\d\)$", words)

    assert run("explain", model, "--text", "a <superb> meal", "-o", tmp_path / "page.html").stdout == ""
    pages = (tmp_path / "page.html").read_text("utf-8"), load(model).explain(["a <superb> meal"]).to_html()
    assert len({page.partition("<main>")[2] for page in pages}) == 1 and "superb" in pages[0]


def test_explain_spares_files_that_are_not_its_page(model, data, tmp_path):
    texts, page = tmp_path / "texts.html", tmp_path / "page.html"
    texts.write_text("The meal is good.")
    page.write_text("the old page")
    for arguments, message in [
        ([model, data, "-o", data], "end"),
        ([model, texts, "-o", texts], "would overwrite the input"),
        ([tmp_path / "none", texts, "-o", page], "is not a model"),
    ]:
        result = run("explain", *arguments)
        assert result.exit_code == 2 and message in result.stderr
    assert [path.read_text() for path in sorted(tmp_path.iterdir())] == ["the old page", "The meal is good."]


def test_flip_prints_edits(model):
    [row] = rows(run("flip", model, "--text", "The meal is awful.", "--to", "POS", "--json"))
    [rewrite] = row["rewrites"]
    edit = {"start": 12, "end": 17, "new": "good"}
    assert rewrite.pop("probability") > 0.9
    expected = {"text": "The meal is good.", "label": "positive", "flipped": True, "edits": [edit]}
    assert rewrite == expected | {"unreversed": 0}
    assert "no good rewrite" in run("flip", model, "--text", "awful", "--protect", "awful").stdout


@pytest.mark.parametrize("command", ["predict", "explain", "flip"])
def test_escape_codes_and_markup_stay_text(command, model):
    output = run(command, model, "--text", "[red]\x1b]0;title\x07 is awful").stdout
    assert r"[red]\x1b]0;title\x07 is" in output
    assert "\x1b" not in output


def test_grouped_stars_stay_grouped_in_evaluation(tmp_path):
    texts, labels = reviews(200)
    stars = [(4 if label == "positive" else 1) + index // 2 % 2 for index, label in enumerate(labels)]
    path = write(
        tmp_path / "stars.csv", [("text", "stars"), *zip(texts, stars, strict=True), ("It is here", 3)]
    )
    run("train", path, "-o", tmp_path / "model", "--classes", 2, "--method", "plain", "--encoder", "lstm")
    [scores] = rows(run("evaluate", tmp_path / "model", path, "--json"))
    assert (scores["n"], scores["labels"], scores["accuracy"]) == (200, ["negative", "positive"], 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "epochs=0"], "epochs must be"),
        (["--method", "plain", "--shortcut", "Oslo"], "are for --method robust"),
        (["--set", "epochs"], "key=value"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--dev", "missing.csv"], "missing.csv"),
        (["--text-column", "body"], "'body'"),
        (["--labels", "bad,good"], "is not one of"),
        (["--encoder", "no-such/encoder"], "Cannot load the encoder"),
        (["--device", "cuda:9"], "no device"),
        (["--set", "lexicon=missing.tsv"], "missing.tsv"),
    ],
)
def test_a_mistake_gets_a_message_and_spares_the_old_model(flags, message, data, model):
    before = {path: path.read_bytes() for path in model.parent.rglob("*") if path.is_file()}
    result = run("train", data, "-o", model, *flags)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path: path.read_bytes() for path in model.parent.rglob("*") if path.is_file()} == before


def test_training_never_replaces_the_model_that_it_starts_from(data, plain, tmp_path):
    plain.save(tmp_path / "plain")
    result = run(
        "train", data, "-o", tmp_path / "plain", "--method=rcda", f"--set=start_from={tmp_path / 'plain'}"
    )
    assert result.exit_code == 2 and "the model that it is made from" in result.stderr


def test_predict_refuses_what_it_cannot_do(data, model):
    for arguments, message in [
        ([model], "one source"),
        ([data, "--text", "a"], "one source"),
        ([model.with_name("modle"), "--text", "a"], "not a model"),
        ([model, data, "-o", data], "overwrite"),
        ([model, data, "--labels", "positive,negative"], "labels run negative, positive"),
    ]:
        result = run("predict", *arguments)
        assert result.exit_code == 2
        assert message in result.stderr


def test_a_stream_that_cannot_spell_an_emoji_gets_an_escape(model):
    result = CliRunner(charset="cp1252").invoke(main, ["explain", str(model), "--text", "café 😡"])
    assert result.exit_code == 0 and "café" in result.stdout and r"\U0001f621" in result.stdout


def test_help_imports_nothing_heavy():
    script = "import sys, antitone.cli; print({'torch', 'numpy', 'sklearn', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_train_is_robust_by_default_and_ends_with_what_it_neutralised(tmp_path):
    path = write(tmp_path / "brands.csv", [("text", "label"), *zip(*branded(300), strict=True)])
    flags = ["--encoder=lstm", "--epochs=1", "--exempt=kivara", "--shortcut=the meal"]
    lines = run("train", path, "-o", tmp_path / "model", *flags).stdout
    assert "Neutralised 2 shortcuts" in lines and " zentro (" in lines and "kivara" not in lines


def test_a_confounder_column_is_set_aside_and_audited(tmp_path):
    path = write(tmp_path / "fields.csv", [("text", "label", "line"), *zip(*two_fields(300), strict=True)])
    train = "train", path, "-o", tmp_path / "model", "--encoder=lstm", "--epochs=1"
    assert "found no column 'brand'" in run(*train, "--confounder=brand").stderr
    assert "holds the texts or the labels" in run(*train, "--confounder=label").stderr
    assert "are for --method robust" in run(*train, "--confounder=line", "--method=plain").stderr
    assert re.search(r"laptops: [\d.]+% right of", run(*train, "--confounder=line").stdout)
    [found] = rows(run("audit", tmp_path / "model", path, "--confounder=line", "--json"))
    assert {each["name"] for each in found["groups"]} == {"laptops", "meals"}
    assert found["worst_group"]["accuracy"] == min(each["accuracy"] for each in found["groups"])
    assert " (worst)" in run("audit", tmp_path / "model", path, "--confounder=line").stdout


def test_audit_prints_json_or_a_summary_and_writes_its_page(leaning, cured, tmp_path):
    leaning.save(tmp_path / "old")
    cured.save(tmp_path / "new")
    path = write(tmp_path / "brands.csv", [("text", "label"), *zip(*branded(200, 0.9, seed=1), strict=True)])
    [found] = rows(run("audit", tmp_path / "old", path, "--json"))
    assert {each["term"] for each in found["shortcuts"][:2]} == {"zentro", "kivara"}
    assert found["verdict"].startswith("old gets") and found["topics"] == []
    assert found["shortcuts"][0].keys() >= {"term", "label", "count", "effect"}
    result = run("audit", tmp_path / "old", path, "--against", tmp_path / "new", "-o", tmp_path / "a.html")
    assert "pull on old  pull on new" in result.stdout
    page = (tmp_path / "a.html").read_text("utf-8")
    assert ">new</span>" in page and str(tmp_path) not in page


def test_augment_writes_a_file_that_evaluate_reads_as_pairs(model, tmp_path):
    table = [("text", "label"), ("=The meal is good.", "pos"), ("The film is awful!", "neg")]
    path, output = write(tmp_path / "in.csv", table), tmp_path / "out.csv"
    printed = rows(run("augment", model, path, "-o", output, "--json", "--infill=none"))
    assert [len(row["rewrites"]) for row in printed] == [1, 1]
    with output.open(newline="") as file:
        written = list(csv.DictReader(file))
    assert [row["version"] for row in written] == ["original", "rewrite"] * 2
    assert not written[1]["text"].startswith("=") and json.loads(written[1]["edits"])[0]["start"] == 13
    assert "Pair consistency   100.0% of 2 pairs" in run("evaluate", model, output).stdout
    assert "would overwrite the input" in run("augment", model, path, "-o", path).stderr


def test_the_demo_cures_a_shortcut_in_real_reviews(tmp_path):
    result = run("demo", "-o", tmp_path / "model", "--report", tmp_path / "audit.html")
    plain, robust = map(float, re.search(r"against a confound +([\d.]+)% +([\d.]+)%", result.stdout).groups())
    assert "Use robust" in result.stdout and robust > plain + 15 and "goes on with LSTMs" in result.stderr
    assert "-> negative:" in result.stdout and "kivara" in (tmp_path / "audit.html").read_text("utf-8")
    assert load(tmp_path / "model").predict(["I love this great Zentro camera"]).tolist() == ["positive"]
