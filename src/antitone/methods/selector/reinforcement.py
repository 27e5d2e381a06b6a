"""The selector's reinforcement: the policy learns against a frozen classifier, and then both learn."""

import numpy as np
import torch
from torch import Tensor, nn

from antitone.methods.selector.module import View
from antitone.methods.selector.predictor import ForwardSelector, Selector, follow, kept_places
from antitone.methods.selector.sampling import (
    EmbeddedExamples,
    draw,
    kept_share,
    set_threshold,
    share_penalty,
)
from antitone.networks.classifier import Classifier
from antitone.networks.modules.policy import either_or
from antitone.networks.modules.word_batch import WordBatch, word_batches
from antitone.training.batching import Batches
from antitone.training.calibration import dev_figures
from antitone.training.loop import Figures, Phase
from antitone.training.losses import BalancedLoss
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, update_policy
from antitone.training.run import Run
from antitone.training.supervised import SupervisedStep

_CRITIC_RATE = 5e-3
_JOINT_PACE = 0.5  # of the classifier's first learning rate


class Critic(nn.Module):
    """V(t). It serves training alone, so it may know the label, and whether the policy's guess is right."""

    def __init__(self, width: int, classes: int, sees_guess: bool) -> None:
        super().__init__()
        self.doubt_gain = 4 * sees_guess
        self.value = nn.Linear(width + 1, 2 * classes)
        nn.init.zeros_(self.value.weight)
        nn.init.ones_(self.value.bias)

    def forward(self, view: View, labels: Tensor, owner: Tensor) -> Tensor:
        """[words, 2], after a deleted word and after a kept one."""
        doubt = 1 - view.verdict.softmax(1).gather(1, labels[:, None])
        values = self.value(torch.cat([view.states, self.doubt_gain * doubt[owner]], 1).detach()).unflatten(
            1, (-1, 2)
        )
        return values[torch.arange(len(owner), device=owner.device), labels[owner]].sigmoid()


class Selection:
    def __init__(
        self,
        selector: Selector,
        classifier: Classifier,
        examples: EmbeddedExamples,
        dev: EmbeddedExamples,
        algorithm: Algorithm,
        run: Run,
    ) -> None:
        self.selector, self.classifier, self.examples, self.dev = selector, classifier, examples, dev
        self.algorithm, self.run = algorithm, run
        self.batches = Batches(examples.passages.lengths, run.config.batch_size, run.config.min_batches)
        with run.seeded("critic"):
            # The forward policy's guess depends on its later actions, which would bias a baseline.
            sees_guess = not isinstance(selector, ForwardSelector)
            self.critic = Critic(selector.module.state_width, classifier.classes, sees_guess).to(run.device)

    def phase(self, name: str, epochs: int, joint: bool) -> Phase:
        loss, config = BalancedLoss(self.examples.labels, self.run, self.examples.weights), self.run.config
        actor = Optimiser(
            self.selector.module, config.policy_learning_rate, averaging_steps=len(self.batches)
        )
        critic = Optimiser(self.critic, _CRITIC_RATE)
        supervised = (
            SupervisedStep(self.classifier, loss, self.batches, epochs, self.run, _JOINT_PACE)
            if joint
            else None
        )

        def step(rows: np.ndarray) -> Figures:
            read: dict[int, tuple[np.ndarray, float]] = {}
            pieces = word_batches(self.examples.passages, self.run.device, rows)
            figures = update_policy(
                actor, (self._roll_out(piece, read) for piece in pieces), len(rows), self.algorithm
            )
            if self.algorithm.baseline == "critic":
                critic.step()
            tokens, shares = zip(*(read[row] for row in rows.tolist()), strict=True)
            figures["kept_share"] = float(np.mean(shares))
            return figures | ({"loss": supervised.learn(rows, tokens)} if supervised else {})

        def validate() -> Figures:
            logits, share = self.read_dev()
            return dev_figures(logits, self.dev.labels, self.dev.weights) | {"dev_kept_share": share}

        optimisers = [actor, critic, *([supervised.optimiser] if supervised else [])]
        return Phase(name, epochs, self.batches, optimisers, step, validate)

    def read_dev(self) -> tuple[np.ndarray, float]:
        """Set the selector's threshold on dev. Returns the classifier's logits there, and the share kept."""
        passages = self.dev.passages
        logits = set_threshold(self.selector, self.dev.embedded, self.run.config.keep_share)
        actions = follow(logits > 0, passages.lengths)
        texts = [passages.render(*kept) for kept in enumerate(kept_places(actions, logits, passages.lengths))]
        with self.run.precision():
            scores = self.classifier.logits(self.classifier.tokenizer.encode(texts))
        return scores, kept_share(actions, passages.lengths)

    def _roll_out(self, batch: WordBatch, read: dict[int, tuple[np.ndarray, float]]) -> Rollout:
        """One sample of each text. `read` gets the tokens that the classifier read, and the share kept."""
        examples, rows = self.examples, batch.rows.tolist()
        labels = torch.as_tensor(examples.labels[rows], device=self.run.device)
        drawn = draw(self.selector, batch, examples)
        first, actions, applying = drawn.view, drawn.actions, drawn.applying

        def forecast(view: View) -> Forecast:
            logits = applying(view.logits)
            values = (
                applying(self.critic(view, labels, batch.owner))
                if self.algorithm.baseline == "critic"
                else None
            )
            return Forecast(
                either_or(logits), values, share_penalty(logits.sigmoid(), batch, self.run.config.keep_share)
            )

        places = kept_places(actions.cpu().numpy(), first.logits.detach().cpu().numpy(), batch.lengths)
        tokens = self.classifier.tokenizer.encode(list(map(examples.passages.render, rows, places)))
        for row, ids, kept, length in zip(rows, tokens, places, batch.lengths.tolist(), strict=True):
            read[row] = ids, len(kept) / max(1, length)
        with self.run.precision():
            logits = torch.as_tensor(self.classifier.logits(tokens), device=self.run.device)
        return Rollout(
            forecast(first),
            actions[:, None],
            batch.owner,
            logits.softmax(1).gather(1, labels[:, None]),
            lambda: forecast(drawn.again()),
        )
