import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.data.examples import Examples
from antitone.data.labels import LabelScale
from antitone.data.splits import split
from antitone.errors import InputError


def examples(labels, texts=None, groups=None):
    scale = LabelScale.infer(labels)
    return Examples(texts or [f"text {n}" for n in range(len(labels))], scale.encode(labels), scale, groups)


def test_each_class_gives_its_share():
    train, dev = split(examples(["0"] * 95 + ["1"] * 5), 0.2, seed=0)
    assert np.bincount(dev.labels).tolist() == [19, 1]
    assert np.bincount(train.labels).tolist() == [76, 4]


def test_tiny_classes_keep_a_row_to_train_on():
    train, dev = split(examples(list("11553")), 0.1, seed=0)
    assert sorted(train.labels) == [0, 1, 2]
    assert sorted(dev.labels) == [0, 2]


def test_the_seed_alone_decides():
    data = examples(list("01") * 50)
    np.random.seed(1)
    first = split(data, 0.2, seed=7)[1].texts
    assert np.random.random() == np.random.RandomState(1).random()
    assert split(data, 0.2, seed=7)[1].texts == first != split(data, 0.2, seed=8)[1].texts


def test_a_much_repeated_text_does_not_swamp_dev():
    texts = ["Good"] * 80 + [f"text {n}" for n in range(120)]
    for seed in range(5):
        dev = split(examples(["1"] * 100 + ["0"] * 100, texts), 0.1, seed)[1]
        assert np.bincount(dev.labels).tolist() == [10, 10]


def test_nothing_to_hold_out_is_named():
    with pytest.raises(InputError, match=r"duplicates.*--dev"):
        split(examples(list("001"), ["so good", "So  Good", "bad"]), 0.1, seed=0)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("012"), st.sampled_from(["", "", "a", "b", "c"]))),
    st.floats(0.01, 0.99),
)
def test_duplicates_and_pairs_never_straddle(rows, share):
    rows = [*rows, (100, "0", ""), (101, "0", ""), (102, "1", "")]
    texts = [f"TEXT  {row[0]}" if n % 2 else f"text {row[0]}" for n, row in enumerate(rows)]
    data = examples([row[1] for row in rows], texts, [row[2] for row in rows])
    train, dev = split(data, share, seed=0)
    assert sorted(train.texts + dev.texts) == sorted(texts)
    assert not {text.split()[1] for text in train.texts} & {text.split()[1] for text in dev.texts}
    assert set(train.groups) & set(dev.groups) <= {""}
    assert set(train.labels) == set(data.labels)
    assert 0 in dev.labels
