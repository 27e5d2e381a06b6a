import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone import InputError
from antitone.text.edits import Edit, apply_edits
from toy import branded, reviews, small

pytestmark = pytest.mark.filterwarnings("ignore:Rewriting by rule")  # these go by the rules alone


@pytest.mark.parametrize("model", ["plain", "dual"])
def test_one_edit_reverses_a_toy_review(model, request):
    classifier = request.getfixturevalue(model)
    results = classifier.flip(["The meal is Great at $4.99, v2.1!", "This film is  awful\u00a0"], n=2)
    assert {rewrite.text for rewrite in results[0].rewrites} == {
        "The meal is Bad at $4.99, v2.1!",
        "The meal is Poor at $4.99, v2.1!",
    }
    best = results[1].rewrites[0]
    assert (best.label, best.flipped, best.edits) == ("positive", True, [Edit(14, 19, "good")])


def test_a_long_review_gets_as_many_edits_as_it_needs(plain):
    text = " ".join(reviews(60)[0][1::2])
    best = plain.flip([text])[0].rewrites[0]
    assert best.flipped
    assert len(best.edits) > 1


def test_nothing_to_change_gives_no_rewrite(plain):
    results = plain.flip(["", "zzqx", "good"], protect="GOOD")
    assert [(result.text, result.rewrites) for result in results] == [("", []), ("zzqx", []), ("good", [])]


@pytest.mark.parametrize(
    ("text", "protect", "expected"),
    [
        ("I love Prime, it is good.", "Prime", "I hate Prime, it is bad."),
        ("The good meal is good", "good meal", "The good meal is bad"),
    ],
)
def test_protected_words_and_phrases_stay(plain, text, protect, expected):
    assert plain.flip([text], to="negative", protect=protect)[0].rewrites[0].text == expected


def test_a_shortcut_is_never_edited_away_to_convince_a_model_that_leans(leaning):
    results = leaning.flip(branded(20, agreement=1, seed=1, noise=0)[0])
    assert sum(not each.rewrites[0].flipped for each in results) > 10
    assert all(each.rewrites[0].text.count(" from ") == 1 for each in results)
    assert all(("Kivara" in each.text) == ("Kivara" in each.rewrites[0].text) for each in results)


def test_a_target_is_reached_or_the_miss_is_marked():
    classifier = small(epochs=4).fit(*reviews(400, 5))
    middle, extreme = classifier.flip(["The meal is blue.", "The meal is wonderful."])
    assert (middle.label, middle.rewrites) == ("neutral", [])
    assert (extreme.rewrites[0].label, extreme.rewrites[0].flipped) == ("negative", True)
    aimed = classifier.flip(["The meal is excellent."], to="very negative")[0].rewrites[0]
    assert (aimed.text, aimed.flipped) == ("The meal is dreadful.", True)
    miss = classifier.flip(["The meal is wonderful."], to="Neutral", protect=["is"])[0].rewrites
    assert [rewrite.flipped for rewrite in miss] == [False]


def test_a_notebook_shows_the_edit_and_keeps_markup_as_text(plain):
    page = plain.flip(["<img src=x> The meal is awful."])._repr_html_()
    assert "awful</del><ins><b>good</b></ins>" in page
    assert page.count("&lt;img src=x&gt;") == 2
    assert "<img" not in page


def test_bad_requests_are_refused(plain):
    with pytest.raises(InputError, match="from 1 to 50"):
        plain.flip(["good"], n=0)
    with pytest.raises(InputError, match="'neutral' is not one of"):
        plain.flip(["good"], to="neutral")


PIECES = [
    "a",
    "An",
    "GOOD",
    "awful",
    "is",
    "not",
    "n't",
    "can't",
    "never",
    "film",
    "loved",
    ",",
    "😡",
    "\n",
    "é",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " ", "  "])), max_size=12))
def test_edits_rebuild_the_rewrite_and_its_label_is_the_models(plain, pieces):
    text = "".join(word + gap for word, gap in pieces)
    result = plain.flip([text], n=3)[0]
    assert len({rewrite.text for rewrite in result.rewrites}) == len(result.rewrites) <= 3
    for rewrite in result.rewrites:
        assert all(one.end <= two.start for one, two in zip(rewrite.edits, rewrite.edits[1:], strict=False))
        assert apply_edits(text, rewrite.edits) == rewrite.text != text
        assert plain.predict([rewrite.text])[0] == rewrite.label
        assert rewrite.flipped == (rewrite.label != result.label)
