"""RCDA's reinforcement phase (Algorithm 1): the generator and the antonymous side learn from each other."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
import torch

from antitone.data.examples import Examples
from antitone.methods.rcda.generator import Generator, Slots
from antitone.methods.rcda.predictor import paired_logits
from antitone.methods.rcda.rewards import DualReward
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.networks.batches import POLICY_BUDGET, by_length
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.text.choices import Choices
from antitone.training.batching import Batches
from antitone.training.calibration import dev_figures
from antitone.training.loop import Figures, Phase
from antitone.training.losses import BalancedLoss
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, sample, update_policy
from antitone.training.run import Run
from antitone.training.supervised import SupervisedStep


class Reinforcement:
    def __init__(
        self,
        generator: Generator,
        original: SinglePredictor,
        antonymous: Classifier,
        choices: Choices,
        train: Examples,
        dev: Examples,
        run: Run,
    ) -> None:
        config, labels = run.config, train.labels
        self.generator, self.original, self.choices, self.run = generator, original, choices, run
        self.ids = generator.tokenizer.form_ids(choices.forms)
        self.last_class = len(dev.scale.names) - 1
        self.rewrite_tokenizer = RewriteTokenizer(antonymous, choices)
        self.reward = DualReward(
            RewriteTokenizer(original.classifier, choices), self.rewrite_tokenizer, labels, config.samples
        )

        self.dev_labels, self.dev_weights, self.dev_choices = (
            dev.labels,
            dev.weights,
            generator.choices(dev.texts),
        )
        self.dev_original = original.decide(dev.texts).log_probs  # the frozen side's view never changes

        epochs = config.reinforcement_epochs or config.epochs
        batches = Batches(choices.lengths, config.batch_size, config.min_batches)
        # To blend, the antonymous side also learns the texts themselves, as rows after their rewrites.
        blends, encode = config.dual_form == "blend", antonymous.tokenizer.encode
        self.tokens, self.dev_tokens = (encode(each.texts) if blends else [] for each in (train, dev))
        targets = np.concatenate([self.last_class - labels, labels[: len(self.tokens)]])
        loss = BalancedLoss(targets, run, train.weights_with(range(len(self.tokens))))
        self.supervised = SupervisedStep(antonymous, loss, batches, epochs, run)
        policy = generator.module.policy
        self.optimiser = Optimiser(policy, config.generator_learning_rate) if policy else None
        optimisers = [self.supervised.optimiser, *([self.optimiser] if self.optimiser else [])]
        self.phase = Phase(
            "reinforcement", epochs, batches, optimisers, self.step, self.validate, [self.reward]
        )

    def step(self, rows: np.ndarray) -> Figures:
        config, figures = self.run.config, {}
        due = self.supervised.optimiser.steps * config.reward_share % 1 < config.reward_share  # evenly spaced
        if self.optimiser and due:
            groups = np.array_split(rows, -(-len(rows) // config.generator_batch_size))
            updates = [
                update_policy(
                    self.optimiser, map(self._roll_out, self._pieces(group)), len(group), Algorithm()
                )
                for group in groups
            ]
            figures = {name: fmean(update[name] for update in updates) for name in updates[0]}
            figures["alpha"] = self.reward.alpha
        tokens, order = [], self._pieces(rows)
        for piece in order:
            slots = Slots.of(self.choices, piece)
            with torch.no_grad():
                picks = sample(self.generator.module.log_probs(slots, self.ids), 1)
            tokens += self.rewrite_tokenizer.tokens(piece, slots.fill(picks.cpu().numpy())[:, 0])
        return {"loss": self._learn(np.concatenate(order), tokens)} | figures

    def _learn(self, rows: np.ndarray, rewrites: list[np.ndarray]) -> float:
        if not self.tokens:
            return self.supervised.learn(rows, rewrites)
        texts = [self.tokens[row] for row in rows.tolist()]
        changed = [at for at, tokens in enumerate(rewrites) if not np.array_equal(texts[at], tokens)]
        both = np.concatenate([rows[changed], rows + len(self.tokens)])
        return self.supervised.learn(both, [rewrites[at] for at in changed] + texts)

    def validate(self) -> Figures:
        rewrites = self.generator.rewrite(self.dev_choices)
        logits = self.antonymous_logits(rewrites)
        figures = dev_figures(logits, self.last_class - self.dev_labels, self.dev_weights)
        self.reward.raise_alpha(
            float(figures["dev_accuracy"]),
            float((self.dev_original.argmax(1) == self.dev_labels).mean()),
            chance=float(np.bincount(self.dev_labels).max() / len(self.dev_labels)),
        )
        return figures | {"flip_rate": self._flip_rate(rewrites)}

    def antonymous_logits(self, rewrites: list[np.ndarray]) -> np.ndarray:
        """Of the dev texts' reversed labels."""
        return self._dev_logits(self.rewrite_tokenizer.classifier, rewrites, self.dev_tokens)

    def _dev_logits(
        self, classifier: Classifier, rewrites: list[np.ndarray], texts: Sequence[np.ndarray] = ()
    ) -> np.ndarray:
        tokens = RewriteTokenizer(classifier, self.dev_choices).tokens(np.arange(len(rewrites)), rewrites)
        with self.run.precision():
            return paired_logits(classifier, texts, tokens) if texts else classifier.logits(tokens)

    def _flip_rate(self, rewrites: list[np.ndarray]) -> float:
        """Of the original side's predictions off the scale's middle, the share that rewrites reverse."""
        rewritten = self.original.calibration.log_probs(self._dev_logits(self.original.classifier, rewrites))
        before, after = (2 * side.argmax(1) - self.last_class for side in (self.dev_original, rewritten))
        return (before * after < 0).sum() / max(1, np.count_nonzero(before))

    def _roll_out(self, rows: np.ndarray) -> Rollout:
        slots = Slots.of(self.choices, rows)
        log_probs = self.generator.module.log_probs(slots, self.ids)
        picks = sample(log_probs, self.run.config.samples)
        with self.run.precision():
            rewards = torch.from_numpy(self.reward(rows, slots.fill(picks.cpu().numpy())))
        owner = torch.from_numpy(slots.owner)
        return Rollout(Forecast(log_probs), picks, owner.to(picks.device), rewards.to(picks.device))

    def _pieces(self, rows: np.ndarray) -> list[np.ndarray]:
        return [rows[piece] for piece in by_length(self.choices.lengths[rows], POLICY_BUDGET)]
