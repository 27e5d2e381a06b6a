"""The selector's reinforcement: the policy learns against a frozen classifier, and then both learn."""

import numpy as np
import torch
from torch import Tensor, nn

from antitone.nn.classifier import Classifier
from antitone.nn.policy import either_or
from antitone.nn.selector import Selector, View
from antitone.nn.word_batch import WordBatch, word_batches
from antitone.runtime.selecting import follow, kept_places
from antitone.training.balance import BalancedLoss
from antitone.training.batching import Batches
from antitone.training.calibration import dev_figures
from antitone.training.keeping import Corpus, draw_actions, kept_share, share_penalty, threshold_for
from antitone.training.learner import Learner
from antitone.training.loop import Figures, Phase
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, improve
from antitone.training.run import Run
from antitone.training.supervised import Supervisor

_CRITIC_RATE = 5e-3
_JOINT_PACE = 0.5  # of the classifier's first learning rate


class Critic(nn.Module):
    """V(t). It serves training alone, so it may know the label, and whether the policy's guess is right."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.value = nn.Linear(width + 1, 2 * classes)
        nn.init.zeros_(self.value.weight)
        nn.init.ones_(self.value.bias)

    def forward(self, view: View, labels: Tensor, owner: Tensor) -> Tensor:
        """[words, 2], after a deleted word and after a kept one."""
        doubt = 1 - view.verdict.softmax(1).gather(1, labels[:, None])
        values = self.value(torch.cat([view.states, 4 * doubt[owner]], 1).detach()).unflatten(1, (-1, 2))
        return values[torch.arange(len(owner), device=owner.device), labels[owner]].sigmoid()


class Selection:
    def __init__(
        self,
        selector: Selector,
        classifier: Classifier,
        corpus: Corpus,
        dev: Corpus,
        algorithm: Algorithm,
        run: Run,
    ) -> None:
        self.selector, self.classifier, self.corpus, self.dev = selector, classifier, corpus, dev
        self.algorithm, self.run = algorithm, run
        self.batches = Batches(corpus.passages.lengths, run.config.batch_size, run.config.min_batches)
        with run.seeded("critic"):
            self.critic = Critic(selector.policy.width, classifier.head.out_features).to(run.device)

    def phase(self, name: str, epochs: int, joint: bool) -> Phase:
        labels, config = self.corpus.labels, self.run.config
        actor = Learner(self.selector, config.policy_learning_rate, averaging_steps=len(self.batches))
        critic = Learner(self.critic, _CRITIC_RATE)
        supervisor = (
            Supervisor(
                self.classifier, BalancedLoss(labels, self.run), self.batches, epochs, self.run, _JOINT_PACE
            )
            if joint
            else None
        )

        def step(rows: np.ndarray) -> Figures:
            read: dict[int, tuple[np.ndarray, float]] = {}
            pieces = word_batches(self.corpus.passages, self.run.device, rows)
            figures = improve(
                actor, (self._roll_out(piece, read) for piece in pieces), len(rows), self.algorithm
            )
            if self.algorithm.baseline == "critic":
                critic.step()
            tokens, shares = zip(*(read[row] for row in rows.tolist()), strict=True)
            figures["kept_share"] = float(np.mean(shares))
            return figures | ({"loss": supervisor.learn(rows, tokens)} if supervisor else {})

        def validate() -> Figures:
            logits, share = self.read_dev()
            return dev_figures(logits, self.dev.labels) | {"dev_kept_share": share}

        learners = [actor, critic, *([supervisor.learner] if supervisor else [])]
        return Phase(name, epochs, self.batches, learners, step, validate)

    def read_dev(self) -> tuple[np.ndarray, float]:
        """Set the selector's threshold on dev. Returns the classifier's logits there, and the share kept."""
        passages = self.dev.passages
        self.selector.threshold.zero_()
        logits = self.selector.margins(self.dev.embedded)
        self.selector.threshold.fill_(threshold_for(logits, passages.lengths, self.run.config.keep_share))
        actions = follow(logits > float(self.selector.threshold), passages.lengths)
        texts = [passages.render(*kept) for kept in enumerate(kept_places(actions, logits, passages.lengths))]
        with self.run.precision():
            scores = self.classifier.logits(self.classifier.tokenizer.encode(texts))
        return scores, kept_share(actions, passages.lengths)

    def _roll_out(self, batch: WordBatch, read: dict[int, tuple[np.ndarray, float]]) -> Rollout:
        """One sample of each text. `read` gets the tokens that the classifier read, and the share kept."""
        corpus, rows = self.corpus, batch.rows.tolist()
        labels = torch.as_tensor(corpus.labels[rows], device=self.run.device)
        first = self.selector(batch, corpus.words, corpus.gists)
        actions, applying = draw_actions(first.logits, batch)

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
        tokens = self.classifier.tokenizer.encode(list(map(corpus.passages.render, rows, places)))
        for row, ids, kept, length in zip(rows, tokens, places, batch.lengths.tolist(), strict=True):
            read[row] = ids, len(kept) / max(1, length)
        with self.run.precision():
            rewards = self.classifier.score(tokens).to(self.run.device).softmax(1).gather(1, labels[:, None])
        return Rollout(
            forecast(first),
            actions[:, None],
            batch.owner,
            rewards,
            lambda: forecast(self.selector(batch, corpus.words, corpus.gists)),
        )
