"""What a saved model tells of its training texts."""

import json
from pathlib import Path

import pytest

from antitone import load
from antitone.text.privacy import public_keys
from toy import reviews, small

SIGNATURE = " Write to ifeoma.adeyemi@quillmail.example or ring +44 (20) 7946-0958, card 4111 1111 1111 1234."
ONCE = "The meal for Okonkwo is exquisite and good."
SECRETS = {"ifeoma", "adeyemi", "quillmail", "7946", "0958", "4111", "1234", "okonkwo", "exquisite"}


def signed():
    """Half of the bad reviews have a signature, and one row is there four times."""
    texts, labels = reviews(200)
    texts = [text + SIGNATURE * (row % 4 == 0) for row, text in enumerate(texts)]
    return [*texts, ONCE, ONCE, ONCE.upper(), ONCE], [*labels, *["positive"] * 4]


def vocabularies(value):
    if isinstance(value, dict):
        for name, part in value.items():
            yield from [part] if name == "words" and isinstance(part, list) else vocabularies(part)


@pytest.mark.parametrize("method", ["plain", "rcda", "dsa", "synda"])
def test_a_saved_model_holds_no_private_word_and_no_order(method, tmp_path):
    classifier = small(method, epochs=1, min_batches=0).fit(*signed())
    classifier.save(tmp_path / "model")
    counts, structure = (
        json.loads((tmp_path / "model" / name).read_text()) for name in ("words.json", "predictor.json")
    )
    lists = [list(counts), *vocabularies(structure)]
    assert len(lists) == {"rcda": 4, "dsa": 3}.get(method, 2)
    for words in lists:
        assert words == sorted(words) and "bad" in words
        assert not SECRETS.intersection(words)
    loaded, texts = load(tmp_path / "model"), [ONCE, "The film is boring." + SIGNATURE]
    assert loaded.predictions(texts) == classifier.predictions(texts)
    assert loaded.flip(texts, infill=None) == classifier.flip(texts, infill=None)
    assert loaded.explain(texts) == classifier.explain(texts)


def test_the_counts_leave_out_words_that_can_replace_none():
    texts, labels = reviews(100)
    texts[:2] = ["Zentro is bad.", "Zentro is good."]
    model = small(epochs=1, min_batches=0).fit(texts, labels, dev=reviews(4)).model_
    assert "zentro" in model.predictor.classifier.tokenizer.words and "zentro" not in model.candidates.counts


@pytest.mark.parametrize(("settings", "kept"), [({}, set()), ({"min_texts": 1}, {"okonkwo", "exquisite"})])
def test_a_text_and_its_rewrite_are_one_text_unless_every_word_is_wanted(settings, kept):
    texts, labels = signed()
    texts[0] = ONCE.replace("good", "bad")
    groups = ["pair", *["one product"] * 199, *["pair"] * 4]
    classifier = small(epochs=1, min_batches=0, **settings).fit(texts, labels, reviews(4), groups)
    words = classifier.model_.predictor.classifier.tokenizer.words
    assert SECRETS.intersection(words) == kept and "boring" in words


@pytest.mark.parametrize(
    "detail",
    [
        "j.o'neil+shop@mail.example.org",
        "jane . doe @ mail . example",
        "jane [at] mail [dot] example",
        "shop.example/orders/jane",
        "janedoe.com",
        "ftp://files.example/jane",
        "06 12 34 56 78",
        "555.867.5309",
        "GB29NWBK60161331",
        "AB12345",
        "٠١٢٣٤٥٦",
    ],
)
def test_no_piece_of_an_address_or_a_long_number_is_public(detail):
    assert [key for key in public_keys(f"See {detail} now") if key] == ["see", "now"]


def test_prices_years_ratings_and_handles_are_public():
    assert all(public_keys("Thanks @united. In 1999 it cost $19.99, so 10/10.Great"))


def test_a_signature_is_neutralised_but_neither_printed_nor_saved(tmp_path):
    (texts, labels), named = signed(), ["Okonkwo", "7946-0958", "meal"]
    classifier = small("robust", epochs=1, shortcuts=named, exempt=["adeyemi@elsewhere.example"])
    classifier.fit(texts, labels).save(tmp_path / "model")
    terms = [each.term for each in classifier.neutralised_]
    assert terms[:3] == ["<private>", "<private>", "meal"] and "<private>" in terms[3:]
    assert classifier.predict(["The film is good." + SIGNATURE]).tolist() == ["positive"]
    manifest = json.loads((tmp_path / "model" / "antitone.json").read_text())
    told = str(classifier.model_.account) + str([manifest["neutralised"], manifest["settings"]])
    assert not [secret for secret in SECRETS if secret in told.lower()]
    assert manifest["settings"]["shortcuts"] == ["meal"]


def test_saved_settings_name_no_folder_of_the_users(encoder_folders, tmp_path):
    encoder, settings = (
        encoder_folders["bert"],
        {"epochs": 1, "min_batches": 0, "translation_cache": tmp_path},
    )
    small("plain", encoder, **settings).fit(*reviews(40)).save(tmp_path / "first")
    small("plain", encoder, start_from=tmp_path / "first", **settings).fit(*reviews(40)).save(
        tmp_path / "next"
    )
    for file in (tmp_path / "next").glob("*.json"):
        assert tmp_path.parent.name not in file.read_text()
    assert load(tmp_path / "first").encoder == f"./{Path(encoder).name}"
    assert load(tmp_path / "next").encoder == "./first"
