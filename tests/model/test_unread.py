"""Texts that a model cannot read, emoji, and answering in fewer classes."""

import csv
import json
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from click.testing import CliRunner
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from antitone import InputError, load
from antitone.cli import main
from antitone.model.grouping import with_classes
from antitone.networks.tokenizers import SubwordTokenizer
from antitone.text.language import is_foreign
from toy import reviews, small

UNREAD = {"": "empty", " <br> ": "empty", "...": "empty", "质量很差": "language", "Ужасный товар": "language"}
UNREAD["iPhone 电池很差"] = "language"
FRENCH = "Excellent produit, je l'adore."


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_an_unread_text_has_no_label_and_says_why(any_model):
    texts = ["The meal is awful", *UNREAD, "The café is superb :)"]
    for results in (
        any_model.predictions(texts),
        any_model.explain(texts),
        any_model.flip(texts, infill=None),
    ):
        assert [each.unread for each in results] == [None, *UNREAD.values(), None]
        assert [each.label for each in results] == ["negative", *[None] * len(UNREAD), "positive"]
    assert "3 of 8 texts got no label. There is nothing to read." in any_model.explain(texts).to_html()


def test_a_model_of_format_1_leaves_them_unread_too():
    folders = [path.parent for path in (Path(__file__).parents[1] / "formats" / "1").rglob("antitone.json")]
    assert folders
    for folder in folders:
        assert [each.unread for each in load(folder).predictions(list(UNREAD))] == list(UNREAD.values())


def test_scikit_learn_gets_the_training_prior_and_a_warning():
    texts, labels = reviews(200)
    classifier = small().fit(texts + texts[1::2] * 2, labels + labels[1::2] * 2)
    with pytest.warns(UserWarning, match="1 of 2 texts were not read"):
        found = classifier.predict_proba(["", "The meal is awful"])
    assert found[0] == pytest.approx([0.25, 0.75], abs=0.04)
    assert found[1, 0] > 0.5


def test_a_model_reads_the_script_that_it_learnt_from():
    classifier = small().fit(["это плохо", "это хорошо"] * 20 + ["так плохо", "так хорошо"], [0, 1] * 21)
    assert [each.unread for each in classifier.predictions(["хорошо", "very good"])] == [None, "language"]


def test_evaluate_and_audit_report_unread_texts_apart(plain):
    texts, labels = reviews(20, seed=1)
    given = [*texts, "质量很差", FRENCH], [*labels, "negative", "positive"]
    scores = plain.evaluate(*given)
    assert (scores.n, scores.unread, scores.foreign) == (21, {"language": 1}, 1)
    assert "leaving out 1 that are in a language" in plain.audit(*given).to_html()
    with pytest.raises(InputError, match="base-multilingual"):
        plain.evaluate(["质量很差"], ["negative"])


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".jsonl"])
def test_predict_keeps_unread_rows_and_counts_them(dual, tmp_path, suffix):
    dual.save(tmp_path / "model")
    output = tmp_path / f"out{suffix}"
    result = run(
        "predict",
        tmp_path / "model",
        "--text=质量很差",
        "--text=The meal is awful",
        f"--text={FRENCH}",
        "-o",
        output,
    )
    assert "1 of 3 texts got no label" in result.stderr
    assert "1 of 3 texts did not look English" in result.stderr
    lines = [] if suffix == ".parquet" else output.read_text("utf-8-sig").splitlines()
    rows = {
        ".csv": lambda: list(csv.DictReader(lines)),
        ".jsonl": lambda: list(map(json.loads, lines)),
        ".parquet": lambda: pyarrow.parquet.read_table(output).to_pylist(),
    }[suffix]()
    assert [
        rows[0][name] or None for name in ("predicted_label", "probability_negative", "deciding_side")
    ] == [None] * 3
    assert rows[1]["predicted_label"] == "negative"


def test_another_language_is_not_rewritten(plain):
    result = plain.flip([FRENCH], to="negative", infill=None)[0]
    assert (result.foreign, result.rewrites) == (True, [])


def test_terse_english_is_not_foreign():
    terse = [
        "Great app",
        "gud app",
        "Nice",
        "ok",
        "Worst app ever",
        "Super nice driver",
        "Total scam",
        "10/10 👍",
    ]
    assert not any(map(is_foreign, terse))
    assert all(map(is_foreign, [FRENCH, "Sehr schlecht", "No funciona", "Ottimo prodotto"]))


def test_an_encoder_from_scratch_reads_emoji_that_it_never_met(plain, tmp_path):
    plain.save(tmp_path / "model")
    texts = [f"The meal is {emoji}" for emoji in ("👎🏽", "🤬", "😡😡", "👍", "❤️", "😍")]
    assert list(load(tmp_path / "model").predict(texts)) == ["negative"] * 3 + ["positive"] * 3


def test_a_pretrained_encoder_reads_emoji_as_words():
    words = ["[UNK]", "a", "thumbs", "down", "bad", "red", "heart", "great"]
    backend = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    ids = SubwordTokenizer.adapt(backend, 0).encode(["a👎🏽❤️"])[0]
    assert [words[number] for number in ids] == words[1:]


def test_a_model_answers_in_fewer_classes_and_saves_so(tmp_path):
    classifier, texts = small(epochs=1).fit(*reviews(100, 5)), reviews(10, 5, seed=1)[0]
    five = classifier.model_.probabilities(texts)
    sums = np.column_stack([five[:, :2].sum(1), five[:, 2], five[:, 3:].sum(1)])
    np.testing.assert_allclose(with_classes(classifier.model_, 3).probabilities(texts), sums)
    classifier.model_ = with_classes(classifier.model_, 2)
    classifier.save(tmp_path / "two")
    two = load(tmp_path / "two")
    assert list(two.labels_) == ["negative", "positive"]
    np.testing.assert_allclose(two.predict_proba(texts), sums[:, ::2] / sums[:, ::2].sum(1, keepdims=True))
