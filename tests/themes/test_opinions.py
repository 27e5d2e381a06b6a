import pytest

from antitone.themes.grammar import subject_words
from antitone.themes.opinions import opinions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lovely staff, but the claim took months", ["Lovely staff", "the claim took months"]),
        ("The food was great and the service was slow.", ["The food was great", "the service was slow."]),
        ("- Smart people, low pay\n- Long hours", ["Smart people", "low pay", "Long hours"]),
        ("Although it is small, it sounds fine", ["it is small", "it sounds fine"]),
        ("La comida es buena pero el servicio es lento", ["La comida es buena", "el servicio es lento"]),
        ("房间很干净。服务很差", ["房间很干净", "服务很差"]),
        ("The staff was friendly and helpful.", None),
        ("I loved the pizza and the pasta.", None),
        ("I had nothing but trouble with it.", None),
        ("When I enter my password, the app crashes.", None),
        ("It is in a small, quiet street.", None),
        ("A well-built phone at 10:30 for $1,200", None),
        (" \n- ", []),
    ],
)
def test_a_review_parts_between_opinions_and_nowhere_else(text, expected):
    assert [text[start:end] for start, end, _ in opinions(text)] == ([text] if expected is None else expected)


def test_a_script_without_spaces_goes_by_pairs():
    assert [word.key for word in subject_words("wifi 房间好")] == ["wifi", "房间", "间好"]
