import json
import os
from pathlib import Path

# Kept in a variable, since a parallel run's workers inherit the two settings below.
os.environ.setdefault(
    "OWN_HUB", json.dumps({name: os.environ.get(name) for name in ("HF_HUB_OFFLINE", "HF_HUB_CACHE")})
)
os.environ["HF_HUB_OFFLINE"] = "1"  # the tests build every model that they use
os.environ["HF_HUB_CACHE"] = os.devnull  # and find none that this machine happens to have

import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from toy import EMBEDDINGS, branded, claims, opinionated, reviews, small, two_fields


@pytest.fixture
def hub_environment():
    """For a process that runs a shipped model for real, and so downloads its encoder once."""
    variables = os.environ | json.loads(os.environ["OWN_HUB"])
    return {name: value for name, value in variables.items() if value is not None}


@pytest.fixture(scope="session", autouse=True)
def encoder_folders(tmp_path_factory):
    """Tiny random Hugging Face encoders: two that move into our Transformer, and one that does not."""
    import transformers

    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
    configs = {
        "bert": transformers.BertConfig(max_position_embeddings=32, pad_token_id=1, **shape),
        "roberta": transformers.RobertaConfig(max_position_embeddings=34, type_vocab_size=1, **shape),
        "distilbert": transformers.DistilBertConfig(
            max_position_embeddings=32, pad_token_id=1, dim=32, n_layers=1, n_heads=2, hidden_dim=48
        ),
    }
    backend = Tokenizer(models.BPE())
    backend.normalizer = normalizers.Lowercase()
    backend.pre_tokenizer = pre_tokenizers.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "<pad>", "</s>"], initial_alphabet=alphabet)
    backend.train_from_iterator([*reviews(300, 5)[0], "okay okay"], trainer)
    backend.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
    folders = {}
    for name, config in configs.items():
        config.vocab_size = len(tokenizer)
        torch.manual_seed(0)
        folders[name] = str(tmp_path_factory.mktemp(name))
        transformers.AutoModel.from_config(config).save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    EMBEDDINGS.append(folders["bert"])
    return folders


@pytest.fixture(scope="session")
def plain():
    return small(epochs=4).fit(*reviews(400))


@pytest.fixture(scope="session")
def dual():
    """With tau at 1 the surer side decides, so both sides take part."""
    return small("rcda", epochs=4, tau=1.0).fit(*reviews(400))


@pytest.fixture(scope="session")
def selective():
    return small("selector-ppo", epochs=4, keep_share=0.3).fit(*reviews(400))


@pytest.fixture(scope="session")
def wordwise():
    return small("word-sentiment", epochs=4).fit(*reviews(400))


@pytest.fixture(scope="session")
def leaning():
    return small(epochs=1).fit(*branded(600, agreement=1))


@pytest.fixture(scope="session")
def cured():
    return small("robust", epochs=3).fit(*branded(600, agreement=1))


@pytest.fixture(scope="session")
def knowing():
    """It has met every toy subject with both labels."""
    parts = (
        two_fields(400, 0.5, seed=9, noise=0.1)[:2],
        claims(300, seed=9),
        branded(200, 0.5, seed=9, noise=0.1),
    )
    return small(epochs=4).fit(*([each for part in parts for each in part[column]] for column in (0, 1)))


@pytest.fixture
def witness(knowing, monkeypatch):
    """A toy model stands in for `base` as the witness."""
    monkeypatch.setattr("antitone.networks.hub.Pinned.is_cached", lambda _: True)
    monkeypatch.setattr("antitone.model.ready.open_ready", lambda _: knowing.model_)


@pytest.fixture(params=["plain", "dual", "selective", "wordwise"])
def any_model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def subject_encoder(tmp_path_factory):
    """A random encoder of whole words, which `themes` then uses. It takes like words for like subjects."""
    import transformers

    from antitone.themes import encoder

    backend = Tokenizer(models.WordLevel(unk_token="<unk>"))
    backend.normalizer, backend.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    known = [
        *reviews(300, 5)[0],
        *opinionated(300)[0],
        Path(encoder.__file__).with_name("vocabulary.py").read_text(),
    ]
    backend.train_from_iterator(known, trainers.WordLevelTrainer(special_tokens=["<unk>", "<pad>"]))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
    shape = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(tokenizer), max_position_embeddings=32, **shape)
    )
    model.embeddings.word_embeddings.weight.data *= 10  # so that a word outweighs its place
    model.save_pretrained(folder := str(tmp_path_factory.mktemp("subjects")))
    tokenizer.save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "ENGLISH", folder)
        patch.setattr(encoder, "MULTILINGUAL", folder)
        yield folder
