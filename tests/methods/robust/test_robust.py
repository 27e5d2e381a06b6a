from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch

from antitone import InputError, load
from antitone.config import Config
from antitone.data.labels import LabelScale
from antitone.methods.robust import pairs
from antitone.methods.robust.fit import _draw_back
from antitone.methods.robust.predictor import MirrorPredictor
from antitone.networks.predictor import Calibration
from antitone.rewriting.cached_model import CachedModel
from antitone.training.losses import PairLoss
from antitone.training.run import Run
from antitone.training.supervised import SupervisedStep
from toy import SUBJECTS, branded, claims, reviews, small, two_fields


def run_of(classifier, **settings):
    return Run(Config(**settings), torch.device("cpu"), classifier.model_.candidates)


def test_robust_survives_the_reversed_shortcut_that_fools_plain(leaning, cured, tmp_path):
    reversed_ = branded(200, agreement=0, seed=1, noise=0)
    assert leaning.score(*reversed_) < 0.3
    assert cured.score(*reversed_) > 0.9
    cured.save(tmp_path / "model")
    found = {each.term: each.label for each in load(tmp_path / "model").neutralised_}
    assert found == {"zentro": "negative", "kivara": "positive"}


def lean(classifier):
    """How much likelier praise is for a meal than for a laptop, where the text has no sentiment."""
    texts, _, fields = two_fields(200, 0.5, seed=1, noise=1)
    praise, meals = classifier.predict_proba(texts)[:, 1], np.array(fields) == "meals"
    return praise[meals].mean() - praise[~meals].mean()


def test_a_confounded_topic_is_found_and_set_aside(witness, tmp_path):
    texts, labels, _ = two_fields(1000, 0.9, slips=0.08)
    leaning, cured = (small(method, epochs=3).fit(texts, labels) for method in ("plain", "robust"))
    assert lean(leaning) > 0.6 and abs(lean(cured)) < 0.3
    assert cured.score(*two_fields(200, 0, seed=1, noise=0)[:2]) > 0.95
    cured.save(tmp_path / "model")
    topics = load(tmp_path / "model").topics_
    assert {each.label for each in topics} == {"negative", "positive"}
    assert all(word in SUBJECTS[each.label] for each in topics for word in each.term.split(", "))
    told = "\n".join(cured.model_.account)
    assert "would mislabel" in told and "Where dev goes against them" in told
    assert "would mislabel" not in (tmp_path / "model" / "antitone.json").read_text()


def test_a_named_confounder_needs_no_witness():
    texts, labels, fields = two_fields(1000, 0.9, slips=0.08)
    cured = small("robust", epochs=8).fit(texts, labels, confounder=fields)
    assert cured.score(*two_fields(200, 0.5, seed=1, noise=0)[:2]) > 0.95
    assert abs(lean(cured)) < 0.3 and "The worst is" in "".join(cured.model_.account)
    with pytest.raises(InputError, match="for the method robust"):
        small().fit(texts, labels, confounder=fields)
    with pytest.raises(InputError, match="1000 texts and 2 confounder values"):
        small("robust").fit(texts, labels, confounder=fields[:2])


def test_a_refitted_head_sets_the_confounder_aside_too(knowing, tmp_path):
    knowing.save(tmp_path / "start")
    (texts, labels, fields), start = two_fields(300, 0.9, noise=0.5, slips=0.1), tmp_path / "start"
    leaning = small("plain", start, epochs=None, few_labels=300).fit(texts, labels)
    cured = small("robust", start, epochs=None, few_labels=300).fit(texts, labels, confounder=fields)
    assert not cured.curves_ and abs(lean(cured)) < lean(leaning) / 2


@pytest.mark.parametrize("witnessed", [True, False])
def test_a_complaint_is_kept_and_the_model_is_then_plain(witnessed, request):
    if witnessed:
        request.getfixturevalue("witness")
    texts, labels = claims(600)
    plain, robust = (small(method, epochs=1).fit(texts, labels) for method in ("plain", "robust"))
    assert robust.neutralised_ == robust.topics_ == robust.model_.account == []
    np.testing.assert_array_equal(robust.predict_proba(texts), plain.predict_proba(texts))


def test_drawing_back_mixes_the_encoder_and_keeps_the_head(plain):
    start, trained = plain.model_.classifier, deepcopy(plain.model_.classifier)
    for weight in trained.module.parameters():
        weight.data += 1
    _draw_back(trained, start, 0.75)
    for name, weight in trained.module.named_parameters():
        moved = weight - start.module.get_parameter(name)
        torch.testing.assert_close(moved, torch.full_like(moved, 1 if name.startswith("head") else 0.25))


def test_the_user_adds_and_exempts_terms(capsys):
    classifier = small("robust", epochs=1, shortcuts=["the meal", "zebra"], exempt="Zentro")
    classifier.set_params(verbose=True).fit(*branded(300))
    named, found = (each.term for each in classifier.neutralised_)
    assert (named, found) == ("the meal", "kivara")
    assert "'zebra' is in no training text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pattern", "words"), [("Das Essen war {} {}", "schlecht lecker"), ("It is {} {}", "zib zab")]
)
def test_sentiment_that_the_table_cannot_read_is_left_alone(pattern, words, capsys):
    texts = [pattern.format(word, number) for number in range(40) for word in words.split()]
    classifier = small("robust").set_params(verbose=True).fit(texts, [0, 1] * 40)
    assert classifier.neutralised_ == [] and classifier.score(texts, [0, 1] * 40) == 1
    assert "to tell a confound from a complaint" in capsys.readouterr().err


def test_the_users_pairs_share_a_batch_and_are_not_rewritten(monkeypatch, capsys):
    texts, labels = reviews(200)
    batches, learn = [], SupervisedStep.learn
    monkeypatch.setattr(SupervisedStep, "learn", lambda *given: batches.append(given[1]) or learn(*given))
    classifier = small("robust", epochs=1, min_batches=0, pair_epochs=1).set_params(verbose=True)
    classifier.fit(texts, labels, dev=reviews(40, seed=1), groups=[row // 2 for row in range(200)])
    assert "0 of 0 texts got a checked counterfactual" in capsys.readouterr().err
    assert all(sorted(rows ^ 1) == sorted(rows) for rows in batches)


def test_robust_refuses_to_start_from_a_model_that_leans():
    with pytest.raises(InputError, match="Leave out start_from"):
        small("robust", start_from="plain").fit(*reviews(40))


def test_generated_pairs_are_learnt_only_on_request(cured):
    asked = small("robust", epochs=3, pair_epochs=1, most_pairs=40).fit(*reviews(300))
    assert asked.curves_[-1]["phase"] == "pairs" and asked.score(*reviews(100, seed=1)) > 0.95
    assert {row["phase"] for row in cured.curves_} == {"classifier"}


def test_a_rewrite_teaches_its_side_and_neither_its_degree_nor_the_middle(plain):
    loss = PairLoss(np.arange(5), np.array([1]), np.array([-1, -1, 0, 1, 1]), run_of(plain))
    logits = torch.zeros(2, 5, requires_grad=True)
    loss(logits, np.array([4, 5])).backward()
    torch.testing.assert_close(logits.grad, torch.tensor([[0.2] * 4 + [-0.8], [0.25, 0.25, 0, -0.25, -0.25]]))


def test_a_mirror_predictor_survives_saving(tmp_path):
    classifier = small(epochs=4).fit(*reviews(400))
    classifier.model_.predictor = MirrorPredictor(classifier.model_.predictor, 1.0, Calibration())
    classifier.save(tmp_path / "model")
    texts = ["The meal is crappy.", "The meal is here.", ""]
    first, second, _ = results = load(tmp_path / "model").predictions(texts)
    assert results == classifier.predictions(texts)
    assert (first.label, first.antonymous_text, second.side) == ("negative", "The meal is great.", "original")


def test_a_scale_with_one_side_gets_no_pairs(monkeypatch):
    monkeypatch.setattr(pairs, "augment", lambda *_: pytest.fail("neutral was taken for positive"))
    texts, labels = reviews(200)
    classifier = small("robust", epochs=1, pair_epochs=1).fit(
        texts, [each.replace("positive", "neutral") for each in labels]
    )
    assert {curve["phase"] for curve in classifier.curves_} == {"classifier"}


def test_two_stars_lean_to_the_negative_side(plain):
    model = replace(plain.model_, scale=LabelScale(("1", "2", "5")))
    model.log_probs = lambda texts: np.log([[0.01, 0.9, 0.09]])
    assert CachedModel(model).polarities(["poor"])[0] < 0
