from dataclasses import replace

import numpy as np
import pytest

from antitone.data.in_memory import as_examples
from antitone.shortcuts.confounds import Search, find_confounds
from antitone.shortcuts.offsets import centred, group_offsets, side_offsets
from antitone.shortcuts.planting import plant
from antitone.shortcuts.witness import Witness, open_witness
from toy import claims, reviews, two_fields


@pytest.fixture
def search(knowing):
    return Search(knowing.model_.candidates, Witness(knowing.model_, "float32"), True, 4, 100)


def test_the_witness_tells_a_planted_word_from_a_complaint(search):
    texts, labels = claims(1000)
    texts = [
        f"{text.rpartition(' ')[0]} here {row}" if row % 7 < 2 else f"{text} {row}"
        for row, text in enumerate(texts)
    ]
    planted = plant(as_examples(texts, labels), ("sailing", "bakery"), 0.5, 0.9, seed=0)
    found = find_confounds(planted, search)
    assert {each.term for each in found.terms} == {"sailing", "bakery"} and not found.topics
    assert not find_confounds(planted, replace(search, witness=None)).terms


def test_offsets_follow_the_field_and_reach_other_texts(search):
    texts, labels, fields = two_fields(1000)
    offsets = find_confounds(as_examples(texts, labels), search, texts[:5]).offsets
    odds = (offsets[:1000, 1] - offsets[:1000, 0]) * np.where(np.array(fields) == "meals", 1, -1)
    assert (odds > 0).mean() > 0.9 and 1 < odds.mean() < 2.9  # the true log-odds, were topics exact
    np.testing.assert_allclose(offsets[1000:], offsets[:5], atol=1e-4)


def test_a_balanced_or_already_named_confound_gets_no_offsets(search):
    assert find_confounds(as_examples(*two_fields(1000, 0.5)[:2]), search).offsets is None
    texts, labels, fields = two_fields(1000)
    named = as_examples(texts, labels, confounder=fields)
    assert find_confounds(replace(named, offsets=group_offsets(named)), search).offsets is None


def test_labels_that_are_no_sentiment_keep_their_topics(search):
    texts, _, fields = two_fields(600, 0.5)
    found = find_confounds(as_examples(texts, [int(each == "meals") for each in fields]), search)
    assert not (found.witnessed or found.terms or found.topics)


def test_an_exempt_word_spares_its_topic(search):
    examples = as_examples(*two_fields(1000)[:2])
    word = find_confounds(examples, search).topics[0].words[0]
    assert not any(
        word in each.words for each in find_confounds(examples, replace(search, exempt=[word])).topics
    )


def test_a_group_for_each_row_gives_no_label_away():
    examples = as_examples(*reviews(200), confounder=range(200))
    assert np.abs(group_offsets(examples)).max() < 0.01


def test_offsets_leave_the_middle_class_and_the_usual_shares_alone():
    offsets = side_offsets(centred(np.array([3.0, -1.0, 0.0]), 0.8), 0.8, np.array([-1, 0, 1]))
    np.testing.assert_allclose(np.exp(offsets).mean(0), 1, atol=1e-6)
    assert not offsets[:, 1].any()


def test_no_download_means_no_witness(monkeypatch):
    monkeypatch.setattr("antitone.model.ready.open_ready", lambda _: pytest.fail("it would download"))
    assert open_witness(True, False, "cpu") is None
