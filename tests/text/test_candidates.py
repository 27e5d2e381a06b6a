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


def test_a_users_table_replaces_wordnet(tmp_path):
    path = tmp_path / "slang.tsv"
    path.write_bytes(
        "\ufeffWord\tPOS\tCount\tAntonyms\tSynonyms\r\n\r\nLit\tadj\t\tmid, naff\t\t\r\n".encode()
    )
    candidates = Candidates(Lexicon.open(str(path)), {"naff": 1})
    assert candidates.replacements("lit", 3) == ["naff", "mid"]
    assert candidates.replacements("good", 3) == []


def test_a_bad_table_names_its_row(tmp_path):
    path = tmp_path / "slang.tsv"
    path.write_text("lit\tADJ\t1\tmid\t\nmid,ADJ,1,lit,\n")
    with pytest.raises(InputError, match=r"slang\.tsv, row 2"):
        Lexicon.open(str(path))
