from dataclasses import replace

import numpy as np
import pytest
import torch

from antitone import InputError, load
from antitone.config import Config
from antitone.data.in_memory import as_examples
from antitone.data.labels import LabelScale
from antitone.methods.robust import fit as robust
from antitone.methods.robust.editor import Editor, draft, reward_editor
from antitone.methods.robust.pairs import counterfactuals
from antitone.methods.robust.predictor import MirrorPredictor
from antitone.methods.robust.stepping_back import step_back, trainable_weights
from antitone.methods.robust.usage import Usage
from antitone.networks.predictor import Calibration
from antitone.rewriting.cached_model import CachedModel
from antitone.text.edits import apply_edits
from antitone.training.losses import PairLoss
from antitone.training.run import Run
from antitone.training.supervised import SupervisedStep
from toy import branded, reviews, small


def run_of(classifier, **settings):
    return Run(Config(**settings), torch.device("cpu"), classifier.model_.candidates)


def test_robust_survives_the_reversed_shortcut_that_fools_plain(leaning, cured, tmp_path):
    reversed_ = branded(200, agreement=0, seed=1, noise=0)
    assert leaning.score(*reversed_) < 0.3
    assert cured.score(*reversed_) > 0.9
    cured.save(tmp_path / "model")
    found = {each.term: each.label for each in load(tmp_path / "model").neutralised_}
    assert found == {"zentro": "negative", "kivara": "positive"}
    assert [row["phase"] for row in cured.curves_ if row["epoch"] == 1] == [
        "classifier",
        "generator",
        "pairs",
    ]


def test_the_user_adds_and_exempts_terms(capsys):
    classifier = small("robust", epochs=1, shortcuts=["the meal", "zebra"], exempt="Zentro")
    classifier.set_params(verbose=True).fit(*branded(300))
    named, found = (each.term for each in classifier.neutralised_)
    assert named == "the meal" and "kivara" in found
    assert "'zebra' is in no training text" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pattern", "words"), [("Das Essen war {} {}", "schlecht lecker"), ("It is {} {}", "zib zab")]
)
def test_sentiment_that_the_table_cannot_read_is_left_alone(pattern, words, capsys):
    texts = [pattern.format(word, number) for number in range(40) for word in words.split()]
    classifier = small("robust").set_params(verbose=True).fit(texts, [0, 1] * 40)
    assert classifier.neutralised_ == [] and classifier.score(texts, [0, 1] * 40) == 1
    assert "do not explain these labels" in capsys.readouterr().err


def test_the_users_pairs_share_a_batch_and_are_not_rewritten(monkeypatch, capsys):
    texts, labels = reviews(200)
    batches, learn = [], SupervisedStep.learn
    monkeypatch.setattr(SupervisedStep, "learn", lambda *given: batches.append(given[1]) or learn(*given))
    classifier = small("robust", epochs=1, min_batches=0).set_params(verbose=True)
    classifier.fit(texts, labels, dev=reviews(40, seed=1), groups=[row // 2 for row in range(200)])
    assert "0 of 0 texts got a checked counterfactual, beside the data's own 100" in capsys.readouterr().err
    assert all(sorted(rows ^ 1) == sorted(rows) for rows in batches[-4:])


def test_robust_refuses_to_start_from_a_model_that_leans():
    with pytest.raises(InputError, match="Leave out start_from"):
        small("robust", start_from="plain").fit(*reviews(40))


def test_pairs_are_reversed_and_an_unchecked_one_is_rejected(plain):
    texts = [
        "The meal is good.",
        "Our room is awful. It is in Oslo. The film is boring!",
        "The meal is here.",
    ]
    examples = as_examples(texts, [1, 0, 1])
    made = counterfactuals(examples, range(3), plain.model_, run_of(plain, reward_sentences=0))
    assert made.keys() == {0, 1} and "It is in Oslo." in made[1]
    assert plain.predict(list(made.values())).tolist() == [("negative", "positive")[row] for row in made]
    mislabelled = as_examples(["The meal is awful, good awful awful awful.", "x"], [1, 0])
    assert counterfactuals(mislabelled, [0], plain.model_, run_of(plain, reward_sentences=0)) == {}


def test_reward_teaches_the_editor_which_opposite_convinces(plain):
    class Picky(CachedModel):
        def on_side(self, texts, sides):
            return np.array([float("lousy" in text) for text in texts])

    def share_of_lousy():
        with run.seeded("test"):
            return np.mean(
                ["lousy" in apply_edits(drafts[0].text, edits) for edits in editor.write(drafts[:200])]
            )

    editor, run = Editor(), run_of(plain)
    drafts = [draft("The meal is good.", 1, 1.0, Usage(["The meal is good."], [1]))] * 3000
    before = share_of_lousy()
    reward_editor(editor, drafts, Picky(plain.model_), run)
    assert before < 0.3 and share_of_lousy() > 0.7


def test_a_rewrite_teaches_its_side_and_neither_its_degree_nor_the_middle(plain):
    loss = PairLoss(np.arange(5), np.array([1]), np.array([-1, -1, 0, 1, 1]), run_of(plain))
    logits = torch.zeros(2, 5, requires_grad=True)
    loss(logits, np.array([4, 5])).backward()
    torch.testing.assert_close(logits.grad, torch.tensor([[0.2] * 4 + [-0.8], [0.25, 0.25, 0, -0.25, -0.25]]))


@pytest.mark.parametrize("harmful", [True, False])
def test_a_second_phase_is_undone_only_if_dev_shows_harm(harmful):
    fitted = small(epochs=4).fit(*reviews(400))
    classifier, dev = fitted.model_.predictor.classifier, as_examples(*reviews(100, seed=1))
    start = trainable_weights(classifier)
    classifier.module.head.weight.data *= -1 if harmful else 1.01
    end = trainable_weights(classifier)
    step_back(classifier, start, dev, run_of(fitted))
    torch.testing.assert_close(trainable_weights(classifier), start if harmful else end)


def test_dual_prediction_is_used_only_where_it_pays(plain, tmp_path):
    single, run = plain.model_.predictor, run_of(plain)
    assert robust._dual_if_it_pays(single, as_examples(*reviews(100, seed=1)), run) is single
    # The model has seen neither word, but it knows their opposites.
    texts = [f"The meal is {word}." for word in ("crappy", "decent")] * 30
    dual = robust._dual_if_it_pays(single, as_examples(texts, ["negative", "positive"] * 30), run)
    assert isinstance(dual, MirrorPredictor) and dual.decide(texts[:2]).log_probs.argmax(1).tolist() == [0, 1]


def test_a_mirror_predictor_survives_saving(tmp_path):
    classifier = small(epochs=4).fit(*reviews(400))
    classifier.model_.predictor = MirrorPredictor(classifier.model_.predictor, 1.0, Calibration())
    classifier.save(tmp_path / "model")
    texts = ["The meal is crappy.", "The meal is here.", ""]
    first, second, _ = results = load(tmp_path / "model").predictions(texts)
    assert results == classifier.predictions(texts)
    assert (first.label, first.antonymous_text, second.side) == ("negative", "The meal is great.", "original")


def test_a_scale_with_one_side_gets_no_pairs(monkeypatch):
    monkeypatch.setattr(robust, "counterfactuals", lambda *_: pytest.fail("neutral was taken for positive"))
    texts, labels = reviews(200)
    classifier = small("robust", epochs=1).fit(
        texts, [each.replace("positive", "neutral") for each in labels]
    )
    assert {curve["phase"] for curve in classifier.curves_} == {"classifier"}


def test_two_stars_lean_to_the_negative_side(plain):
    model = replace(plain.model_, scale=LabelScale(("1", "2", "5")))
    model.log_probs = lambda texts: np.log([[0.01, 0.9, 0.09]])
    assert CachedModel(model).polarities(["poor"])[0] < 0
