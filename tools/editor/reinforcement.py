"""RCDA's update for the editor: sample M rewrites of each sentence, and learn against their mean reward.

RCDA picks a word for each slot. Here a sentence is one slot, whose options are the drafts that the warmed-up
editor wrote of it, and the sentence left as it is. A draft's reward is its quality, less its edits.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from editor.lessons import Teacher
from editor.pairs import Pair
from editor.warm_up import learning, loss
from torch.nn.utils.rnn import pad_sequence

from antitone.rewriting.editor.drafts import Sentence
from antitone.rewriting.editor.network import EditorNetwork
from antitone.rewriting.editor.opening import open_editor
from antitone.rewriting.editor.prompts import Prompter
from antitone.rewriting.editor.spelling import Spelling
from antitone.training import loop
from antitone.training.batching import Batches
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, sample, update_policy
from antitone.training.run import Run

_SAMPLES, _BATCH, _RATE = 16, 10, 4e-4
_EDIT_COST = 0.2  # for changing every word
_LEAST_BEST, _LEAST_SPREAD = 0.4, 0.1  # of a sentence's rewards, for there to be something to learn
_REHEARSED, _REHEARSAL_WEIGHT = 6, 0.5  # lessons of the warm-up in each step, which keep the marks true


@dataclass(frozen=True)
class Choice:
    text: str
    side: int
    options: list[str]
    rewards: list[float]


def choices(texts: Sequence[tuple[str, int]], adapter: Path, kept: Path, device: str) -> list[Choice]:
    """Each text's drafts by the editor with that adapter, which are `kept` for a resumed run."""
    if not kept.exists():
        sentences, found = [Sentence(Spelling(text), side) for text, side in texts], []
        open_editor(device, adapter).draft(sentences)
        for each in sentences:
            rewards = [draft.quality - _EDIT_COST * draft.changed for draft in each.drafts[:4]]
            if rewards and max(rewards) > _LEAST_BEST and max(rewards) - min(rewards) > _LEAST_SPREAD:
                options = [each.spelling.plain, *(draft.plain for draft in each.drafts[:4])]
                found.append(Choice(each.spelling.plain, each.side, options, [0, *rewards]))
        kept.write_text(json.dumps(list(map(asdict, found))))
    return [Choice(**each) for each in json.loads(kept.read_text())]


def reinforce(
    network: EditorNetwork, prompter: Prompter, every: list[Choice], written: list[Pair], run: Run
) -> None:
    writable = set(network.writable.tolist())
    prompts = [prompter.prompt(Spelling(each.text), each.side).ids for each in every]
    outputs = [list(map(prompter.output, each.options)) for each in every]
    usable = [
        row for row, own in enumerate(outputs) if set(np.concatenate(own)) - set(prompts[row]) <= writable
    ]
    batches = Batches(np.array([len(prompts[row]) for row in usable]), _BATCH)
    optimiser, opinions = Optimiser(network, _RATE, decay_steps=len(batches)), [p for p in written if p.side]

    def step(places: np.ndarray) -> loop.Figures:
        rows, random = [usable[place] for place in places], Random(optimiser.steps)
        teacher = Teacher(prompter, writable, written, 0, random)
        lessons = [*map(teacher.rewriting, random.sample(written, _REHEARSED - 2))]
        lessons += [teacher.spoilt(random.choice(opinions)), teacher.keeping(random.choice(opinions), False)]
        with learning(run):
            scores = network.score(
                network.read([prompts[row] for row in rows]), [outputs[row] for row in rows]
            )
            rehearsal = _REHEARSAL_WEIGHT * sum(loss(network, lessons))
        by_text = scores.split([len(outputs[row]) for row in rows])
        log_probs = pad_sequence(list(by_text), True, -torch.inf).log_softmax(1)  # [texts, options]
        rewards = pad_sequence([scores.new_tensor(every[row].rewards) for row in rows], True)
        picks, owners = sample(log_probs, _SAMPLES), torch.arange(len(rows), device=scores.device)
        rollout = Rollout(Forecast(log_probs, penalty=rehearsal), picks, owners, rewards.gather(1, picks))
        return update_policy(optimiser, [rollout], len(rows), Algorithm())

    loop.train(loop.Phase("reward", 1, batches, [optimiser], step), run)
