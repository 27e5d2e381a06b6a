import pytest

from antitone.rewriting.editor.drafts import Sentence
from antitone.rewriting.editor.guards import mend
from antitone.rewriting.editor.spelling import Spelling


def mended(text, written):
    """The words of `text` that end in a star are marked."""
    spelling = Spelling(text.replace("*", ""))
    marks = [float(f"{token.plain}*" in text) for token in spelling.tokens]
    rewrite = mend(Sentence(spelling, -1, marks=marks), Spelling(written))
    return rewrite and rewrite.text


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("a good* room", "a awful room", "an awful room"),
        ("The hotell was good*", "The hotel was bad", "The hotell was bad"),
        ("Good* food at the place by the sea", "Bad food at the place", "Bad food at the place by the sea"),
        ("I give it 9*/10", "I give it 2/10", "I give it 2/10"),
        ("Five* stars*", "One star", "One star"),
        ("Very Good* App", "Very Bad App", "Very Bad App"),
    ],
)
def test_needless_changes_are_undone(text, written, expected):
    assert mended(text, written) == expected


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Great* at $4.99", "Bad at $25"),
        ("It took 5 minutes, good*", "It took 50 minutes, bad"),
        ("I got it at Best* Buy and love* it", "I got it at Worst Buy and hate it"),
        ("the help from Zentro was good*", "the help from nobody was bad"),
        ("the food is good*", "the food is Kivara"),
        ("the food is good*", "the food is ungoodest"),
        ("the food is great*", "the food is crap"),
        ("I give it 9*/10", "I give it 10/10"),
        ("the food is good*", "the food is good"),
        ("good*", ""),
    ],
)
def test_a_changed_fact_or_an_unfit_word_spoils_the_rewrite(text, written):
    assert mended(text, written) is None
