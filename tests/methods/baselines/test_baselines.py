from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from antitone import InputError, load
from antitone.config import BASELINES, Config
from antitone.data.in_memory import as_examples
from antitone.methods import plain
from antitone.methods.baselines import agc, backtranslation, conda, contextual, lexical_at, synda, vat
from antitone.methods.baselines.dsa_predictor import blend, reverse_by_rule
from antitone.methods.fitting import start_run
from antitone.methods.rcda.generator import Slots
from antitone.networks.modules.engine import pad
from antitone.text.choices import Choices
from antitone.text.words import word_keys
from toy import EMBEDDINGS, SMALL, WORDS, reviews, small

SPECIAL = ["[PAD]", "[SEP]", "[UNK]", "[CLS]", "[MASK]"]
VOCABULARY = SPECIAL + sorted({key for text in reviews(500, 5)[0] for key in word_keys(text)} | {"then"})


def save_tokenizer(path):
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(VOCABULARY)}, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    roles = dict(zip(["pad", "sep", "unk", "cls", "mask"], SPECIAL, strict=True)) | {"eos": "[SEP]"}
    special = {f"{role}_token": token for role, token in roles.items()}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(path)


@pytest.fixture(scope="module")
def helpers(tmp_path_factory):
    """Settings that name a random masked model, and a translator that says "then" of anything."""
    masked, translator = tmp_path_factory.mktemp("masked"), tmp_path_factory.mktemp("translator")
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    shape["tie_word_embeddings"] = False  # or the frozen random table would hold the output still
    transformers.BertForMaskedLM(
        transformers.BertConfig(vocab_size=len(VOCABULARY), **shape)
    ).save_pretrained(masked)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "dropout_rate": 0.0}
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=len(VOCABULARY), decoder_start_token_id=0, **shape)
    )
    optimiser, said = (
        torch.optim.Adam(model.parameters(), 0.02),
        torch.tensor([[VOCABULARY.index("then"), 1]] * 8),
    )
    for _ in range(40):
        optimiser.zero_grad()
        model(torch.randint(len(VOCABULARY), (8, 6)), labels=said).loss.backward()
        optimiser.step()
    model.save_pretrained(translator)
    for path in (masked, translator):
        save_tokenizer(path)
    return {
        "language_model": str(masked),
        "translators": str(translator),
        "translation_cache": str(tmp_path_factory.mktemp("cache")),
        "context_encoder": EMBEDDINGS[0],
    }


def started(texts, labels, **settings):
    train = as_examples(texts, labels)
    return train, start_run(train, Config.resolve(SMALL | {"encoder": "lstm"} | settings), verbose=False)


@pytest.mark.parametrize("method", BASELINES)
@pytest.mark.parametrize(("encoder", "classes"), [("lstm", 3), ("transformer", 2), ("distilbert", 2)])
def test_each_baseline_learns_and_survives_saving(
    method, encoder, classes, helpers, encoder_folders, tmp_path
):
    settings = helpers | {"learning_rate": 0.001 if encoder == "transformer" else 0.005, "vat_epsilon": 1}
    classifier = small(method, encoder_folders.get(encoder, encoder), epochs=3, **settings)
    texts, labels = reviews(300, classes)
    classifier.fit([*texts, "", "okay " * 200], [*labels, *labels[:2]])
    texts, labels = reviews(100, classes, seed=1)
    assert classifier.score(texts, labels) > 0.95
    classifier.save(tmp_path / "model")
    assert load(tmp_path / "model").predictions([*texts, ""]) == classifier.predictions([*texts, ""])


@pytest.mark.parametrize("method", BASELINES)
def test_a_seed_repeats(method, helpers):
    texts, labels = reviews(80)
    first, again, other = (
        small(method, epochs=1, seed=seed, min_batches=4, **helpers).fit(texts, labels).predict_proba(texts)
        for seed in (3, 3, 4)
    )
    assert (first == again).all() and (first != other).any()


def test_synda_draws_the_number_of_words_and_their_ranks_geometrically():
    choices = Choices(["x " * 20 + "y"], lambda key: list("abcdefgh") if key == "x" else [])
    random = np.random.default_rng(0)
    variants = [[choices.forms[form] for form in synda.vary(choices, 0, random)[1:]] for _ in range(4000)]
    counts = np.bincount([20 - each.count("x") for each in variants])[:3] / 4000
    ranks = Counter(word for each in variants for word in each[:-1] if word != "x")
    assert counts == pytest.approx([0.5, 0.25, 0.125], abs=0.025)
    assert [ranks[word] / ranks.total() for word in "abc"] == pytest.approx([0.5, 0.25, 0.125], abs=0.025)
    assert {each[-1] for each in variants} == {"y"}


def test_round_trips_go_by_sentence_and_are_cached_for_each_model(helpers, tmp_path, monkeypatch):
    settings = helpers | {"translation_cache": tmp_path / "cache"}
    texts = ["The meal is good. The room is bad!", "", "The meal is good."]
    _, run = started(*reviews(10), **settings)
    assert backtranslation.round_trips(texts, run) == ["then then", "", "then"]
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0
    monkeypatch.setattr(backtranslation.Translator, "translate", None)
    assert backtranslation.round_trips(texts[::-1], run) == ["then", "", "then then"]
    monkeypatch.undo()
    with pytest.raises(InputError, match="Cannot load the translator 'another/model'"):
        backtranslation.round_trips(
            texts, started(*reviews(10), **settings | {"translators": "another/model"})[1]
        )


def test_condas_language_model_writes_words_of_the_texts_own_label(helpers, monkeypatch):
    monkeypatch.setattr(contextual, "_RATE", 5e-3)  # this model starts from nothing
    train, run = started(*reviews(300), **helpers, language_epochs=40, batch_size=32)
    choices, random = Choices(train.texts, lambda _: ()), np.random.default_rng(0)
    found = contextual.alternatives(choices, train, run)
    said = [
        choices.forms[conda.vary(words, others, 1.0, random)[-2]]
        for words, others in zip(choices.words, found, strict=True)
    ]
    own = [word in WORDS[train.scale.names[label]] for word, label in zip(said, train.labels, strict=True)]
    assert np.mean(own) > 0.8  # the rest of a toy text says nothing of its label
    assert np.mean([word not in text for word, text in zip(said, train.texts, strict=True)]) > 0.5
    others = contextual.Alternatives(np.ones((4000, 2), int), np.zeros((4000, 2)))
    assert conda.vary(np.zeros(4000, int), others, 0.25, random).mean() == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("encoder", ["lstm", "bert"])
def test_vats_perturbation_has_its_radius_spares_padding_and_beats_noise(encoder, encoder_folders):
    encoder, (texts, labels) = encoder_folders.get(encoder, encoder), reviews(200)
    classifier = (
        small("plain", encoder, epochs=1, min_batches=12).fit(texts, labels).model_.predictor.classifier
    )
    _, run = started(texts, labels, encoder=encoder, vat_epsilon=0.5, precision="float32")
    ids, mask = pad(classifier.tokenizer.encode(texts[:32]), run.device)
    perturber = vat.Perturber(classifier.module.train(), ids, mask, run)
    noise = torch.randn(perturber.shape, generator=torch.Generator().manual_seed(0)).to(run.device)
    worst = perturber.worst(noise)
    torch.testing.assert_close(worst.flatten(1).norm(dim=1), perturber.radius.expand(32))
    assert not mask.all() and not worst[~mask].any()
    assert abs(perturber.divergence(0 * noise)) < 1e-5  # dropout plays no part
    assert perturber.divergence(worst) > 10 * perturber.divergence(perturber.scaled(noise))


def test_lexical_ats_actions_are_wordnets_relations_among_the_training_words():
    _, run = started(
        ["films cars ambulances", "trucks vehicles shows"], ["negative", "positive"], min_texts=1
    )
    assert run.candidates.relatives("movies")[:2] == ["movies", "films"]
    assert run.candidates.relatives("taxis")[3] == "cars"
    assert started(["taxis", "x"], [0, 1], min_texts=1)[1].candidates.relatives("cars")[2] == "taxis"
    assert (
        started(["limousines", "x"], [0, 1], min_texts=1)[1].candidates.relatives("taxis")[4] == "limousines"
    )
    assert run.candidates.relatives("the") == []


def test_lexical_ats_reward_is_floored_and_its_policy_learns_the_harmful_edit():
    reward = lexical_at.RunningReward()
    assert reward(np.array([0.5, -0.1])).tolist() == [0.5, 0]
    assert reward(np.array([0.5, 0.01])) == pytest.approx([0.48, 0])
    texts, labels = ["The movie", "The film"] * 50, ["positive", "negative"] * 50
    train, run = started(texts, labels, epochs=1, generator_learning_rate=0.02, patience=0, min_texts=1)
    adversary = lexical_at.Adversary(plain.fit(train, train, run).classifier, train, train, run)
    adversary.supervised.learn = lambda rows, tokens: 0.0  # the classifier holds still
    rows = np.arange(2)
    slots = Slots.of(adversary.choices, rows)
    assert adversary.log_probs(slots, rows).exp()[0, 1] < 0.6
    adversary.train()
    assert adversary.log_probs(slots, rows).exp()[0, 1] > 0.9


def test_dsas_rules_leave_a_negations_scope_and_reverse_the_rest():
    _, run = started(*reviews(10))
    assert (
        reverse_by_rule("It is not good, and an old film.", run.candidates) == "It is good, and a young film."
    )
    assert reverse_by_rule("I don't like it. Bad!", run.candidates) == "I like it. Good!"


def test_dsas_blend_overrides_only_when_surer_by_the_margin():
    original, direct, mirrored = np.log([[[0.6, 0.4], [0.75, 0.25]], [[0.3, 0.7]] * 2, [[0.1, 0.9]] * 2])
    log_probs, surer = blend(original, direct, mirrored, weight=0.5, margin=0.1)
    assert surer.tolist() == [True, False]
    np.testing.assert_allclose(np.exp(log_probs), [[0.2, 0.8], [0.75, 0.25]])


def test_agc_swaps_only_terms_whose_context_recurs_with_the_opposite_label():
    texts = [
        "The meal is good.",
        "The meal is bad.",
        "Honestly, happy as for us",
        "unhappy phone battery price",
    ]
    settings = {"context_encoder": EMBEDDINGS[0], "causal_similarity": 0.9999, "precision": "float32"}
    train, run = started(texts * 200, ["positive", "negative"] * 400, **settings)
    assert set(agc.rewrites(train, run).values()) == {"The meal is bad.", "The meal is good."}
    train, run = started(texts * 200, ["positive", "negative"] * 400, **settings | {"causal_similarity": 0})
    assert "happy phone battery price" in agc.rewrites(train, run).values()


@pytest.mark.parametrize("shared", [0.0, 30.0])
def test_agc_matches_contexts_whatever_the_range_of_the_encoders_cosines(shared, monkeypatch):
    own = {"meal": [1, 0, 0, 0], "food": [0.8, 0.6, 0, 0], "room": [0, 0, 1, 0], "phone": [0, 0, 0, 1]}
    embeddings = SimpleNamespace(text_vectors=lambda texts: [[shared, *own[text.strip()]] for text in texts])
    monkeypatch.setattr(agc, "fetch_embeddings", lambda *_: embeddings)
    texts = ["good meal", "bad food", "happy room", "unhappy phone"]
    train, run = started(texts, ["positive", "negative"] * 2, matched_share=0.5)
    assert agc.causal_terms(train, {"good": 1, "bad": -1, "happy": 1, "unhappy": -1}, run) == ["good", "bad"]
