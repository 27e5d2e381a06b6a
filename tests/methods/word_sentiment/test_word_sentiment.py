import numpy as np
import pytest
import torch

from antitone import load
from antitone.methods.word_sentiment.losses import distance
from antitone.methods.word_sentiment.module import WordReadings
from antitone.methods.word_sentiment.ordered import form_tokens
from antitone.networks.modules.word_batch import WordBatch
from antitone.networks.word_grid import WordGrid
from antitone.text.passages import Passages
from toy import reviews, small


def test_each_direction_sees_only_its_own_side(wordwise):
    start, end, both = (
        each.words[2]
        for each in wordwise.explain(
            ["awful meal is the film", "the meal is awful film", "the meal is the film"]
        )
    )
    assert (end.forward, start.backward) == pytest.approx((both.forward, both.backward), abs=2e-5)
    assert abs(start.forward - both.forward) > 1e-4
    assert abs(end.backward - both.backward) > 1e-4


def test_a_word_that_opposes_its_sentence_keeps_its_own_sign(wordwise):
    (explanation,) = wordwise.explain(["awful terrible boring poor bad film with a great ending"])
    assert explanation.label == "negative"
    assert explanation.words[8].score > 0 > explanation.words[0].score
    assert sum(word.weight for word in explanation.words) == pytest.approx(1, abs=1e-3)


def test_the_distance_is_each_texts_mean_square_gap():
    batch = WordBatch(WordGrid(Passages(["a b", "", "c"]), np.arange(3)), torch.device("cpu"))
    logits = torch.tensor([[0.9, 0.5], [0.3, 0.3], [0.1, 0.6]]).logit()
    assert distance(WordReadings(logits, logits), batch).tolist() == pytest.approx([0.08, 0, 0.25])


@pytest.mark.parametrize("classes", [3, 5])
def test_the_policy_gradient_form_takes_a_longer_scale(classes):
    classifier = small("word-sentiment", epochs=4, word_training="policy-gradient").fit(
        *reviews(400, classes)
    )
    assert classifier.score(*reviews(100, classes, seed=1)) > 0.95


@pytest.mark.parametrize(("form", "classes"), [("supervised", 2), ("supervised", 3), ("policy-gradient", 2)])
def test_each_form_teaches_the_words_from_sentence_labels(form, classes):
    """The encoder is left untrained and does not steer, so only this phase can have learnt."""
    settings = {
        "learning_rate": 1e-9,
        "word_steering": False,
        "word_learning_rate": 0.01,
        "word_epochs": 10,
        "patience": 0,
    }
    classifier = small("word-sentiment", epochs=1, word_training=form, **settings).fit(*reviews(300, classes))
    assert classifier.score(*reviews(90, classes, seed=1)) > 0.85
    good, bad = (each.words[3] for each in classifier.explain(["The film is superb", "The film is awful"]))
    assert min(good.forward, good.backward) > 0.5 > max(bad.forward, bad.backward)
    assert ("reward" in classifier.curves_[-1]) == (form == "policy-gradient")


def negated(count, seed):
    """Half of the texts say "not" before the opposite of their sentiment."""
    texts, labels = reviews(count, seed=seed)
    half = count // 4 * 2
    return [text.replace(" is ", " is not ") for text in texts[:half]] + texts[half:], [
        *labels[1 : half + 1],
        *labels[half:],
    ]


@pytest.mark.parametrize("form", ["supervised", "policy-gradient"])
def test_under_the_paper_preset_a_words_score_follows_its_negation(form):
    classifier = small("word-sentiment", epochs=6, word_training=form, learning_rate=0.02)
    classifier.set_params(preset="paper").fit(*negated(400, 0))
    assert classifier.score(*negated(100, 1)) > 0.9
    bad, not_bad = (each.words[-1] for each in classifier.explain(["The film is bad", "The film is not bad"]))
    assert bad.forward < 0.5 < not_bad.forward
    assert bad.backward == pytest.approx(not_bad.backward, abs=1e-3)  # an LSTM has yet to meet "not"


@pytest.mark.parametrize(("encoder", "classes"), [("roberta", 3), ("distilbert", 2)])
def test_a_pretrained_encoder_reads_both_orders(encoder, classes, encoder_folders, tmp_path):
    classifier = small("word-sentiment", encoder_folders[encoder], epochs=3, word_reading="sentence")
    classifier.fit(*reviews(300, classes)).save(tmp_path / "saved")
    assert classifier.score(*reviews(60, classes, seed=1)) > 0.9
    written, turned = classifier.explain(["the film is unbelievably awful", "awful unbelievably is film the"])
    assert [word.backward for word in written.words] == pytest.approx(
        [word.forward for word in reversed(turned.words)], abs=1e-3
    )
    classifier.export(tmp_path / "exported")
    texts = ["The meal is good.", "the film is " * 20 + "awful"]
    for name in ("saved", "exported"):
        found = load(tmp_path / name).predict_proba(texts)
        np.testing.assert_allclose(found, classifier.predict_proba(texts), atol=1e-4)

    scorer = classifier.model_.predictor.scorer
    passages = Passages(["", *(f"okay {'zq ' * count}film" for count in (40, 0, 9))])
    tokens = form_tokens(passages, scorer.tokenizer)
    laid = scorer.lay_out(passages.words, tokens)
    ids = np.concatenate([ids[mask] for ids, mask in laid.windows])
    assert max(laid.windows.counts) > 1
    assert ids[laid.ends].tolist() == [[tokens[form][-1]] * 2 for form in np.concatenate(passages.words)]
