import pytest

from antitone.text.terms import Terms, inserted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good in New  YORK today", "Good in today"),
        ("New York: good", "good"),
        ("Good. New York. Fine", "Good. Fine"),
        ("Good (New York) food", "Good food"),
        ("Good, New York, food", "Good, food"),
        ("Good #Oslo", "Good"),
        ("Oslo's food", "food"),
        ("Good Oslo Oslo.", "Good."),
        ("York is new, in Oslofjord", "York is new, in Oslofjord"),
        ("Oslo", ""),
    ],
)
def test_a_term_goes_with_the_punctuation_that_set_it_off(text, expected):
    assert Terms(["new york", "Oslo"]).removed(text) == expected


def test_a_term_goes_in_between_words():
    assert [inserted("one two", "X", place) for place in (0, 0.7, 1)] == [
        "X one two",
        "one X two",
        "one two X",
    ]
