import numpy as np
import pytest

from antitone.explain.explanations import Explanation
from antitone.explain.phrases import find_phrases
from antitone.text.passages import Passages

SCORES = {"2": -3, "awful": -4, "dirty": -3, "rude": -2, "lovely": 3, "good": 2, "trouble": -2, "slow": -1}


def polarities(texts):
    keys = [text.lower().split() for text in texts]
    return np.array([sum(SCORES.get(key, 0) for key in own) * (-1) ** ("not" in own) for own in keys], float)


def explained(text, tone="negative"):
    passages, side = Passages([text]), {"negative": -1, "neutral": 0, "positive": 1}[tone]
    scores = np.array([SCORES.get(passages.forms[form], 0.0) for form in passages.words[0]])
    [phrases] = find_phrases(polarities, passages, [scores], [side])
    return Explanation(text, tone, {}, words=[], phrases=phrases, tone=tone)


@pytest.mark.parametrize(
    ("text", "deciding"),
    [
        ("takes FOREVER to charge like 2 to 5 hours", ["takes FOREVER to charge like 2 to 5 hours"]),
        ("Lovely staff, but the room was dirty!!", ["the room was dirty"]),
        ("Good view, dirty room, awful food", ["awful food", "dirty room"]),
        ("Sadly, the check-in at 5:30 was awful", ["Sadly, the check-in at 5:30 was awful"]),
        ("It was nothing but trouble", ["It was nothing but trouble"]),
        ("Lovely\nrude staff<br>we left", ["rude staff"]),
        ("The food was awful. The lift was slow.", ["The food was awful"]),
        ("It is not good", ["It is not good"]),
        ("$5 for an awful 10%.", ["$5 for an awful 10%"]),
        ("we came in by train from the north on Monday and the room was dirty", ["the room was dirty"]),
        ("... !", []),
    ],
)
def test_the_deciding_phrases_read_as_phrases(text, deciding):
    assert explained(text).deciding_phrases == deciding


def test_a_long_run_is_cut_around_its_loud_word_and_keeps_its_negation():
    [phrase] = explained("la " * 40 + "not " + "la " * 7 + "good " + "la " * 40).deciding_phrases
    assert phrase.startswith("not") and "good" in phrase and len(phrase.split()) <= 15


def test_the_reasons_name_what_speaks_against_the_label():
    text = "Lovely staff, but the room was dirty."
    assert explained(text).reasons == [("decided by", ["the room was dirty"]), ("despite", ["Lovely staff"])]
    assert explained(text, "neutral").reasons == [
        ("praise:", ["Lovely staff"]),
        ("blame:", ["the room was dirty"]),
    ]


def test_a_long_text_has_a_few_phrases_from_anywhere_in_it():
    explanation = explained("The lift was slow. " * 200 + "The food was awful.")
    assert explanation.deciding_phrases == ["The food was awful"] and len(explanation.phrases) <= 8
