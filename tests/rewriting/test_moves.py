import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.rewriting.moves import find_sites, mirror
from antitone.text.edits import Edit, apply_edits, merge_edits, replace_words
from antitone.text.sentences import sentences
from antitone.text.sentiment import senses, table
from antitone.text.words import split_words, word_keys


def sites(text):
    return find_sites(text, split_words(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great at $4.99, v2.1!", "Bad at $4.99, v2.1!"),
        ("I DON'T love the U.K. cut", "I love the U.K. cut"),
        ("so \u00a0good", "so \u00a0bad"),
        ("an awful ending", "a good ending"),
        ("she loved it", "she hated it"),
        ("the best meals", "the worst meals"),
        ("two messes", "two masterpieces"),
        ("a smarter film, cleverly made", "a stupider film, stupidly made"),
        ("I don’t like it", "I like it"),
        ("I do n't like it", "I like it"),
        ("We didn't enjoy it at all.", "We enjoyed it."),
        ("It doesn't work", "It works"),
        ("I can’t recommend any of it", "I can recommend some of it"),
        ("I wo n't enjoy it", "I will enjoy it"),
        ("Not good!", "Good!"),
        ("It is not even funny", "It is funny"),
        ("neither funny nor clever", "both funny and clever"),
        ("It lacks charm", "It has charm"),
        ("I recommend it", "I don't recommend it"),
        ("I would recommend it", "I would not recommend it"),
        ("It was far too slow", "It was very fast"),
        ("We had fun", "We had trouble"),
        ("It is love", "It is hate"),
        ("No, good", "No, bad"),
        ("pure crap", "pure gold"),
        ("A waste of time. 2/10", "A great use of time. 9/10"),
        ("Five stars", "One star"),
        ("I have never been so happy", "I have never been so unhappy"),
        ("It is not only good", "It is not only bad"),
        ("arrived😡", "arrived😍"),
        ("Good food, rude staff.", "Bad food, friendly staff."),
    ],
)
def test_the_likeliest_moves_reverse_a_text_and_touch_nothing_else(text, expected):
    assert mirror(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "the work of a cat like mine",
        "Well, it came as well",
        "the special effects and the bad guy",
        "We went to Best Buy on 2/10/2020",
        "a horror film from Toronto",
    ],
)
def test_words_that_only_look_like_sentiment_stay(text):
    assert mirror(text) == text


def test_a_negation_takes_the_side_opposite_its_word():
    assert [site.side for site in sites("not bad, not good, and dull")] == [1, -1, -1]


def test_an_unsure_adjective_is_sure_beside_a_sure_one():
    assert [site.sure for site in sites("a cold room")] == [False]
    assert [site.sure for site in sites("cold and rude")] == [True, True]


def test_no_word_is_its_own_opposite_and_sure_opposites_are_on_the_other_side():
    checked = 0
    for keys, found in table().items():
        for sense in found:
            for opposite in sense.opposites:
                assert tuple(word_keys(opposite)) != keys
                sides = {each.side for each in senses(*word_keys(opposite)) if each.sure and each.side}
                assert sides != {sense.side}, (keys, opposite)
                checked += 1
    assert checked > 10_000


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


def test_a_move_that_clashes_with_an_earlier_one_is_left_out_whole():
    first, clashing, free = [Edit(2, 5, "x")], [Edit(0, 1, "y"), Edit(4, 6, "z")], [Edit(5, 5, "w")]
    assert merge_edits([first, clashing, free, free]) == [*first, *free]


def test_sentences_end_at_their_marks_but_not_at_abbreviations():
    text = "Mr. Bean paid $4.99 in the U.K. too. Bad!Good<br />So... fine"
    parts = [text[start:end] for start, end in sentences(text)]
    assert parts == ["Mr. Bean paid $4.99 in the U.K. too. ", "Bad!", "Good<br />", "So... ", "fine"]


PIECES = (
    "a An GOOD awful is not Not n't do did can't never even any at all too no film like loved , . - 2/10 😡"
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " ", " ", " \n"])), max_size=9)
)
def test_every_move_is_a_set_of_edits_that_do_not_overlap(pieces):
    text = "".join(word + gap for word, gap in pieces)
    for site in sites(text):
        for move in site.moves:
            bounds = [bound for edit in sorted(move.edits) for bound in (edit.start, edit.end)]
            assert bounds == sorted(bounds) and bounds[0] >= 0 and bounds[-1] <= len(text)


@settings(derandomize=True, deadline=None)
@given(st.text("ab. !\n,", max_size=30), st.integers(1, 60))
def test_sentences_cover_the_text_and_none_is_long(unit, repeats):
    parts = [(unit * repeats)[start:end] for start, end in sentences(unit * repeats)]
    assert "".join(parts) == unit * repeats and all(0 < len(part) <= 400 for part in parts)
