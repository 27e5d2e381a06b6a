import numpy as np
import pytest
import torch

from antitone import InputError
from antitone.config import Config
from antitone.training.losses import PairLoss
from antitone.training.run import Run
from toy import reviews, small


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("robust", {}),
        ("rcda", {"sides": "antonymous"}),
        ("selector-vpg", {"keep_share": 0.6}),
        ("word-sentiment", {}),
        ("word-sentiment", {"word_training": "policy-gradient"}),
        ("synda", {}),
        ("vat", {"vat_epsilon": 0.5}),
        ("lexical-at", {}),
        ("dsa", {}),
    ],
)
def test_the_heavier_rows_win_against_twice_as_many(method, settings):
    texts, labels = reviews(60)
    lies = [{"negative": "positive", "positive": "negative"}[label] for label in labels]
    classifier = small(method, epochs=1, **settings)
    classifier.fit(texts * 3, labels + lies * 2, (texts, labels), sample_weight=[50] * 60 + [1] * 120)
    assert classifier.score(texts, labels) > 0.8


def test_calibration_keeps_the_odds_that_the_weights_set():
    texts, labels = [f"The meal {n // 2} is here" for n in range(400)], [0, 1] * 200
    classifier = small(epochs=1, dev_share=0.5).fit(texts, labels, sample_weight=[1, 4] * 200)
    assert classifier.predict_proba(["The meal is here"])[0, 1] == pytest.approx(0.8, abs=0.05)


def test_a_row_of_no_weight_is_left_out_and_the_unit_does_not_count(plain):
    texts, labels = reviews(400)
    classifier = small(epochs=4).fit([*texts, "good"], [*labels, "negative"], sample_weight=[7] * 400 + [0])
    np.testing.assert_array_equal(classifier.predict_proba(texts), plain.predict_proba(texts))


def test_a_rewrite_has_a_weight():
    sides, run = np.array([-1, 1]), Run(Config(), torch.device("cpu"), None)
    loss = PairLoss(np.arange(2), sides, sides, run, np.array([1.0, 3.0, 1.0, 3.0]))
    light, heavy = (loss(torch.eye(2)[[row]] - loss.margins, np.array([2 + row])) for row in range(2))
    assert float(heavy / light) == pytest.approx(3)


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], ["a", "b"], [[1, 1]], [0, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        small().fit(["bad", "good"], [0, 1], sample_weight=weights)
