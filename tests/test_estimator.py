import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from antitone import InputError, load
from toy import reviews, small


def test_scikit_learns_tools_work():
    texts, labels = reviews(200)
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), small())
    assert cross_val_score(pipeline, np.array(texts), labels, cv=2, scoring="roc_auc").min() > 0.95
    search = GridSearchCV(small(), {"epochs": [1, 3]}, cv=2, scoring="neg_log_loss").fit(texts, labels)
    assert search.best_params_ == {"epochs": 3}


def test_pickles_and_clones_of_a_loaded_model_predict_alike(dual, tmp_path):
    texts, labels = reviews(400)
    dual.save(tmp_path / "model")
    for copy in (pickle.loads(pickle.dumps(dual)), clone(load(tmp_path / "model")).fit(texts, labels)):
        np.testing.assert_array_equal(copy.predict_proba(texts), dual.predict_proba(texts))


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        np.array,
        pl.Series,
        lambda v: pd.Series(v, index=range(len(v), 0, -1)),
        lambda v: pd.DataFrame({"a": v}),
    ],
)
def test_columns_of_any_kind_give_the_same_model(column, plain):
    texts, labels = reviews(400)
    classifier = clone(plain).fit(column(texts), column(labels))
    np.testing.assert_array_equal(classifier.predict_proba(column(texts)), plain.predict_proba(texts))


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (["neg", "mid", "pos"], None),
        ([-1, 2, 10], None),
        ([1.0, 2.5, 4.0], None),
        (["z", "a", "m"], ["z", "a", "m"]),
    ],
)
def test_labels_keep_their_type_and_columns_follow_classes(names, order, tmp_path):
    texts, labels = reviews(300, 3)
    labels = [names[["negative", "neutral", "positive"].index(label)] for label in labels]
    small(epochs=4, labels=order).fit(texts[::-1], labels[::-1]).save(tmp_path / "model")
    classifier = load(tmp_path / "model")
    assert (classifier.labels_.tolist(), classifier.classes_.tolist()) == (names, sorted(names))
    assert classifier.predict(texts).tolist() == labels
    assert classifier.classes_[classifier.predict_proba(texts).argmax(1)].tolist() == labels


def test_every_row_gets_an_answer(dual):
    probabilities = dual.predict_proba(pd.Series(["", None, "null", "half \ud83d"], dtype=object))
    np.testing.assert_allclose(probabilities.sum(1), [1] * 4)
    np.testing.assert_array_equal(probabilities[0], probabilities[1])
    assert dual.predict_proba([]).shape == (0, 2)


def test_the_ending_of_a_long_text_counts(plain):
    assert plain.predict(["okay " * 700 + "awful", "okay " * 700 + "great"]).tolist() == [
        "negative",
        "positive",
    ]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", [0], "not one str"),
        (["a", "b"], [0], "2 texts and 1 labels"),
        ([], [], "0 texts"),
        (["a", 3], [0, 1], "Text 1 is the int 3"),
        (["a", "b"], [0, float("nan")], "Label 1 is missing"),
        (["a", "b"], [1, 1], "at least two classes"),
        (["a", "b"], ["ham", "spam"], "labels="),
        (pd.DataFrame({"a": ["a"], "b": ["b"]}), [0], "Select one column"),
        (["a" * 1_000_001], [0], "over 1,000,000 characters"),
    ],
)
def test_bad_input_is_refused_before_training(texts, labels, message):
    classifier = small()
    with pytest.raises(InputError, match=message):
        classifier.fit(texts, labels)
    with pytest.raises(NotFittedError):
        classifier.predict(["a"])


def test_the_first_fit_of_a_process_leaves_its_randomness_alone():
    script = """if True:
        import pickle, random, numpy, torch, toy
        def state():
            return pickle.dumps([random.getstate(), numpy.random.get_state(), torch.get_rng_state().numpy()])
        before = state()
        toy.small(epochs=1, min_batches=0).fit(*toy.reviews(20))
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
