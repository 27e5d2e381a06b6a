import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.data.labels import LabelScale
from antitone.errors import InputError


@pytest.mark.parametrize(
    "names",
    [
        ("neg", "mid", "pos"),
        ("1", "3", "5"),
        ("-1", "0", "+1"),
        ("2", "9", "10"),
        ("1 star", "2.5 stars", "Four stars"),
        ("★☆☆☆☆", "★★★☆☆"),
        ("False", "True"),
        ("no", "yes"),
        ("Very_Negative", "somewhat negative", "mixed", "positive", "very-positive"),
        ("terrible", "poor", "fair", "good", "very good", "excellent"),
        ("thumbs down", "Thumbs Up"),
        ("Not Recommended", "Recommended"),
        ("disliked", "liked"),
        ("LABEL_0", "LABEL_1"),
    ],
)
def test_order_comes_from_meaning(names):
    assert LabelScale.infer(names[::-1]).names == names
    assert LabelScale.infer(sorted(names)).names == names


def test_spellings_are_one_label_named_by_the_commonest():
    values = ["POS", "Positive", "positive ", "Positive", "neg"]
    scale = LabelScale.infer(values)
    assert scale.names == ("neg", "Positive")
    assert scale.encode(values).tolist() == [1, 1, 1, 1, 0]
    assert scale.encode([]).dtype == "int64"


@pytest.mark.parametrize("value", ["4", " 4.0", "4,0", "4 stars", "4/5", "4.0 out of 5 stars", "4E+00", 4])
def test_number_spellings(value):
    assert LabelScale(("1", "4", "5")).index(value) == 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["bad", "good", "great"], "'great'.*'good'.*--labels"),
        (["bad", "mixed", "neutral"], "'neutral'.*'mixed'.*--labels"),
        (["apple", "pear"], "'apple'.*--labels"),
        (["1", "1", "positive"], "'positive'.*--labels"),
        (["pos", "Positive"], "at least two classes"),
        ([], "no labels"),
        (["0", "1", "nan"], "'nan' is missing"),
        ([str(n) for n in range(21)], "more than 20"),
    ],
)
def test_unclear_labels_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        LabelScale.infer(values)


def test_a_given_order_wins_and_keeps_the_spelling_of_the_data():
    assert LabelScale.infer(["A+", "A-", "A"], ["b", "a-", "a", "a+"]).names == ("A-", "A", "A+")
    assert LabelScale.infer(["1", "2"], ["2", "1"]).names == ("2", "1")
    assert LabelScale.infer(["great", "good"], ["good", "great"]).names == ("good", "great")


def test_a_given_order_names_each_label_once():
    with pytest.raises(InputError, match="'c' is not one of 'a', 'b'"):
        LabelScale.infer(["a", "c"], ["a", "b"])
    with pytest.raises(InputError, match="twice"):
        LabelScale.infer(["neg", "pos"], ["neg", "pos", "Positive"])


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-5, 10), min_size=2).filter(lambda numbers: len(set(numbers)) > 1), st.data())
def test_any_spelling_of_numbers_encodes_to_their_rank(numbers, data):
    forms = st.sampled_from(["{}", " {} ", "{}.0", "{},00", "{} Stars"])
    values = [data.draw(forms).format(number) for number in numbers]
    ranks = [sorted(set(numbers)).index(number) for number in numbers]
    assert LabelScale.infer(values).encode(values).tolist() == ranks
