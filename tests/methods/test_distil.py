import csv
from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from antitone import load
from antitone.cli import main
from antitone.config import Config
from antitone.methods import distil as distillation
from antitone.model.model import Neutralised
from antitone.training.run import Run
from toy import SMALL, branded, reviews, small, two_fields


def distil(teacher, data, folder, *flags):
    teacher.save(folder / "teacher")
    with (folder / "data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(*data, strict=True)])
    command = ["distil", folder / "teacher", folder / "data.csv", "-o", folder / "student", *flags]
    return CliRunner().invoke(main, [*map(str, command), *(f"--set={k}={v}" for k, v in SMALL.items())])


def test_the_student_has_half_the_layers_and_the_teachers_answers(encoder_folders, tmp_path):
    teacher = small("plain", encoder_folders["bert"], epochs=4).fit(*reviews(400, 3))
    texts, labels = reviews(400, 3)
    wrong = labels[1:] + labels[:1]  # only dev's labels are read, to calibrate
    with (tmp_path / "dev.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(*reviews(60, 3, seed=2), strict=True)])
    result = distil(teacher, (texts, wrong), tmp_path, "--epochs=3", "--dev", tmp_path / "dev.csv")
    assert result.stdout.startswith("Saved"), result.stderr
    student = load(tmp_path / "student")
    assert len(student.model_.predictor.classifier.module.encoder.layers) == 1
    new = reviews(100, 3, seed=1)[0]
    assert student.score(new, teacher.predict(new)) > 0.95


def test_the_student_learns_as_if_no_topic_foretold_the_answers(witness, knowing):
    texts, labels, fields = two_fields(600, noise=0)
    teacher = replace(knowing.model_, topics=[Neutralised("laptop", "negative", 300)])
    praised, meals = np.array(labels) == "positive", np.array(fields) == "meals"
    run = Run(Config(encoder="lstm"), torch.device("cpu"), teacher.candidates)
    weights = distillation._balancing(teacher, texts, praised.astype(int), run)
    assert praised[meals].mean() > 0.9 and np.average(praised[meals], weights=weights[meals]) < 0.7
    assert (distillation._balancing(knowing.model_, texts, praised.astype(int), run) == 1).all()


def test_the_student_keeps_the_teachers_resistance_to_a_shortcut(cured, tmp_path, monkeypatch):
    data, reversed_ = branded(600, agreement=1, noise=0), branded(200, agreement=0, seed=1, noise=0)
    distil(cured, data, tmp_path, "--epochs=1")
    student = load(tmp_path / "student")
    assert student.score(*reversed_) > 0.95 and student.neutralised_ == cured.neutralised_
    monkeypatch.setattr(distillation, "thin", lambda examples, *_: examples)
    distil(cured, data, tmp_path, "--epochs=1", "--set=transfer_pieces=0")
    assert load(tmp_path / "student").score(*reversed_) > 0.85  # the counterfactuals alone
    monkeypatch.setattr(distillation, "mirror", str)
    distil(cured, data, tmp_path, "--epochs=1", "--set=transfer_pieces=0")
    assert load(tmp_path / "student").score(*reversed_) < 0.6


@pytest.mark.parametrize(
    ("flag", "message"), [("--layers=1", "lstm is not one"), ("--layers=0", "at least 1")]
)
def test_a_mistake_names_its_cause(flag, message, plain, tmp_path):
    result = distil(plain, reviews(50), tmp_path, flag)
    assert result.exit_code == 2 and message in result.stderr


def test_classes_give_a_student_with_only_those(encoder_folders, tmp_path):
    teacher = small("plain", encoder_folders["bert"], epochs=1, min_batches=0).fit(*reviews(60, 3))
    result = distil(teacher, reviews(60, 3), tmp_path, "--classes=2", "--epochs=1", "--set=min_batches=0")
    assert result.stdout.startswith("Saved"), result.stderr
    assert load(tmp_path / "student").predict_proba(["It is good"]).shape == (1, 2)


def test_python_distils_and_keeps_the_labels_type(encoder_folders):
    texts, new = reviews(200)[0], reviews(40, seed=1)[0]
    teacher = small("plain", encoder_folders["bert"], epochs=4).fit(texts, [1, 5] * 100)
    student = teacher.distil(texts, [1, 5] * 100, epochs=3, settings=SMALL)
    layers = [len(each.model_.classifier.module.encoder.layers) for each in (teacher, student)]
    assert layers == [2, 1]
    assert student.predict(new).tolist() == teacher.predict(new).tolist() == [1, 5] * 20
