import pytest

from antitone.text.candidates import Candidates
from antitone.text.edits import apply_edits, replace_words
from antitone.text.lexicon import Lexicon
from antitone.text.moves import find_moves
from antitone.text.words import split_words


def rewrites(text, protect=()):
    moves = find_moves(text, split_words(text), Candidates(Lexicon.open(), {}), protect)
    return {apply_edits(text, move.edits) for move in moves}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great at $4.99, v2.1!", {"Terrible at $4.99, v2.1!", "Poor at $4.99, v2.1!"}),
        ("I DON'T love the U.K. cut", {"I DO love the U.K. cut", "I DON'T hate the U.K. cut"}),
        ("so \u00a0good", {"so \u00a0bad", "so \u00a0poor"}),
        ("she loved it", {"she hated it"}),
        ("the best meals", {"the worst meals"}),
        ("I can’t", {"I can"}),
        ("I wo n't", {"I will"}),
        ("It is not", {"It is"}),
        ("It was there", {"It was not there"}),
        ("Was it there?", set()),
        ("the work of a cat like mine", set()),
    ],
)
def test_moves_change_only_their_word(text, expected):
    assert {rewrite for rewrite in rewrites(text) if "U.K. cut" in rewrite or "U.K." not in text} == expected


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("an awful ending", "good", "a good ending"),
        ("A good ending", "awful", "An awful ending"),
        ("A GOOD ENDING", "awful", "AN AWFUL ENDING"),
        ("An Awful Ending", "useful", "A Useful Ending"),
        ("a  bad man", "honest", "an  honest man"),
        ("a bad man", "unimportant", "an unimportant man"),
        ("an odd man", "unique", "a unique man"),
    ],
)
def test_the_article_and_the_case_agree(text, new, expected):
    assert apply_edits(text, replace_words(text, split_words(text), {1: new})) == expected


def test_protected_words_and_phrases_stay():
    assert rewrites("I like Prime.", protect=["prime"]) == {"I dislike Prime."}
    assert rewrites("Best Buy: best", protect=["best buy"]) == {"Best Buy: worst"}
    assert rewrites("I don't love it", protect=["don't"]) == {"I don't hate it"}
