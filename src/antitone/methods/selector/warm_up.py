"""The selector's warm-up: learn from the labels alone, before any reward is paid.

The paper starts from a "well-trained LSTM", so the policy first learns to classify. It also learns to keep
words from which a bag of words can tell the label, which unlike the real classifier passes gradients back.

Left to themselves the two would agree on a code, such as keeping the full stop of each negative text. So a
word's value is learnt from whole texts alone, weak words count for nothing, and deleting a strong word has a
cost whichever way it leans.
"""

import numpy as np
import torch
from torch import Tensor, nn

from antitone.methods.selector.module import SelectorModule
from antitone.methods.selector.predictor import Selector
from antitone.methods.selector.sampling import EmbeddedExamples, draw, share_penalty
from antitone.networks.modules.word_batch import WordBatch, word_batches
from antitone.training.batching import Batches
from antitone.training.calibration import calibrate, dev_figures
from antitone.training.loop import Figures, Phase, train
from antitone.training.losses import BalancedLoss
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

_RATE, _BATCH_SIZE, _DROPOUT = 2e-3, 64, 0.4
_WEAK_SHARE, _TELLING_GAIN = 0.8, 3.0
_SENTENCE = 20  # words; a longer text's sum is damped, or it would saturate


def _telling(values: Tensor) -> tuple[Tensor, Tensor]:
    """The bag's values [words, classes] with all but the strongest at zero, and each word's strength."""
    values = (values - values.mean(1, keepdim=True)).detach()
    strength = values.abs().amax(1)
    floor = strength.quantile(_WEAK_SHARE) if len(strength) else 0.0
    return _TELLING_GAIN * values * (1 - floor / (strength + 1e-9)).clamp(0)[:, None], strength


def warm_up_selector(selector: Selector, examples: EmbeddedExamples, dev: EmbeddedExamples, run: Run) -> None:
    config, loss_of = run.config, BalancedLoss(examples.labels, run, examples.weights)
    module = selector.module
    with run.seeded("bag"):
        bag = nn.Linear(2 * module.size, module.verdict.out_features).to(run.device)
    if isinstance(module, SelectorModule) and module.probe:
        module.probe.fit_scale(examples.text_vectors)
    batches = Batches(examples.passages.lengths, _BATCH_SIZE, config.min_batches)
    optimiser = Optimiser(nn.ModuleList([module, bag]), _RATE, averaging_steps=len(batches))

    def guesses(batch: WordBatch, source: EmbeddedExamples, noise: float) -> tuple[list[Tensor], Tensor]:
        """Logits from the policy, the bag of kept words and the whole bag; and the other costs."""
        drawn = draw(selector, batch, source, noise)
        view, chances = drawn.view, drawn.applying(drawn.view.logits).sigmoid()
        gates = drawn.actions + chances - chances.detach()  # straight-through (Bengio et al. 2013)
        damping = torch.as_tensor(batch.lengths / _SENTENCE).clamp(1).sqrt().to(chances)
        values = bag(view.vectors) / damping[batch.owner, None]
        telling, strength = _telling(values)
        lost = batch.total((1 - chances) * strength) / (batch.total(strength) + 1e-9)
        found = [view.verdict, batch.total(gates[:, None] * telling), batch.total(values)]
        return found, share_penalty(chances, batch, config.keep_share) + lost.sum()

    def step(rows: np.ndarray) -> Figures:
        total = 0.0
        for batch in word_batches(examples.passages, run.device, rows):
            found, penalty = guesses(batch, examples, _DROPOUT)
            own, kept, whole = (loss_of(logits, batch.rows) for logits in found)
            loss = (own + kept + whole + penalty) / len(rows)
            loss.backward()
            total += loss.item()
        optimiser.step()
        return {"loss": total}

    @torch.no_grad()
    def validate() -> Figures:
        pieces = list(word_batches(dev.passages, run.device))
        with run.seeded("warm-up dev"):
            own, kept, _ = (
                torch.cat([torch.stack(guesses(batch, dev, 0.0)[0]) for batch in pieces], 1).cpu().numpy()
            )
        rows = np.concatenate([batch.rows for batch in pieces])
        truth = dev.labels[rows], None if dev.weights is None else dev.weights[rows]
        figures = dev_figures(own, *truth)
        return figures | {"dev_loss": figures["dev_loss"] + calibrate(kept, *truth)[1]}

    train(Phase("policy warm-up", config.policy_warmup_epochs, batches, [optimiser], step, validate), run)
