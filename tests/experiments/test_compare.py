import csv
import json
from dataclasses import asdict

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from antitone import InputError, compare, load
from antitone.cli import main
from antitone.experiments import runs
from antitone.experiments.significance import holm, paired_p_value
from antitone.experiments.summary import markdown_table
from toy import SMALL, branded, reviews

QUICK = ["--encoder=lstm", "--epochs=1", *(f"--set={name}={value}" for name, value in SMALL.items())]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def write(path, texts, labels):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    return path


@pytest.fixture
def trained(monkeypatch):
    """The settings of each run that is really trained."""
    seen, fit_model = [], runs.fit_model

    def spy(train, dev, config, *others, **named):
        seen.append(config)
        return fit_model(train, dev, config, *others, **named)

    monkeypatch.setattr(runs, "fit_model", spy)
    return seen


def test_compare_finds_the_better_method_on_each_test_file_and_writes_its_reports(tmp_path):
    data = write(tmp_path / "train.csv", *branded(600, agreement=1))
    same = write(tmp_path / "same.csv", *branded(100, agreement=1, seed=1))
    turned = write(tmp_path / "turned.csv", *branded(200, agreement=0, seed=2, noise=0))
    command = ["compare", data, "--test", same, "--test", turned, "--seeds=2", "-o", tmp_path / "out", *QUICK]
    result = run(*command, "--methods=Robust, plain")
    found = json.loads((tmp_path / "out" / "comparison.json").read_text())
    robust, plain = found["methods"]
    cell = robust["tests"]["turned.csv"]
    assert found["baseline"] == "plain" and plain["tests"]["turned.csv"]["p_value"] is None
    assert cell["difference"] > 0.3 > robust["tests"]["same.csv"]["difference"]
    assert 0 <= cell["p_value"] < 0.2
    assert cell["spread"] == pytest.approx(np.std(cell["by_seed"], ddof=1)) and robust["seconds"] > 0
    model = load(tmp_path / "out" / "runs" / robust["models"][1])
    assert model.score(*branded(200, agreement=0, seed=2, noise=0)) == cell["by_seed"][1]
    shown = f"{100 * cell['accuracy']:.2f} ±"
    assert shown in result.stdout and shown in (tmp_path / "out" / "comparison.md").read_text("utf-8")
    assert (tmp_path / "out" / "comparison.png").read_bytes().startswith(b"\x89PNG")


def test_finished_runs_are_kept_and_a_change_never_reuses_one(tmp_path, trained):
    data = write(tmp_path / "train.csv", *reviews(100))
    command = ["compare", data, "--seeds=1", "-o", tmp_path / "out", *QUICK, "--set=min_batches=2", "--json"]
    first = run(*command, "--methods=plain,dsa,two-plain").stdout
    assert [(each.method, each.seed) for each in trained] == [("plain", 0), ("dsa", 0), ("plain", 1000)]
    assert run(*command, "--methods=plain,dsa,two-plain").stdout == first and len(trained) == 3
    run(*command, "--methods=plain", "--set=dropout=0.1")
    write(data, *reviews(100, seed=5))
    run(*command, "--methods=plain")
    lexicon = tmp_path / "words.csv"
    for antonym in ("bad", "poor"):
        lexicon.write_text(f"word,pos,antonyms\ngood,ADJ,{antonym}\n")
        run(*command, "--methods=plain", f"--set=lexicon={lexicon}")
    assert len(trained) == 7


def test_every_method_gets_the_same_trials_and_dev_chooses(tmp_path, trained):
    data = write(tmp_path / "train.csv", *reviews(200))
    flags = ["--methods=plain,synda", "--seeds=2", "--tune=learning_rate=1e-9,0.01", "--json"]
    found = json.loads(run("compare", data, "-o", tmp_path / "out", *QUICK, *flags).stdout)
    assert [each["tuned"] for each in found["methods"]] == [{"learning_rate": 0.01}] * 2
    assert [(each.seed, each.learning_rate) for each in trained] == [(0, 1e-9), (0, 0.01), (1, 0.01)] * 2


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--methods=plain,magic", "has no 'magic'"),
        ("--methods=,", "Choose from robust"),
        ("--tune=dropout=0.1,7", "from 0 to 0.9, not 7"),
        ("--tune=seed=1,2", "cannot vary seed"),
        ("--output=.", "holds something other"),
    ],
)
def test_a_mistake_is_refused_before_any_training(flag, message, tmp_path, trained, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("compare", write(tmp_path / "train.csv", *reviews(100)), *QUICK, flag)
    assert result.exit_code == 2 and message in result.stderr and not trained


def test_the_paired_test_counts_texts_seeds_and_families():
    random = np.random.default_rng(0)
    gaps = random.choice([-1.0, 0, 1], (1, 400), p=[0.05, 0.85, 0.1])
    alone = paired_p_value(gaps, range(400))
    assert alone == pytest.approx(stats.ttest_1samp(gaps[0], 0).pvalue)
    assert paired_p_value(np.tile(gaps, 3), [*range(400)] * 3) == pytest.approx(alone)  # copies add nothing
    one_lucky_seed = np.vstack([np.ones(400), np.zeros((2, 400))])
    assert paired_p_value(one_lucky_seed, range(400)) > 0.3
    assert paired_p_value(np.zeros((3, 50)), range(50)) == 1
    luck = [paired_p_value(random.choice([-1.0, 0, 1], (3, 200)), range(200)) for _ in range(300)]
    assert np.mean(np.array(luck) < 0.05) <= 0.05
    assert holm([0.04, 0.01, 0.5]) == pytest.approx([0.08, 0.03, 0.5])


def test_a_files_name_stays_text_in_markdown():
    assert (
        markdown_table([["<b>a|b</b>\n[c](d) _e_ f_g"]]).splitlines()[0]
        == r"| \<b\>a\|b\</b\> \[c\](d) \_e\_ f_g |"
    )


def test_python_gives_the_commands_comparison_and_shares_its_runs(tmp_path, trained):
    data, settings = reviews(100), SMALL | {"min_batches": 2}
    flags = ["--methods=plain,synda", "--seeds=1", *QUICK, "--set=min_batches=2", "--json"]
    expected = json.loads(
        run("compare", write(tmp_path / "a.csv", *data), "-o", tmp_path / "out", *flags).stdout
    )
    own = {"seeds": 1, "encoder": "lstm", "epochs": 1, "settings": settings, "verbose": False}
    with pytest.warns(UserWarning, match="again: 100 of its 100 texts are in the training data"):
        named = compare(
            *data,
            ["plain"],
            test={"again": data},
            tune={"learning_rate": [1e-9, 0.02], "min_batches": [30]},
            **own,
        )
    assert (named.tests, named.methods[0].tuned) == (
        {"again": 100},
        {"learning_rate": 0.02, "min_batches": 30},
    )
    trained.clear()
    result = compare(*data, ["plain", "synda"], output=tmp_path / "out", **own)
    assert asdict(result) == expected and not trained
    assert f"| synda | {100 * result.methods[1].tests['held out'].accuracy:.2f} |" in str(result)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"methods": ["magic"]}, "Choose from robust"),
        ({"seeds": 0}, "number of runs"),
        ({"tune": {"dropout": 0.1}}, "list of values"),
        ({"settings": {"seed": 1}}, "argument of its own"),
    ],
)
def test_python_names_a_mistake_before_any_training(given, message, trained):
    with pytest.raises(InputError, match=message):
        compare(*reviews(40), encoder="lstm", **given)
    assert not trained


@pytest.mark.parametrize(("others", "width"), [([], 64), (["synda"], 300)])
def test_under_the_paper_preset_every_row_has_the_same_classifier(others, width, trained):
    settings = {"min_batches": 0, "word_reading": "alone", "word_epochs": 1}
    methods, own = ["plain", "word-sentiment", *others], {"encoder": "lstm", "epochs": 1, "verbose": False}
    compare(*reviews(40), methods, seeds=1, preset="paper", settings=settings, **own)
    assert [(each.method, each.hidden_size) for each in trained] == [(method, width) for method in methods]
    assert trained[1].word_training == "policy-gradient"
