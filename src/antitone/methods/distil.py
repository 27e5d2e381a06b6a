"""Teach a smaller classifier to answer as a trained model does (Hinton, Vinyals and Dean 2015).

On the training texts alone a shortcut predicts the teacher's answers as well as it did the labels, so the
student would learn it. It also meets each text reversed and in pieces, which the teacher alone labels.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from antitone.config import Config
from antitone.data.examples import Examples
from antitone.data.splits import split
from antitone.errors import InputError
from antitone.methods import plain
from antitone.methods.fitting import fit_model
from antitone.methods.robust.setting_aside import witness_of
from antitone.model.model import Model
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.modules.classifier import ClassifierModule
from antitone.networks.modules.transformer import TransformerEncoder
from antitone.rewriting.moves import mirror
from antitone.setting import RAW_ENCODER
from antitone.shortcuts.offsets import group_offsets
from antitone.shortcuts.thinning import thin
from antitone.shortcuts.topics import topic_shares
from antitone.text.passages import Passages
from antitone.training import distributed
from antitone.training.calibration import calibrated, relative
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer

_TEMPERATURE = 2.0
_PRETRAINED = {"epochs": 1, "batch_size": 64}  # the transfer texts are several times the training set
_SHORTEST, _LONGEST = 2, 30  # words in a piece


def own_encoder(teacher: Model) -> str:
    """The student's by default: the teacher's, unless that is an architecture that we cannot cut."""
    classifier = _classifier(teacher)
    usable = classifier is not None and classifier.module.encoder.kind in ("lstm", "transformer")
    name = teacher.settings["encoder"] if teacher.family == "pretrained" else teacher.family
    return name if usable else RAW_ENCODER


def student_config(teacher: Model, given: Mapping[str, Any]) -> Config:
    given = {"encoder": own_encoder(teacher), **given, "method": "plain"}
    return Config.resolve((_PRETRAINED if Config.resolve(given).pretrained else {}) | given)


def distil(
    teacher: Model,
    train: Examples,
    dev: Examples | None,
    config: Config,
    verbose: bool = False,
    checkpoints: Path | None = None,
    resume: bool = False,
) -> Model:
    if dev is None:  # the teacher's own split, if these are its texts
        train, dev = split(train, teacher.settings["dev_share"], teacher.settings["seed"])
    model = fit_model(train, dev, config, verbose, checkpoints, resume, partial(_teach, teacher))
    kept = {name: getattr(teacher, name) for name in ("scale", "label_values", "neutralised", "topics")}
    return replace(model, **kept)


def _teach(teacher: Model, train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    terms, config = [each.term for each in teacher.neutralised], run.config
    with run.seeded("transfer") as random:
        dev, texts = thin(dev, terms, random), transfer_texts(thin(train, terms, random), run, random)
    student = _student(teacher, train, run)
    if run.checkpoints:  # another teacher's run must not resume
        run.checkpoints.fingerprint += f" {teacher.log_probs(texts[:8]).round(2).tolist()}"
    run.display.say(f"The teacher is reading {len(texts):,} texts, counterfactuals and pieces")
    answers = distributed.agreed(replace(teacher, precision=config.precision).log_probs(texts))
    targets = (torch.from_numpy(answers).float().to(run.device) / _TEMPERATURE).softmax(1)
    weights = targets.new_tensor(_balancing(teacher, texts, answers.argmax(1), run))

    def loss(logits: Tensor, rows: np.ndarray) -> Tensor:
        return (
            -weights[rows] @ (targets[rows] * (logits / _TEMPERATURE).log_softmax(1)).sum(1) * _TEMPERATURE**2
        )

    ClassifierTrainer("student", student, texts, loss, dev, config.epochs, run).train()
    return calibrated(student, dev, run)


def _balancing(teacher: Model, texts: list[str], labels: np.ndarray, run: Run) -> np.ndarray:
    """Weights under which no topic foretells the teacher's answers, if it had topics to set aside."""
    if not (teacher.topics and (witness := witness_of(run))):
        return np.ones(len(texts))
    topics = list(map(str, topic_shares(texts, witness).argmax(1)))
    offsets = group_offsets(Examples(texts, labels, teacher.scale, confounder=topics))
    return distributed.agreed(relative(np.exp(-offsets[range(len(texts)), labels]), len(texts)))


def transfer_texts(train: Examples, run: Run, random: np.random.Generator) -> list[str]:
    """The texts, their reversals by rule, and random stretches of both."""
    whole = list(dict.fromkeys([*train.texts, *map(mirror, train.texts)]))
    passages, pieces = Passages(whole), []
    for row, length in enumerate(passages.lengths.tolist()):
        for _ in range(run.config.transfer_pieces * (length > _SHORTEST)):
            size = int(random.integers(_SHORTEST, min(length, _LONGEST)))
            start = int(random.integers(length - size + 1))
            pieces.append(passages.render(row, list(range(start, start + size))))
    return list(dict.fromkeys([*whole, *pieces]))


def _classifier(teacher: Model) -> Classifier | None:
    return teacher.classifier if teacher.engine == "torch" else None


def _student(teacher: Model, train: Examples, run: Run) -> Classifier:
    """A pretrained encoder keeps its lower layers. The teacher's own starts from the teacher's weights."""
    config, source = run.config, _classifier(teacher)
    if source and config.pretrained and config.encoder == teacher.settings["encoder"] == own_encoder(teacher):
        student = copy.deepcopy(source)
        if source.classes != len(train.scale.names):  # the teacher's answers are grouped
            with run.seeded("head"):
                module = ClassifierModule(student.module.encoder, len(train.scale.names))
            student = Classifier(module, student.tokenizer)
        student.module.to(run.device).for_training(config)
    else:
        student = plain.create(list(run.words), train, run)
    encoder, wanted = student.module.encoder, config.student_layers
    if isinstance(encoder, TransformerEncoder) and config.pretrained:
        encoder.keep_layers(wanted or -(-len(encoder.layers) // 2))
    elif wanted:
        raise InputError(
            f"student_layers cuts a pretrained encoder like BERT, and {config.encoder} is not one."
        )
    return student
