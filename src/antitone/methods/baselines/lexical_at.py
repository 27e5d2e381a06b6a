"""`lexical-at`: lexical adversarial training (Xu, Zhao, Yan, Zeng, Liang and Sun, EMNLP 2019).

Departures from the paper: relations are those of a word's commonest sense; each action takes its commonest
word in training; and the classifier meets a batch's clean and edited texts in one update.
"""

from typing import Any

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.methods import plain
from antitone.methods.rcda.generator import Slots
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.networks.batches import POLICY_BUDGET, by_length
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.networks.modules.lstm import word_embedding
from antitone.networks.modules.policy import Policy
from antitone.text.choices import Choices
from antitone.training.calibration import calibrated
from antitone.training.loop import Figures
from antitone.training.losses import BalancedLoss
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, sample, update_policy
from antitone.training.run import Run
from antitone.training.trainer import ClassifierTrainer

_ACTIONS = 5  # keep, synonym, hyponym, hypernym, sibling
_MEMORY = 0.9  # of the running mean, for each batch


def fit(train: Examples, dev: Examples, run: Run) -> SinglePredictor:
    classifier = plain.fit(train, dev, run).classifier
    Adversary(classifier, train, dev, run).train()
    return calibrated(classifier, dev, run)


class RunningReward:
    """The drop in the true label's probability, less its running mean, floored at 0."""

    mean = 0.0

    def __call__(self, drops: np.ndarray) -> np.ndarray:
        rewards = (drops - self.mean).clip(0)
        self.mean = _MEMORY * self.mean + (1 - _MEMORY) * float(drops.mean())
        return rewards

    def state_dict(self) -> dict[str, Any]:
        return {"mean": self.mean}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.mean = state["mean"]


class Adversary(ClassifierTrainer):
    def __init__(self, classifier: Classifier, train: Examples, dev: Examples, run: Run) -> None:
        config, loss = run.config, BalancedLoss(train.labels, run, train.weights)
        epochs = config.reinforcement_epochs or config.epochs
        super().__init__("adversarial", classifier, train.texts, loss, dev, epochs, run)
        self.choices, self._labels = Choices(train.texts, run.candidates.relatives), train.labels
        self._tokenizer, self._reward = RewriteTokenizer(classifier, self.choices), RunningReward()
        with run.seeded("adversary"):
            size = config.generator_size
            embedding = word_embedding(len(self.choices.forms) + 2, size)
            self.policy = Policy(embedding, size, size, _ACTIONS, both_ways=True).to(run.device)
        self._optimiser = Optimiser(self.policy, config.generator_learning_rate)
        self.phase.optimisers, self.phase.state = [*self.phase.optimisers, self._optimiser], [self._reward]

    def learn(self, rows: np.ndarray) -> Figures:
        pieces = [rows[piece] for piece in by_length(self.choices.lengths[rows], POLICY_BUDGET)]
        rows, edited = np.concatenate(pieces), list[np.ndarray]()
        rollouts = (self._roll_out(piece, edited) for piece in pieces)
        figures = update_policy(self._optimiser, rollouts, len(rows), Algorithm("none"))
        clean = [self.tokens[row] for row in rows]
        return {"loss": self.supervised.learn(np.tile(rows, 2), clean + edited)} | figures

    def _roll_out(self, rows: np.ndarray, edited: list[np.ndarray]) -> Rollout:
        """One sample of each text, whose tokens go into `edited`."""
        slots = Slots.of(self.choices, rows)
        log_probs = self.log_probs(slots, rows)
        picks = sample(log_probs, 1)
        edited += self._tokenizer.tokens(rows, slots.fill(picks.cpu().numpy())[:, 0])
        with self.run.precision():
            logits = self.classifier.logits([*(self.tokens[row] for row in rows), *edited[-len(rows) :]])
        both = torch.from_numpy(logits).softmax(1).numpy().reshape(2, len(rows), -1)
        before, after = both[:, range(len(rows)), self._labels[rows]]
        rewards, owner = self.classifier.module.tensors([self._reward(before - after), slots.owner])
        return Rollout(Forecast(log_probs), picks, owner, rewards[:, None])

    def log_probs(self, slots: Slots, rows: np.ndarray) -> torch.Tensor:
        """Of each slot's actions. One that has no word is ruled out."""
        valid = slots.options != slots.options[:, :1]
        valid[:, 0] = True
        mask = np.arange(slots.words.shape[1]) < self.choices.lengths[rows, None]
        arrays = slots.words, mask, slots.owner, slots.place, valid
        words, real, owner, place, allowed = self.classifier.module.tensors(arrays)
        states = self.policy.states(self.policy.embedding(words), real)[owner, place]
        return self.policy.log_probs(states, torch.arange(valid.shape[1], device=words.device), allowed)
