import random
import re

import numpy as np
import pytest
import torch

from antitone import InputError, SentimentClassifier, load
from antitone.methods.rcda.fit import tune_tau
from antitone.model.structure import describe
from antitone.model.weights import stored_weights
from toy import SCALES, reviews, small

ODD_TEXTS = ["", "zzqx", "NA", "arrived😡😡", "okay " * 700 + "awful"]
SETUPS = [("lstm", 2), ("lstm", 3), ("lstm", 5), ("transformer", 2), ("roberta", 3), ("distilbert", 2)]
FAMILIES = ["plain", "rcda", "robust", "selector-ppo", "word-sentiment"]


@pytest.mark.parametrize(
    ("method", "encoder", "classes"),
    [
        *((method, *setup) for method in FAMILIES[:2] for setup in SETUPS),
        *((method, *setup) for method in FAMILIES[2:] for setup in SETUPS[2:]),
        ("selector-vpg", "lstm", 3),
        ("selector-ac", "lstm", 3),
    ],
)
def test_each_method_learns_and_survives_saving(method, encoder, classes, encoder_folders, tmp_path):
    rate = 0.001 if encoder == "transformer" else 0.005
    classifier = small(method, encoder_folders.get(encoder, encoder), epochs=4, learning_rate=rate)
    classifier.fit(*reviews(400, classes))
    texts, labels = reviews(100, classes, seed=1)
    assert classifier.labels_.tolist() == SCALES[classes]
    assert classifier.score(texts, labels) > 0.95
    classifier.save(tmp_path / "model")
    assert load(tmp_path / "model").predictions(texts + ODD_TEXTS) == classifier.predictions(
        texts + ODD_TEXTS
    )


@pytest.mark.parametrize("method", FAMILIES)
def test_a_seed_repeats_and_leaves_the_callers_randomness_alone(method, tmp_path):
    texts, labels = reviews(100)
    first = small(method, epochs=1, seed=7, tau=1.0).fit(texts, labels).predict_proba(texts)
    torch.rand(3)
    before = torch.get_rng_state(), np.random.get_state()[1].copy(), random.getstate()
    again = small(method, epochs=1, seed=7, tau=1.0).fit(*reviews(90, 3)).fit(texts, labels)
    again.save(tmp_path / "model")
    np.testing.assert_array_equal(load(tmp_path / "model").predict_proba(texts), first)
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()
    assert before[2] == random.getstate()
    assert (small(method, epochs=1, seed=8, tau=1.0).fit(texts, labels).predict_proba(texts) != first).any()


def test_the_original_side_is_the_plain_model_and_stays_frozen(plain, dual):
    ours, theirs = dual.model_.predictor.original, plain.model_.predictor
    torch.testing.assert_close(stored_weights(ours), stored_weights(theirs), rtol=0, atol=0)


def test_dev_text_stays_out_of_every_vocabulary():
    classifier = small("rcda", epochs=1).fit(
        *reviews(60), dev=(["splendid zebra", "bad"], ["positive", "negative"])
    )
    assert "zebra" not in str(describe(classifier.model_.predictor)) + str(
        classifier.model_.candidates.counts
    )


def test_reinforcement_raises_the_reward_and_records_its_curves(dual):
    rows = [row for row in dual.curves_ if row["phase"] == "reinforcement"]
    assert rows[0]["alpha"] == 0
    assert rows[-1]["alpha"] > 0.9
    assert rows[-1]["reward"] > rows[0]["reward"]
    assert all({"loss", "dev_accuracy", "flip_rate", "entropy"} <= row.keys() for row in rows)


def test_the_trained_generator_reverses_more_than_random_candidates():
    def share_of_bad(generator):
        texts = [f"The meal is {word}" for word in ("good", "bad", "evil", "crappy", "awful")] * 20
        labels = ["positive", "negative", "positive", "positive", "positive"] * 20  # only one antonym will do
        classifier = small(
            "rcda",
            generator=generator,
            dual_form="switch",
            candidates=20,
            generator_learning_rate=0.02,
            sides="antonymous",
            epochs=1,
            samples=16,
            min_batches=60,
            min_texts=1,  # each adjective has one text
        )
        classifier.fit(texts, labels, dev=(texts, labels))
        rewrites = [
            each.antonymous_text
            for each in classifier.predictions([f"{n} The meal is good" for n in range(40)])
        ]
        return np.mean([rewrite.endswith(" bad") for rewrite in rewrites])

    assert share_of_bad("policy") == 1
    assert share_of_bad("random") < 0.5


def test_a_dual_prediction_is_the_surer_sides_and_names_it(dual):
    predictor = dual.model_.predictor
    texts = [*reviews(60, seed=2)[0], "The meal is fascinating.", *ODD_TEXTS]
    predictions = [each for each in dual.predictions(texts) if not each.unread]
    assert {each.side for each in predictions} == {"original", "antonymous"}
    for each in predictions:
        original = predictor.original.decide([each.text]).log_probs[0]
        if each.side == "original":
            assert (each.label, each.antonymous_text) == (SCALES[2][original.argmax()], None)
        else:
            mirrored = predictor.antonymous.decide([each.antonymous_text]).log_probs[0, ::-1]
            assert mirrored.max() >= original.max() - 1e-6
            assert each.label == SCALES[2][mirrored.argmax()]


@pytest.mark.parametrize("generator", ["policy", "random"])
def test_the_antonymous_side_can_decide_alone_whatever_the_batch(generator, tmp_path):
    small("rcda", epochs=4, sides="antonymous", generator=generator).fit(*reviews(400)).save(
        tmp_path / "model"
    )
    classifier, (texts, labels) = load(tmp_path / "model"), reviews(40, seed=1)
    assert {each.side for each in classifier.predictions(texts)} == {"antonymous"}
    assert classifier.score(texts, labels) > 0.9
    alone = np.concatenate([classifier.predict_proba([text]) for text in texts + ODD_TEXTS])
    np.testing.assert_allclose(classifier.predict_proba(texts + ODD_TEXTS), alone, atol=1e-6)


def test_tau_lets_the_other_side_in_only_where_it_helps():
    first = np.log([[0.6, 0.4]] * 30 + [[0.9, 0.1]] * 30)
    second = np.log([[0.01, 0.99]] * 60)
    assert 0.6 <= tune_tau(first, second, np.array([1] * 30 + [0] * 30)) < 0.9
    assert tune_tau(first, second, np.zeros(60, int)) < 0.6


def test_the_paper_preset_trains_with_the_papers_threshold():
    classifier = SentimentClassifier(
        "rcda", "lstm", preset="paper", epochs=1, settings={"warmup_epochs": 1}, verbose=False
    )
    predictor = classifier.fit(*reviews(40)).model_.predictor
    assert (predictor.tau, predictor.original.classifier.module.encoder.width, predictor.generator.size) == (
        0.8,
        300,
        300,
    )


@pytest.mark.parametrize("method", FAMILIES)
def test_a_rare_class_is_learned(method, encoder_folders):
    def skewed(common, rare, seed):
        texts = reviews(2 * (common + rare), seed=seed)[0][1::2]
        complaints = [re.sub(r"is \w+", "is awful", text) for text in texts[common:]]
        return texts[:common] + complaints, ["positive"] * common + ["negative"] * rare

    settings = {"policy_embeddings": encoder_folders["bert"], "joint_epochs": 2, "policy_warmup_epochs": 6}
    classifier = SentimentClassifier(method, "lstm", settings=settings, verbose=False).fit(
        *skewed(95, 5, seed=1)
    )
    recalls = [each.recall for each in classifier.evaluate(*skewed(50, 50, seed=2)).per_class.values()]
    assert min(recalls) >= 0.7


def test_gaps_and_tiny_classes_work():
    classifier = small("rcda").fit(["bad", "awful", "good", "great", "okay"], [1, 1, 5, 5, 3])
    assert classifier.classes_.tolist() == [1, 3, 5]
    assert classifier.predict_proba(["good"]).sum() == pytest.approx(1)


def test_rcda_says_when_texts_are_not_english(capsys):
    texts = [f"Das Essen war {word}, Nummer {n}" for n in range(20) for word in ("schlecht", "lecker")]
    classifier = small("rcda").set_params(verbose=True)
    assert classifier.fit(texts, [0, 1] * 20).predict(["Das Essen war lecker"]).tolist() == [1]
    assert "do not look English" in capsys.readouterr().err
    classifier.fit(*reviews(40))
    assert "do not look English" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("method", "encoder"), [("selector-ac", "lstm"), ("selector-ac", "bert"), ("rcda", "lstm")]
)
def test_starting_from_a_plain_model_gives_the_model_of_a_whole_run(
    method, encoder, encoder_folders, tmp_path
):
    (texts, labels), encoder = reviews(100), encoder_folders.get(encoder, encoder)
    small("plain", encoder, epochs=1).fit(texts, labels).save(tmp_path / "plain")
    whole = small(method, encoder, epochs=1).fit(texts, labels)
    started = small(method, encoder, epochs=1, start_from=tmp_path / "plain").fit(texts, labels)
    np.testing.assert_array_equal(started.predict_proba(texts), whole.predict_proba(texts))
    assert "classifier" not in {row["phase"] for row in started.curves_}


def test_starting_from_an_unsuitable_model_names_the_cause(plain, dual, tmp_path):
    plain.save(tmp_path / "plain")
    dual.save(tmp_path / "dual")
    for folder, encoder, classes, message in [
        ("dual", "lstm", 2, "takes a plain model"),
        ("plain", "transformer", 2, "has the encoder 'lstm'"),
        ("plain", "lstm", 3, "has the labels negative, positive"),
    ]:
        with pytest.raises(InputError, match=message):
            small("word-sentiment", encoder, start_from=tmp_path / folder).fit(*reviews(60, classes))


@pytest.mark.parametrize("method", FAMILIES)
def test_whole_batches_of_empty_texts_do_no_harm(method):
    texts, labels = reviews(200)
    classifier = small(method, epochs=3, batch_size=16).fit(texts + ["", " "] * 40, labels + labels[:80])
    assert classifier.score(*reviews(50, seed=1)) > 0.9
    assert [each.words for each in classifier.explain([""])] == [[]]
    assert classifier.explain([]) == []
