import pytest

from antitone import InputError
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon


@pytest.fixture(scope="module")
def wordnet():
    return Candidates(Lexicon.open(), {})


@pytest.mark.parametrize(
    ("word", "replacement"),
    [
        ("good", "bad"),
        ("loved", "hated"),  # tense
        ("loves", "hates"),
        ("happier", "unhappier"),  # degree
        ("movies", "films"),  # a noun takes a synonym, in its own number
        ("fascinating", "uninteresting"),  # only through "similar to"
    ],
)
def test_replacements_follow_the_papers_rules(wordnet, word, replacement):
    assert replacement in wordnet.replacements(word, 100)


@pytest.mark.parametrize("word", ["the", "not", "never", "is", "zzqx", "4.99", ""])
def test_other_words_stay(wordnet, word):
    assert wordnet.replacements(word, 3) == []


def test_the_top_k_go_by_training_frequency_even_for_an_unseen_word():
    candidates = Candidates(Lexicon.open(), {"tedious": 9, "boring": 5, "uninteresting": 1})
    assert candidates.replacements("fascinating", 2) == ["tedious", "boring"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "\ufeffWord\tPOS\tCount\tAntonyms\tSynonyms\r\n\r\nLit\tadj\t\tmid, naff\t\t\r\n"),
        ("a.csv", "Our slang\n\nantonyms;pos;word\nmid naff;ADJ;lit\n;;\n"),
        ("a.jsonl", '{"word": "lit", "pos": "ADJ", "count": 2, "antonyms": "mid; naff"}'),
    ],
)
def test_a_users_table_replaces_wordnet(name, content, tmp_path):
    (tmp_path / name).write_bytes(content.encode())
    candidates = Candidates(Lexicon.open(str(tmp_path / name)), {"naff": 1})
    assert candidates.replacements("lit", 3) == ["naff", "mid"]
    assert candidates.replacements("good", 3) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,pos,antonyms\nlit,ADJ,mid\nmid,adjective,lit\n", r"slang\.csv, row 3"),
        ("lit,ADJ,mid\nmid,ADJ,lit\n", "needs a header"),
        ("word,pos,antonyms\n", "has no rows"),
    ],
)
def test_a_bad_table_is_refused(content, message, tmp_path):
    (tmp_path / "slang.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        Lexicon.open(str(tmp_path / "slang.csv"))
