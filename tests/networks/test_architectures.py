"""Hugging Face models that pad or tokenise unlike BERT."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
import transformers

from antitone import load
from antitone.networks.modules.infill import Infill
from antitone.networks.modules.pretrained import load_classifier, load_pretrained
from toy import reviews, small

TEXTS = ["good", "awful", "The meal is good.", "Well, our room is awful, and the service is poor!"]
SHAPE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
CONFIGS = {
    "xlnet": {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 16},
    "convbert": SHAPE | {"embedding_size": 16},
    "roberta": SHAPE,
}


def build(kind, folder, tokenizer, loader="AutoModelForSequenceClassification"):
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), pad_token_id=1, initializer_range=0.5, **CONFIGS[kind]
    )
    config.id2label = {0: "negative", 1: "positive"}
    torch.manual_seed(0)
    model = getattr(transformers, loader).from_config(config).eval()
    model.save_pretrained(folder)
    return model


@torch.no_grad()
def alone(model, tokenizer, texts):
    return [model(torch.tensor([tokenizer(text).input_ids])).logits[0].softmax(0).numpy() for text in texts]


@pytest.fixture
def tokenizer(encoder_folders, tmp_path):
    made = transformers.AutoTokenizer.from_pretrained(
        encoder_folders["bert"], cls_token="<s>", sep_token="</s>", mask_token="<mask>"
    )
    made.save_pretrained(tmp_path / "theirs")
    return made


@pytest.mark.parametrize("kind", ["xlnet", "convbert"])
def test_a_classifier_that_sees_padding_is_given_none(kind, tokenizer, tmp_path):
    expected = alone(build(kind, tmp_path / "theirs", tokenizer), tokenizer, TEXTS)
    ours = load(tmp_path / "theirs")
    ours.save(tmp_path / "saved")
    for each in (ours, pickle.loads(pickle.dumps(ours)), load(tmp_path / "saved")):
        np.testing.assert_allclose(each.predict_proba(TEXTS), expected, atol=1e-5)


def test_so_is_an_encoder_in_training_and_once_exported(tokenizer, tmp_path):
    build("convbert", tmp_path / "theirs", tokenizer, "AutoModel")
    trained = small(encoder=tmp_path / "theirs", epochs=1).fit(*reviews(40))
    trained.export(tmp_path / "exported")
    expected = [trained.predict_proba([text])[0] for text in TEXTS]
    np.testing.assert_allclose(load(tmp_path / "exported").predict_proba(TEXTS), expected, atol=1e-5)


def test_so_is_a_masked_language_model(tokenizer, tmp_path):
    build("convbert", tmp_path / "theirs", tokenizer, "AutoModelForMaskedLM")
    infill = Infill(str(tmp_path / "theirs"), ["good", "bad"], "cpu")
    gaps = [("It is", "."), ("Well, our room is", ", and the service is poor!")]
    assert infill.words == ["good", "bad"]
    np.testing.assert_allclose(infill.log_probs(gaps)[0], infill.log_probs(gaps[:1])[0], atol=1e-4)


def test_other_models_keep_their_padded_batches(tokenizer, encoder_folders, tmp_path):
    build("roberta", tmp_path / "theirs", tokenizer)
    assert load_classifier(str(tmp_path / "theirs"))[0].pads
    assert load_pretrained(encoder_folders["distilbert"], 0.1)[0].pads


@pytest.fixture
def bertweet(tmp_path):
    folder, letters = tmp_path / "bertweet", "abcdefghijklmnopqrstuvwxyzTW.,!'<>/"
    folder.mkdir()
    words = ["good", "is", "@USER", *letters, *(f"{letter}@@" for letter in letters)]
    (folder / "vocab.txt").write_text("".join(f"{word} 1\n" for word in words))
    (folder / "bpe.codes").write_text("g o 9\ngo o 8\ngoo d</w> 7\ni s</w> 6\n")
    options = {"tokenizer_class": "BertweetTokenizer", "normalization": True, "model_max_length": 128}
    (folder / "tokenizer_config.json").write_text(json.dumps(options))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    return folder, tokenizer, build("roberta", folder, tokenizer)


def test_a_classifier_with_a_python_tokenizer_answers_as_transformers_does(bertweet, tmp_path):
    folder, tokenizer, model = bertweet
    ours, texts = load(folder), [*TEXTS, "@someone it's good"]
    ours.save(tmp_path / "saved")
    shutil.rmtree(folder)
    for each in (pickle.loads(pickle.dumps(ours)), load(tmp_path / "saved")):
        np.testing.assert_allclose(each.predict_proba(texts), alone(model, tokenizer, texts), atol=1e-5)
    described = json.loads((tmp_path / "saved" / "predictor.json").read_text())
    stored = described["parts"]["classifier"]["description"]["tokenizer"]["python"]
    assert set(stored["files"]) == {"vocab.txt", "bpe.codes", "tokenizer_config.json"}


def test_an_encoder_with_one_reads_spellings_alike_and_trains(bertweet, tmp_path):
    folder, theirs, _ = bertweet
    tokenizer, _ = load_pretrained(str(folder), 0.1)
    plain, marked, special = (row.tolist() for row in tokenizer.encode(["is good", "is<br />good", "</s>"]))
    assert [*tokenizer.prefix, *marked, *tokenizer.suffix] == theirs("is good").input_ids and len(plain) == 2
    assert tokenizer.suffix[0] not in special
    trained = small(encoder=folder, epochs=1).fit(*reviews(40))
    trained.export(tmp_path / "exported")
    np.testing.assert_allclose(
        load(tmp_path / "exported").predict_proba(TEXTS), trained.predict_proba(TEXTS), atol=1e-4
    )
