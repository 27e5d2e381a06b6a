"""The generator's multi-label warm-up (RCDA, Eq. 1): learn which words may replace each word."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from antitone.methods.rcda.generator import Generator, Slots
from antitone.networks.batches import POLICY_BUDGET, by_length
from antitone.networks.modules.policy import Policy
from antitone.text.choices import Choices
from antitone.training.batching import Batches
from antitone.training.loop import Figures, Phase, train
from antitone.training.optimiser import Optimiser
from antitone.training.run import Run

_NEGATIVES = 128


def multi_label_loss(
    policy: Policy, states: Tensor, options: Tensor, valid: Tensor, negatives: Tensor
) -> Tensor:
    """An unbiased estimate of the V binary cross-entropies, summed over the slots.

    Each slot's options are scored exactly. `negatives`, drawn evenly from the vocabulary, stand for the rest.
    """
    positive = -functional.logsigmoid(policy.logits(states, options))[valid].sum()
    logits = (
        states @ policy.output_weight(negatives).T + policy.output_bias(negatives).T
    )  # [slots, negatives]
    is_option = ((options[:, :, None] == negatives) & valid[:, :, None]).any(1)
    negative = functional.softplus(logits).masked_fill(is_option, 0).sum()
    return positive + negative * policy.output_weight.num_embeddings / len(negatives)


def warm_up(generator: Generator, choices: Choices, run: Run) -> None:
    policy, config = generator.module.policy, run.config
    if policy is None:
        return
    ids = generator.tokenizer.form_ids(choices.forms)
    optimiser = Optimiser(policy, config.generator_learning_rate)

    def step(rows: np.ndarray) -> Figures:
        negatives = torch.randint(len(generator.tokenizer), (_NEGATIVES,), device=run.device)
        total = 0.0
        for piece in by_length(choices.lengths[rows], POLICY_BUDGET):
            *where, options, valid = generator.module.tensors(Slots.of(choices, rows[piece]).layout(ids))
            inputs = generator.module.states(*where), options, valid
            loss = multi_label_loss(policy, *inputs, negatives) / choices.lengths[rows].sum()
            loss.backward()
            total += loss.item()
        optimiser.step()
        return {"loss": total}

    batches = Batches(choices.lengths, config.generator_batch_size, config.min_batches)
    train(Phase("warm-up", config.warmup_epochs, batches, [optimiser], step), run)
