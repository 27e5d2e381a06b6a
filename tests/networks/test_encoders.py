import numpy as np
import pytest
import torch

from antitone import InputError
from antitone.config import Config
from antitone.networks.batches import by_length
from antitone.networks.modules import classifier as classifier_module
from antitone.networks.modules.classifier import new_classifier
from antitone.networks.modules.dropout import dropout
from antitone.networks.modules.engine import pad
from antitone.networks.modules.lstm import LstmEncoder
from antitone.networks.modules.pretrained import load_pretrained
from antitone.networks.modules.transformer import TransformerEncoder, attend

CPU = torch.device("cpu")


def create(encoder, folders):
    torch.manual_seed(0)
    return new_classifier(
        Config.resolve({"encoder": folders.get(encoder, encoder)}), 2, ["okay", "awful", "good"]
    )


@pytest.mark.parametrize("name", ["bert", "roberta"])
def test_converted_weights_give_the_outputs_and_gradients_of_transformers(name, encoder_folders):
    from transformers import AutoModel, AutoTokenizer

    reference = AutoModel.from_pretrained(encoder_folders[name]).eval()
    inputs = AutoTokenizer.from_pretrained(encoder_folders[name])(
        ["The meal is good.", "okay " * 29 + "bad"], padding=True, return_tensors="pt"
    )
    _, encoder = load_pretrained(encoder_folders[name], 0.1)
    assert isinstance(encoder, TransformerEncoder)
    assert encoder.window == inputs["input_ids"].shape[1] == 32
    ours = encoder.eval()(inputs["input_ids"], inputs["attention_mask"].bool())
    theirs = reference(**inputs).last_hidden_state[:, 0]
    torch.testing.assert_close(ours, theirs)
    ours[:, 0].sum().backward()
    theirs[:, 0].sum().backward()
    torch.testing.assert_close(
        encoder.layers[0].expand.weight.grad, reference.encoder.layer[0].intermediate.dense.weight.grad
    )


@pytest.mark.parametrize("name", ["lstm", "transformer", "bert", "distilbert"])
def test_a_text_is_read_whole_and_apart_from_its_batch_mates(name, encoder_folders):
    classifier = create(name, encoder_folders)
    texts = ["", "good", "okay awful good", "okay " * 700 + "awful", "okay " * 700 + "good"]
    tokens = classifier.tokenizer.encode(texts)
    together = torch.from_numpy(classifier.logits(tokens))
    alone = torch.cat([torch.from_numpy(classifier.logits([row])) for row in tokens])
    torch.testing.assert_close(together, alone, atol=1e-6, rtol=0)
    assert not torch.equal(alone[-1], alone[-2])


def test_recomputing_a_long_text_gives_the_same_gradient(encoder_folders, monkeypatch):
    gradients = []
    for budget in (4096, 64):
        monkeypatch.setattr(classifier_module, "TOKEN_BUDGET", budget)
        classifier = create("bert", encoder_folders)
        windows = classifier.windows(classifier.tokenizer.encode(["okay bad " * 100]), training=True)
        classifier.module.eval()(windows)[0, 0].backward()
        gradients.append(classifier.module.encoder.layers[0].expand.weight.grad)
    assert gradients[0].abs().max() > 1e-5
    torch.testing.assert_close(*gradients, atol=1e-7, rtol=1e-4)


def test_subword_tokenizers_read_spellings_alike(encoder_folders):
    tokenizer, _ = load_pretrained(encoder_folders["roberta"], 0.1)
    texts = [
        "I don't like it",
        "I don’t like it",
        "I do n't  like it ",
        "I don&#39;t<br />like\u00a0it",
        "</s>",
    ]
    clean, *others, special = (row.tolist() for row in tokenizer.encode(texts))
    assert others == [clean] * 3
    assert tokenizer.suffix[0] not in special


@pytest.mark.parametrize("name", ["no-such/encoder", "lsmt"])
def test_an_unknown_encoder_is_named(name):
    with pytest.raises(InputError, match=f"Cannot load the encoder '{name}'"):
        load_pretrained(name, 0.1)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("pooling", ["max", "last"])
def test_the_prefix_tree_equals_the_lstm(bidirectional, pooling):
    torch.manual_seed(0)
    encoder = LstmEncoder(300, 8, 12, bidirectional, pooling, 0.5).eval()
    torch.nn.init.normal_(encoder.embedding.weight)
    random = np.random.default_rng(0)
    # Few words and short rows, so that rows repeat, share prefixes and are prefixes of each other.
    ids, mask = pad([random.choice([0, 1, 256, 299], random.integers(1, 7)) for _ in range(400)], CPU, 7)
    expected = encoder(ids, mask)
    for lstm in encoder.directions:
        lstm.forward = None  # without gradients, the tree must do the work
    with torch.no_grad():
        torch.testing.assert_close(encoder(ids, mask), expected)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(1001, 203), 0.3, training=True)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert (dropped.flatten()[7::8] == 0).float().mean() == pytest.approx(0.3, abs=0.01)  # the sign's byte


def test_batches_hold_every_row_once_within_the_budget():
    lengths = np.random.default_rng(0).integers(0, 300, 500)
    batches = by_length(lengths, budget=256)
    assert sorted(np.concatenate(batches)) == list(range(500))
    assert all(len(batch) == 1 or len(batch) * lengths[batch].max() <= 256 for batch in batches)


def test_attention_in_bfloat16_training_agrees_with_the_fused_kernel():
    torch.manual_seed(0)
    parts = torch.randn(3, 2, 2, 7, 16).bfloat16()
    mask = (torch.arange(7) < torch.tensor([[7], [3]]))[:, None, None]
    fused = attend(*parts.float(), mask)
    torch.testing.assert_close(attend(*parts.requires_grad_(), mask).float(), fused, atol=0.03, rtol=0)
