import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.text.words import split_words, word_keys

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Great at $4.99, v2.1!", ["Great", "at", "$", "4.99", ",", "v2.1", "!"]),
        ("I DON'T love the U.K. cut", ["I", "DO", "N'T", "love", "the", "U.K.", "cut"]),
        (f"arrived😡😡{FAMILY} cafe\u0301", ["arrived", "😡", "😡", FAMILY, "cafe\u0301"]),
        ("so\u00a0 good<br />see https://a.example/b?c=1", ["so", "good", "see", "https://a.example/b?c=1"]),
        ("", []),
    ],
)
def test_offsets_cut_out_whole_words(text, written):
    assert [text[word.start : word.end] for word in split_words(text)] == written


@pytest.mark.parametrize("spelling", ["I don’t like it", "I do n't like it", "i DON&#39;T  like<BR>it"])
def test_spellings_of_one_text_have_the_same_keys(spelling):
    assert word_keys(spelling) == ["i", "do", "n't", "like", "it"]


def test_accents_entities_and_links_have_one_key_each():
    assert word_keys("Cafe\u0301 &amp; www.a.example/secret") == ["café", "&", "<link>"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(exclude_characters="<&", exclude_categories=["Cs", "Cc"])))
def test_words_are_in_order_and_leave_out_only_white_space(text):
    words, position = split_words(text), 0
    for word in words:
        assert position <= word.start < word.end
        assert not text[position : word.start].strip()
        position = word.end
    assert not text[position:].strip()
    assert [word.key for word in words] == word_keys(text)
