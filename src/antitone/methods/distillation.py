"""Teach a smaller classifier to answer as a trained model does (Hinton, Vinyals and Dean 2015).

On the training texts alone a shortcut predicts the teacher's answers as well as it did the labels, so the
student would learn it. It also meets each text reversed and in pieces, which the teacher alone labels.
"""

import copy
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from antitone.analysis.metrics import score
from antitone.config import DEFAULT_ENCODER, Config
from antitone.data.examples import Examples
from antitone.data.splits import split
from antitone.errors import InputError
from antitone.inference.model import Model
from antitone.inference.structure import networks
from antitone.methods import plain
from antitone.methods.fitting import fingerprint, start_run
from antitone.nn.classifier import Classifier
from antitone.nn.hardware import memory_refusal
from antitone.nn.transformer import TransformerEncoder
from antitone.text.moves import mirror
from antitone.text.passages import Passages
from antitone.training import team
from antitone.training.calibration import calibrated
from antitone.training.checkpoints import Checkpoints
from antitone.training.course import Course
from antitone.training.run import Run
from antitone.training.thinning import thin

_TEMPERATURE = 2.0
_SHORTEST, _LONGEST = 2, 30  # words in a piece


def own_encoder(teacher: Model) -> str:
    """The student's by default: the teacher's, unless that is an architecture that we cannot cut."""
    classifier = _classifier(teacher)
    usable = classifier is not None and classifier.encoder.kind in ("lstm", "transformer")
    return teacher.settings["encoder"] if usable else DEFAULT_ENCODER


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
    run = start_run(train, config, verbose)
    terms = [each.term for each in teacher.neutralised]
    with run.seeded("transfer") as random:
        held_out, texts = thin(dev, terms, random), transfer_texts(thin(train, terms, random), run, random)
    with memory_refusal():
        student = _student(teacher, train, run)
        if checkpoints:
            answers = teacher.log_probs(texts[:8]).round(2).tolist()
            run.checkpoints = Checkpoints(checkpoints, f"{fingerprint(train, dev, config)} {answers}", resume)
        run.display.say(f"The teacher is reading {len(texts):,} texts, counterfactuals and pieces")
        targets = torch.from_numpy(team.agreed(replace(teacher, precision=config.precision).log_probs(texts)))
        targets = (targets.float().to(run.device) / _TEMPERATURE).softmax(1)

        def loss(logits: Tensor, rows: np.ndarray) -> Tensor:
            return -(targets[rows] * (logits / _TEMPERATURE).log_softmax(1)).sum() * _TEMPERATURE**2

        Course("student", student, texts, loss, held_out, config.epochs, run).train()
        predictor = calibrated(student, held_out, run)[0]
    model = replace(
        teacher, predictor=predictor, candidates=run.candidates, curves=run.curves, engine="torch"
    )
    model.settings, model.precision = asdict(config), "float32"
    model.dev_scores = asdict(score(model.probabilities(dev.texts), dev))
    return model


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
    return next((each for _, each in networks(teacher.predictor) if isinstance(each, Classifier)), None)


def _student(teacher: Model, train: Examples, run: Run) -> Classifier:
    """A pretrained encoder keeps its lower layers. The teacher's own starts from the teacher's weights."""
    config, source = run.config, _classifier(teacher)
    if source and config.pretrained and config.encoder == teacher.settings["encoder"] == own_encoder(teacher):
        student = copy.deepcopy(source).to(run.device).for_training(config)
    else:
        student = plain.create(list(run.candidates.counts), train, run)
    encoder, wanted = student.encoder, config.student_layers
    if isinstance(encoder, TransformerEncoder) and config.pretrained:
        encoder.keep_layers(wanted or -(-len(encoder.layers) // 2))
    elif wanted:
        raise InputError(
            f"student_layers cuts a pretrained encoder like BERT, and {config.encoder} is not one."
        )
    return student
