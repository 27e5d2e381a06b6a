from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.rewriting.editor.spelling import Spelling
from antitone.text.edits import apply_edits


def edited(text, written):
    return apply_edits(text, [change.edit for change in Spelling(text).changes(Spelling(written))])


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("so  good\u00a0here ", "so good here"),
        ("I do n't like it , “really”", 'I don\'t like it, "really"'),
        ("arrived😡😡 late, see https://a.b/c <3", "arrived late, see 3"),
        ("I DON’T love the café &amp; TV", "I don't love the cafe & TV"),
        ("I LOVE IT", "I love it"),
    ],
)
def test_the_editor_reads_plain_text(text, plain):
    assert Spelling(text).plain == plain


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("so  good\u00a0here ", "so bad here", "so  bad\u00a0here "),
        ("Great at $4.99, v2.1!", "Bad at $4.99, v2.1!", "Bad at $4.99, v2.1!"),
        ("Would recommend {it} ~", "Would not recommend it", "Would not recommend {it} ~"),
        ("Not good 🙃.", "Good.", "Good 🙃."),
        ("it is not good .", "it is good.", "it is good ."),
        ("It’s a café I like", "It's a cafe I don't like", "It’s a café I don’t like"),
        ("I LOVE IT", "I hate it", "I HATE IT"),
        ("An AWFUL end", "An excellent end", "An EXCELLENT end"),
        ("good but slow", "good, fast", "good, fast"),
        ("It works.", "It works badly.", "It works badly."),
        ("i like Tom", "I dislike tom", "I dislike tom"),
        ("i do like it", "I do hate it", "i do hate it"),
    ],
)
def test_only_the_changed_words_are_touched(text, written, expected):
    assert edited(text, written) == expected


_TEXTS = st.lists(
    st.tuples(st.sampled_from(["ab", "cd", "not", "e", ",", "-", "(", "."]), st.sampled_from([" ", "  "])),
    min_size=1,
    max_size=7,
).map(lambda pieces: "".join(word + gap for word, gap in pieces))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(_TEXTS, _TEXTS)
def test_the_edits_give_the_words_that_were_written(text, written):
    edits = [change.edit for change in Spelling(text).changes(Spelling(written))]
    assert all(one.end <= two.start for one, two in pairwise(edits))
    assert Spelling(apply_edits(text, edits)).plain.replace(" ", "") == written.replace(" ", "")
    words = [[token.plain for token in Spelling(each).tokens] for each in (apply_edits(text, edits), written)]
    assert [word for word in words[0] if word.isalpha()] == [word for word in words[1] if word.isalpha()]
