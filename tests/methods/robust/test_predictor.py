import copy
import itertools

import numpy as np
import pytest

from antitone import load
from antitone.methods.robust.predictor import MirrorPredictor
from antitone.networks.classifier import Classifier
from antitone.networks.predictor import Calibration
from antitone.rewriting.moves import mirror

# The model knows neither these words nor their opposites, so it reads a text and its rewrite alike.
TIES = [f"The {thing} is {word}." for thing in ("meal", "room") for word in ("dirty", "ugly", "friendly")]


@pytest.fixture
def mirrored(plain):
    classifier = copy.deepcopy(plain)
    classifier.model_.predictor = MirrorPredictor(classifier.model_.predictor, 1.0, Calibration())
    encode = plain.model_.predictor.classifier.tokenizer.encode
    assert all(mirror(text) != text and np.array_equal(*encode([text, mirror(text)])) for text in TIES)
    return classifier


def test_a_tie_keeps_the_original_answer_on_every_engine(mirrored, plain, tmp_path):
    for name in ("float", "int8"):
        mirrored.export(tmp_path / name, int8=name == "int8")
    for each in (mirrored, load(tmp_path / "float"), load(tmp_path / "int8")):
        assert {result.side for result in each.predictions(TIES)} == {"original"}
        assert each.predict(TIES).tolist() == plain.predict(TIES).tolist()


def test_even_where_rounding_is_as_coarse_as_in_16_bits(mirrored, plain, monkeypatch):
    expected, logits, calls = plain.predict(TIES).tolist(), Classifier.logits, itertools.count()
    monkeypatch.setattr(Classifier, "logits", lambda *given: logits(*given) * (1 + next(calls) / 256))
    assert mirrored.predict(TIES).tolist() == expected
