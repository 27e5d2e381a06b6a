import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from antitone import InputError
from antitone.networks.modules.infill import Infill

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "meal", "is", "."]
WORDS += [
    "good",
    "great",
    "superb",
    "bad",
    "awful",
    "boring",
    "poor",
    "lousy",
    "terrible",
    "horrible",
    "shitty",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A masked language model that likes a rude word, "boring" and "superb" in that order, in any gap."""
    backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "[UNK]"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    roles = dict(zip(["pad", "unk", "cls", "sep", "mask"], WORDS, strict=False))
    special = {f"{role}_token": token for role, token in roles.items()}
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(WORDS), **shape))
    for word, bias in {"shitty": 12, "boring": 9, "superb": 7}.items():
        model.cls.predictions.bias.data[WORDS.index(word)] = bias
        model.cls.predictions.decoder.bias.data[WORDS.index(word)] = bias
    path = tmp_path_factory.mktemp("infill")
    model.save_pretrained(path)
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(path)
    return str(path)


def test_the_gap_has_the_models_own_probabilities_whatever_the_batch(folder):
    infill = Infill(folder, ["good", "zzqx", "bad"], torch.device("cpu"))
    ours = infill.log_probs([("the meal is ", "."), ("", " meal [MASK] is good good")])
    ids = torch.tensor([[2, 5, 6, 7, 4, 8, 3]])
    theirs = transformers.AutoModelForMaskedLM.from_pretrained(folder)(ids).logits[0, 4].log_softmax(0)
    assert infill.words == ["good", "bad"]
    np.testing.assert_allclose(ours[0], theirs[[9, 12]].detach(), atol=1e-5)


def test_the_language_model_chooses_among_words_of_the_other_side(plain, folder):
    results = plain.flip(["The meal is good.", "The meal is awful."], infill=folder)
    assert [each.rewrites[0].text for each in results] == ["The meal is boring.", "The meal is superb."]


def test_a_figure_of_speech_gives_way_to_a_word_but_a_name_stays(plain, folder):
    texts = ["The meal is like a wet sock.", "The meal is like a sock from Oslo."]
    target = next(label for label in plain.labels_ if label != plain.predict(texts)[0])
    figure, named = plain.flip(texts, to=target, infill=folder)
    assert figure.rewrites[0].flipped
    assert all("Oslo" in rewrite.text for rewrite in named.rewrites)


def test_only_the_editor_may_be_missing(plain, encoder_folders):
    with pytest.warns(UserWarning, match="by rule alone"):
        assert plain.flip(["The meal is good."])[0].rewrites[0].flipped
    for name in ("no-such/model", encoder_folders["bert"]):
        with pytest.raises(InputError, match="masked language model"):
            plain.flip(["The meal is good."], infill=name)
