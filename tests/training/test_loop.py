import copy

import numpy as np
import pytest
import torch

from antitone import InputError
from antitone.config import Config
from antitone.data.in_memory import as_examples
from antitone.methods.fitting import fit_model
from antitone.model.weights import stored_weights
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate
from antitone.training.checkpoints import Checkpoints
from antitone.training.loop import Phase, train
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run
from toy import EMBEDDINGS, SMALL, reviews, small


def test_training_stops_early_and_keeps_the_best_epoch():
    module, weights, losses = torch.nn.Linear(1, 1), [], iter([0.5, 0.3, 0.4, 0.35, 0.1])
    optimiser, run = Optimiser(module, 0.1), Run(Config(patience=2), torch.device("cpu"), None)

    def step(rows):
        module.weight.sum().backward()
        optimiser.step()
        weights.append(module.weight.item())
        return {}

    train(
        Phase("test", 9, Batches(np.ones(1), 1), [optimiser], step, lambda: {"dev_loss": next(losses)}), run
    )
    assert [row["dev_loss"] for row in run.curves] == [0.5, 0.3, 0.4, 0.35]
    assert module.weight.item() == weights[1] != weights[-1]


def test_a_diverging_loss_is_a_message():
    phase = Phase("test", 1, Batches(np.ones(1), 1), [], lambda rows: {"loss": float("nan")})
    with pytest.raises(InputError, match=r"diverged.*learning_rate"):
        train(phase, Run(Config(), torch.device("cpu"), None))


def test_an_epoch_meets_each_text_equally_often():
    batches = Batches(np.random.default_rng(0).integers(1, 50, 101), size=8, minimum=30)
    drawn = batches.draw(np.random.default_rng(0))
    assert len(drawn) == len(batches) == 39
    assert set(np.bincount(np.concatenate(drawn))) == {3}


@pytest.mark.parametrize(
    ("method", "stop_after"),
    [
        *(("rcda", stop) for stop in (1, 3, 4, 5, 7)),
        *(("selector-ppo", stop) for stop in (4, 6, 8)),
        ("word-sentiment", 4),
        *(("robust", stop) for stop in (2, 4, 5)),
    ],
)
def test_a_resumed_run_reaches_the_model_of_an_unbroken_one(method, stop_after, tmp_path, monkeypatch):
    examples = as_examples(*reviews(300 if method == "robust" else 120))  # its pairs need a sure classifier
    settings = SMALL | {"method": method, "encoder": "lstm", "epochs": 3, "min_batches": 6}
    settings |= {"policy_embeddings": EMBEDDINGS[0], "policy_warmup_epochs": 2, "pair_epochs": 3}
    unbroken, write, written = fit_model(examples, None, Config.resolve(settings)), Checkpoints.write, []

    def interrupted(self, phase, state):
        write(self, phase, state)
        written.append(phase)
        if len(written) == stop_after:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoints, "write", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fit_model(examples, None, Config.resolve(settings), checkpoints=tmp_path)
    with pytest.raises(InputError, match="other data or settings"):
        fit_model(examples, None, Config.resolve(settings | {"seed": 1}), checkpoints=tmp_path, resume=True)
    resumed = fit_model(examples, None, Config.resolve(settings), checkpoints=tmp_path, resume=True)
    assert len(written) == len(unbroken.curves)  # no epoch ran twice
    torch.testing.assert_close(
        stored_weights(resumed.predictor), stored_weights(unbroken.predictor), rtol=0, atol=0
    )


def test_calibration_recovers_a_known_distortion():
    random = np.random.default_rng(0)
    true = random.normal(size=(20_000, 3)) * 2
    labels = (true + random.gumbel(size=true.shape)).argmax(1)
    calibration, _ = calibrate(4 * (true + np.array([1.0, 0.0, -1.0])), labels)
    assert calibration.scale == pytest.approx(0.25, rel=0.03)
    assert calibration.bias == pytest.approx([-1, 0, 1], abs=0.06)


def test_a_tiny_dev_set_without_mistakes_does_not_make_the_model_certain():
    logits = np.array([[1.0, -1.0], [-1.0, 1.0]])
    calibration, _ = calibrate(logits, np.array([0, 1]))
    assert 0.88 < np.exp(calibration.log_probs(logits)).max() < 0.99


def test_training_in_bfloat16_learns(encoder_folders):
    for method, encoder in [
        ("rcda", "lstm"),
        *((method, encoder_folders["bert"]) for method in ("rcda", "selector-ppo", "word-sentiment")),
    ]:
        # Over random embeddings a selector that keeps half loses the telling word by luck, in any precision.
        settings = {"precision": "bfloat16", "reward_share": 1.0, "keep_share": 0.9}
        classifier = small(method, encoder, epochs=3, **settings).fit(*reviews(300))
        assert classifier.score(*reviews(100, seed=1)) > 0.9
        classifier.model_.precision = "bfloat16"
        assert classifier.explain(["The meal is good."])[0].words[3].score > 0


def test_a_large_table_updates_only_the_rows_that_a_batch_used_and_resumes():
    def learner_of(module):
        return Optimiser(module, 0.1, averaging_steps=2)

    def step(module, optimiser, row):
        (50 * module(torch.tensor([row, row]))).sum().backward()
        optimiser.step()

    module, twin = (
        torch.nn.Sequential(torch.nn.Embedding(3, 2, sparse=True), torch.nn.Linear(2, 1)) for _ in "ab"
    )
    optimiser, resumed = learner_of(module), learner_of(twin)
    step(module, optimiser, 0)
    before = module[0].weight.detach().clone()
    resumed.load_state_dict(copy.deepcopy(optimiser.state_dict()))
    step(module, optimiser, 1)
    step(twin, resumed, 1)
    assert (module[0].weight != before).any(1).tolist() == [False, True, False]
    torch.testing.assert_close(twin.state_dict(), module.state_dict(), rtol=0, atol=0)


def test_a_learner_moves_weights_of_every_shape():
    module = torch.nn.ParameterList([torch.zeros(()), torch.zeros(2), torch.zeros(2, 2)])
    optimiser = Optimiser(module, 0.1)
    sum(weight.sum() for weight in module).backward()
    optimiser.step()
    assert all((weight < 0).all() and weight.grad is None for weight in module)
