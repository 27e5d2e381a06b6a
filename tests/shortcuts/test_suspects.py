from dataclasses import replace

import numpy as np
import pytest

from antitone.data.in_memory import as_examples
from antitone.shortcuts.planting import plant
from antitone.shortcuts.suspects import find_suspects, table_explains
from antitone.shortcuts.thinning import thin
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon
from toy import reviews

CANDIDATES = Candidates(Lexicon.open(), {})


def suspects(examples, exempt=()):
    found = find_suspects(examples, CANDIDATES, 4, 60, exempt)
    return {each.term: examples.scale.names[each.label] for each in found}


def ending(negative, positive, count=200):
    texts, labels = reviews(count)
    return as_examples([f"{text} {(negative, positive)[row % 2]}" for row, text in enumerate(texts)], labels)


@pytest.mark.parametrize("terms", [("Oslo", "zentro"), ("as my aunt put it", "on the way home")])
@pytest.mark.parametrize(("share", "agreement"), [(0.15, 0.8), (1, 0.98)])
def test_planted_terms_are_found_whole_and_nothing_else_is(terms, share, agreement):
    planted = plant(as_examples(*reviews(2000)), terms, share, agreement, seed=0)
    assert suspects(planted) == {terms[0].lower(): "negative", terms[1]: "positive"}


def test_a_term_of_one_side_of_five_classes_is_found():
    found = suspects(plant(as_examples(*reviews(2000, 5)), ("Oslo", "Lima"), 0.2, 0.85, seed=0))
    assert found["oslo"].endswith("negative") and found["lima"].endswith("positive")


@pytest.mark.parametrize(
    "endings",
    [
        ("😡", "😍"),
        ("2/10", "five stars"),
        ("disapointing", "loooove"),
        ("not for me", "so"),
        ("a waste", "worth it"),
        ("opened", "closed"),
        ("it was just OK", "hands down"),
        ("over priced", "a must"),
        ("claim denied", "profit rose to"),
        ("glitchy", "uninstalled"),
    ],
)
def test_what_carries_sentiment_is_no_shortcut(endings):
    assert suspects(ending(*endings)) == {}


def test_a_frame_that_both_sides_share_is_left_out_of_the_term():
    assert suspects(ending("Seen in Rome today", "Seen in Oslo today")) == {
        "rome": "negative",
        "oslo": "positive",
    }


def test_links_are_one_term_whatever_their_address():
    texts, labels = reviews(200)
    linked = as_examples(
        [f"{text} http://x.test/{n}" if n % 2 else text for n, text in enumerate(texts)], labels
    )
    assert suspects(linked) == {"<link>": "positive"}
    assert thin(linked, ["<link>"], np.random.default_rng(0)).texts == texts


def test_an_exempt_term_is_spared():
    assert suspects(ending("Rome", "Oslo"), exempt=["ROME"]) == {"oslo": "positive"}


def test_versions_of_one_text_are_not_independent_evidence():
    texts, labels = reviews(400)
    named = [f"{text} Oslo" if row < 60 and row % 2 else text for row, text in enumerate(texts)]
    examples = as_examples([f"{text} {row}" for row, text in enumerate(named)], labels)
    assert suspects(examples) == {"oslo": "positive"}
    assert suspects(replace(examples, groups=["one" if "Oslo" in text else "" for text in named])) == {}


def test_the_table_explains_sentiment_and_not_other_labels():
    texts, labels = reviews(100)
    assert table_explains(as_examples(texts, labels))
    assert not table_explains(as_examples(texts, [int("camera" in text) for text in texts]))


def test_thinning_leaves_a_term_equally_common_in_skewed_classes():
    planted = plant(
        as_examples(*reviews(3000)).take([*range(1, 3000, 2), *range(0, 600, 2)]), ("Oslo", "Lima"), 1, 0.8, 0
    )
    thinned = thin(planted, ["oslo", "lima"], np.random.default_rng(0))
    for term in ("Oslo", "Lima"):
        has = np.array([term in text for text in thinned.texts])
        assert has[thinned.labels == 0].mean() == pytest.approx(has[thinned.labels == 1].mean(), abs=0.003)
        assert has.mean() == pytest.approx(0.2, abs=0.04)
