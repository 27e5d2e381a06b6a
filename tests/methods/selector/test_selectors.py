from types import SimpleNamespace

import numpy as np
import pytest
import torch

from antitone import InputError, load
from antitone.config import SELECTORS, Config
from antitone.methods.selector.forward_module import ForwardSelectorModule
from antitone.methods.selector.predictor import ForwardSelector, follow, kept_places
from antitone.methods.selector.sampling import draw, draw_actions
from antitone.methods.selector.warm_up import _telling
from antitone.networks.modules.word_batch import WordBatch
from antitone.networks.word_grid import WordGrid
from antitone.text.passages import Passages
from toy import WORDS, reviews, small


def kept_words(explanation):
    return [explanation.text[word.start : word.end] for word in explanation.words if word.kept]


@pytest.mark.parametrize("seed", range(20))
def test_following_the_actions_equals_a_loop_over_the_words(seed):
    random = np.random.default_rng(seed)
    lengths = random.integers(0, 9, 6)
    choices, expected = random.random((lengths.sum(), 2)) < 0.5, []
    for length in lengths:
        action = False
        for _ in range(length):
            action = bool(choices[len(expected), int(action)])
            expected.append(action)
    assert follow(choices, lengths).tolist() == expected


def test_a_word_is_sampled_given_the_action_before_it():
    torch.manual_seed(0)
    batch = WordBatch(WordGrid(Passages(["a b"] * 4000), np.arange(4000)), torch.device("cpu"))
    logits = torch.tensor([[0.5, 0.99], [0.1, 0.8]]).logit().repeat(4000, 1)
    actions, applying = draw_actions(logits, batch)
    first, second = actions.view(-1, 2).float().T
    shares = [first.mean(), second[first == 0].mean(), second[first == 1].mean()]
    assert shares == pytest.approx([0.5, 0.1, 0.8], abs=0.03)
    torch.testing.assert_close(applying(logits).sigmoid()[1::2], 0.1 + 0.7 * first)


def test_no_text_loses_every_word():
    logits = np.array([[-3.0, 0], [-1, 0], [-2, 0], [4, 0]])
    places = kept_places(np.array([False, False, False, True]), logits, np.array([3, 0, 1]))
    assert [row.tolist() for row in places] == [[1], [], [0]]


def test_the_classifier_reads_exactly_the_words_shown_as_kept(selective):
    texts = [*reviews(50, seed=3)[0], "I don't think the film isn't great", "superb"]
    explanations = selective.explain(texts)
    reader = selective.model_.predictor.reader
    read = np.exp(reader.decide([" ".join(kept_words(each)) for each in explanations]).log_probs)
    np.testing.assert_allclose(selective.predict_proba(texts), read, atol=1e-6)
    assert sum(not word.kept for each in explanations for word in each.words) > 100


def test_it_keeps_the_sentiment_word(selective):
    polar = {*WORDS["negative"], *WORDS["positive"]}
    assert all(polar & set(kept_words(each)) for each in selective.explain(reviews(100, seed=4)[0]))


@pytest.mark.parametrize("share", [0.25, 0.7])
def test_it_keeps_the_share_that_the_user_sets(share):
    classifier = small("selector-vpg", epochs=1, keep_share=share).fit(
        *reviews(400), dev=reviews(200, seed=2)
    )
    shares = [len(kept_words(each)) / len(each.words) for each in classifier.explain(reviews(300, seed=1)[0])]
    assert np.mean(shares) == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("method", SELECTORS)
def test_the_reward_alone_teaches_the_policy(method):
    settings = {"policy_warmup_epochs": 0, "thrift": 0, "policy_learning_rate": 0.01, "keep_share": 0.25}
    classifier = small(method, epochs=3, policy_epochs=4, joint_epochs=0, patience=0, **settings)
    rows = [row for row in classifier.fit(*reviews(400)).curves_ if row["phase"] == "policy"]
    assert rows[0]["reward"] < rows[-1]["reward"]
    assert rows[-1]["reward"] > 0.9
    assert rows[-1]["kept_share"] < 0.35
    assert all({"entropy", "kl", "dev_kept_share"} <= row.keys() for row in rows)


def test_the_classifier_is_frozen_until_the_joint_phase(plain, selective):
    frozen = small("selector-ppo", epochs=4, joint_epochs=0).fit(*reviews(400))
    heads = [model.model_.predictor.reader.classifier.module.head.weight for model in (frozen, selective)]
    assert [torch.equal(head, plain.model_.predictor.classifier.module.head.weight) for head in heads] == [
        True,
        False,
    ]


def test_the_paper_preset_makes_keeping_free_and_leaves_the_classifier_alone():
    config = Config.resolve({"method": "selector-ppo", "encoder": "lstm", "preset": "paper"})
    assert (config.keep_share, config.thrift, config.policy_gist, config.epochs) == (1, 0, False, 20)
    classifier = small("selector-ppo", keep_share=1, thrift=0).fit(*reviews(200))
    assert classifier.model_.predictor.selector.module.threshold == 0


def test_a_long_review_keeps_its_one_telling_word():
    def padded(count, seed):
        texts, labels = reviews(count, seed=seed)
        return ["okay " * (index % 59) + text for index, text in enumerate(texts)], labels

    classifier = small("selector-ppo", epochs=3, keep_share=0.2).fit(*padded(200, 0))
    assert classifier.score(*padded(60, 1)) > 0.9


def test_missing_embeddings_are_named_before_any_training(tmp_path, capsys):
    classifier = small("selector-ac", policy_embeddings=tmp_path / "none").set_params(verbose=True)
    with pytest.raises(InputError, match="policy_embeddings"):
        classifier.fit(*reviews(40))
    assert "classifier 1/" not in capsys.readouterr().err


def test_the_warm_up_pays_nothing_for_signalling_through_weak_words():
    values = torch.tensor([[0.1, -0.1]] * 4 + [[-0.2, 0.2]] * 5 + [[-3.0, 3.0]], requires_grad=True)
    telling, strength = _telling(values)
    assert telling[:9].abs().max() < 1e-6
    assert telling[9, 1] > 0 > telling[9, 0]
    assert strength[[0, 9]].tolist() == pytest.approx([0.1, 3])
    assert not telling.requires_grad


def forward_policy(texts):
    torch.manual_seed(0)
    module, passages = ForwardSelectorModule(5, 4, 2), Passages(texts)
    for weight in module.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    batch = WordBatch(WordGrid(passages, np.arange(len(texts))), torch.device("cpu"))
    return ForwardSelector(module), batch, torch.randn(len(passages.forms), 5)


def test_the_papers_policy_knows_its_earlier_actions_and_no_later_word():
    selector, batch, words = forward_policy(["a b c d", "a b c e", "a b c d"])
    actions = torch.tensor([1, 0, 1, 1] * 2 + [0, 0, 1, 1])
    same, other_end, other_start = selector.module(batch, words, actions).logits[:, 0].view(3, 4)
    assert torch.isclose(same, other_end).tolist() == [True, True, True, False]
    assert torch.isclose(same, other_start).tolist() == [True, False, False, False]


def test_the_papers_policy_is_scored_under_the_distribution_that_it_sampled():
    selector, batch, words = forward_policy(["a b c", "", "c"] * 3000)
    selector.module.threshold.fill_(2)  # which only prediction heeds
    drawn = draw(selector, batch, SimpleNamespace(words=words, embedded=SimpleNamespace(words=words.numpy())))
    chances, groups = drawn.applying(drawn.view.logits).sigmoid().detach(), 0
    for chance in chances.round(decimals=4).unique():
        taken = drawn.actions[chances.round(decimals=4) == chance]
        if len(taken) > 500:
            groups += 1
            assert taken.float().mean().item() == pytest.approx(chance.item(), abs=0.06)
    assert groups > 4


@pytest.mark.parametrize("method", SELECTORS)
def test_under_the_paper_preset_the_reward_alone_teaches_what_to_keep(method):
    settings = {"policy_learning_rate": 0.01, "keep_share": 0.3, "policy_epochs": 3, "joint_epochs": 0}
    classifier = small(method, epochs=3, **settings).set_params(preset="paper")
    del classifier.settings["policy_warmup_epochs"]
    curves = classifier.fit(*reviews(400)).curves_
    assert isinstance(classifier.model_.predictor.selector, ForwardSelector)
    assert {row["phase"] for row in curves} == {"classifier", "policy"}
    assert curves[-1]["reward"] > 0.9 and curves[-1]["dev_kept_share"] <= 0.3
    assert classifier.score(*reviews(100, seed=1)) > 0.95


def test_the_papers_policy_survives_saving_and_export(tmp_path):
    classifier = small("selector-ppo", epochs=1, policy_reading="forward", policy_warmup_epochs=1)
    classifier.fit(*reviews(100)).save(tmp_path / "saved")
    classifier.export(tmp_path / "exported")
    texts = [*reviews(20, seed=1)[0], "superb"]
    expected = list(map(kept_words, classifier.explain(texts)))
    assert expected == [kept_words(classifier.explain([text])[0]) for text in texts]
    for name in ("saved", "exported"):
        assert list(map(kept_words, load(tmp_path / name).explain(texts))) == expected
