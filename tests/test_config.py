import re
from dataclasses import fields
from pathlib import Path

import pytest

from antitone import InputError
from antitone.config import Config
from antitone.networks.modules.classifier import new_classifier


def test_the_paper_preset_has_the_published_values():
    config = Config.resolve({"encoder": "lstm", "preset": "paper"})
    assert (config.warmup_epochs, config.epochs, config.reinforcement_epochs, config.patience) == (
        40,
        100,
        60,
        0,
    )
    assert (config.generator_size, config.generator_batch_size, config.generator_learning_rate) == (
        300,
        8,
        1e-3,
    )
    assert (config.batch_size, config.hidden_size, config.learning_rate) == (64, 300, 1e-3)
    assert (config.embedding_dropout, config.dropout, config.samples, config.candidates) == (0.4, 0.1, 32, 3)
    bert = Config.resolve({"encoder": "google-bert/bert-base-uncased", "preset": "paper", "samples": 5})
    assert (bert.batch_size, bert.learning_rate, bert.samples) == (8, 2e-5, 5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sampels": 4}, "Did you mean 'samples'"),
        ({"samples": 1}, "from 2 to 1024, not 1"),
        ({"epochs": 2.5}, "a whole number"),
        ({"epochs": True}, "a whole number"),
        ({"tau": float("nan")}, "from 0 to 1"),
        ({"method": "magic"}, "one of robust, plain, rcda, selector-vpg"),
        ({"exempt": ["a", 3]}, "a word, a phrase or a list"),
        ({"bidirectional": "yes"}, "true or false"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        Config.resolve(settings)


def test_the_docs_list_every_setting():
    page = (Path(__file__).parents[1] / "docs" / "reference" / "settings.md").read_text()
    assert set(re.findall(r"^\| `(\w+)` ", page, re.MULTILINE)) == {
        setting.name for setting in fields(Config)
    }


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_only_the_paper_preset_tunes_pretrained_word_vectors(preset, encoder_folders):
    config = Config.resolve({"encoder": encoder_folders["bert"], "preset": preset})
    table = new_classifier(config, 2, []).module.encoder.word_table()
    assert table.weight.requires_grad == (preset == "paper")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ("blend", 8)),
        ({"tau": 0.8}, ("switch", 32)),
        ({"dual_form": "switch"}, ("switch", 32)),
        ({"preset": "paper"}, ("switch", 32)),
        ({"encoder": "intfloat/e5-small-v2", "tau": 0.8}, ("switch", 4)),
    ],
)
def test_the_lstms_rcda_blends_unless_the_papers_rule_is_asked_for(settings, expected):
    config = Config.resolve({"method": "rcda", "encoder": "lstm"} | settings)
    assert (config.dual_form, config.samples) == expected
