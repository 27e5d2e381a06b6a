import numpy as np
import pytest

from antitone import InputError, load
from antitone.data.in_memory import as_examples
from antitone.methods.baselines.dsa_predictor import reverse_by_rule
from antitone.methods.rcda.fit import tune_blend
from antitone.methods.rcda.generator import Generator
from antitone.methods.rcda.module import GeneratorModule
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon
from toy import reviews, small


@pytest.fixture(scope="module")
def blending():
    return small("rcda", epochs=3, dual_form="blend").fit(*reviews(300, 3))


def test_with_one_candidate_the_generator_writes_what_dsas_rules_do():
    texts = [
        "It is not good, and an old film.",
        "I don't like it. Bad!",
        "Not bad, a good story that never gets boring, and isn't ugly but beautiful",
        "Good, it can't be bad. Happy",
        "not",
        "",
    ]
    candidates = Candidates(Lexicon.open(), {})
    generator = Generator(GeneratorModule([], 1, None, reverses=True), candidates)
    choices = generator.choices(texts)
    written = [choices.render(row, forms) for row, forms in enumerate(generator.rewrite(choices))]
    assert written == [reverse_by_rule(text, candidates) for text in texts]
    assert written[0] == "It is good, and a young film."


def test_the_antonymous_side_learns_both_the_texts_and_their_reversals(blending):
    predictor, (texts, _) = blending.model_.predictor, reviews(60, seed=1)
    _, spell = predictor.other_side(texts)
    direct = predictor.antonymous.decide(texts).log_probs.argmax(1)
    opposite = predictor.antonymous.decide(list(map(spell, range(60)))).log_probs.argmax(1)
    assert (direct == [0, 2] * 30).mean() > 0.9
    assert (opposite == [2, 0] * 30).mean() > 0.9
    assert blending.score(*reviews(60, 3, seed=1)) > 0.95


def test_a_blend_names_the_antonymous_side_where_that_changes_the_label(blending, monkeypatch):
    predictor, texts = blending.model_.predictor, ["The meal is good.", "The meal is not good."]
    monkeypatch.setattr(predictor, "weight", 0.5)
    own = predictor.other_side
    monkeypatch.setattr(predictor, "other_side", lambda texts: (50 * np.eye(3)[[2, 0]], own(texts)[1]))
    found = [(each.label, each.side, each.antonymous_text) for each in blending.predictions(texts)]
    assert found == [("positive", "original", None), ("negative", "antonymous", "The meal is good.")]


def test_a_blend_survives_saving_and_export(blending, tmp_path):
    texts = [*reviews(20, 3, seed=2)[0], "It isn't bad, and the film is old."]
    blending.save(tmp_path / "saved")
    blending.export(tmp_path / "exported")
    for name in ("saved", "exported"):
        found = load(tmp_path / name).predict_proba(texts)
        np.testing.assert_allclose(found, blending.predict_proba(texts), atol=1e-4)


@pytest.mark.parametrize(("signal", "weights"), [(0, (0, 0.2)), (1, (0.4, 0.6))])
def test_the_second_side_gets_weight_only_where_it_knows_something(signal, weights):
    dev, random = as_examples(*reviews(1000)), np.random.default_rng(0)
    first, second = (size * np.eye(2)[dev.labels] + random.normal(size=(1000, 2)) for size in (1, signal))
    assert weights[0] <= tune_blend(first, second, dev)[0] <= weights[1]


def test_a_blend_refuses_a_threshold():
    with pytest.raises(InputError, match="Leave out tau"):
        small("rcda", dual_form="blend", tau=0.8).fit(*reviews(20))
