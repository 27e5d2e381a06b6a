"""The fast paths against the paper's equations, written out a word and a sample at a time."""

import itertools
import math

import numpy as np
import pytest
import torch

from antitone.config import Config
from antitone.methods.rcda.generator import Generator, Slots
from antitone.methods.rcda.module import GeneratorModule
from antitone.methods.rcda.predictor import defers
from antitone.methods.rcda.rewards import DualReward
from antitone.methods.rcda.rewrite_tokenizer import RewriteTokenizer
from antitone.methods.rcda.warm_up import multi_label_loss
from antitone.networks.modules.classifier import new_classifier
from antitone.networks.tokenizers import START
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon
from antitone.text.words import word_keys
from antitone.training.optimiser import Optimiser
from antitone.training.policy_gradient import Algorithm, Forecast, Rollout, policy_loss, sample

TEXTS = ["Good funny story", "An awful, boring film that I HATED.", "the", "", "it isn't a beautiful ending"]


def rcda_loss(log_probs, picks, owner, rewards):
    forecast = Forecast(log_probs)
    return policy_loss(forecast, Rollout(forecast, picks, owner, rewards), Algorithm())


class Setup:
    def __init__(self, texts):
        torch.manual_seed(0)
        candidates = Candidates(Lexicon.open(), {})
        self.choices = Generator(GeneratorModule([], 3, None), candidates).choices(texts)
        self.generator = Generator(GeneratorModule(self.choices.forms[1:], 3, 8), candidates)
        self.policy, self.tokenizer = self.generator.module.policy, self.generator.tokenizer
        for weight in self.policy.parameters():
            torch.nn.init.normal_(weight, std=0.7)
        self.rows = np.arange(len(texts))
        self.slots, self.ids = Slots.of(self.choices, self.rows), self.tokenizer.form_ids(self.choices.forms)
        self.owner = torch.from_numpy(self.slots.owner)

    def log_probs(self):
        return self.generator.module.log_probs(self.slots, self.ids)

    def literal(self, text):
        """For each word with candidates: its place, Eq. 1 over the whole vocabulary, and its label vector."""
        keys = word_keys(text)
        states = self.policy.lstm(
            self.policy.embedding(torch.tensor([[START, *self.tokenizer.look_up(keys)]]))
        )[0][0]
        for place, key in enumerate(keys, 1):
            if words := self.generator.candidates.replacements(key, 3):
                weights, biases = self.policy.output_weight.weight, self.policy.output_bias.weight[:, 0]
                labels = torch.zeros(len(weights))
                labels[self.tokenizer.look_up(words).tolist()] = 1
                yield place, torch.sigmoid(weights @ states[place] + biases), labels

    def probability(self, row, rewrite):
        """P(rewrite | text) by Eq. 2 and 3."""
        return math.prod(
            (
                (p * labels / (p * labels).sum())[self.ids[rewrite[place]]]
                for place, p, labels in self.literal(self.choices.texts[row])
            ),
            start=torch.tensor(1.0),
        )

    def gradient(self, loss):
        return torch.cat(
            [part.flatten() for part in torch.autograd.grad(loss, list(self.policy.parameters()))]
        )

    def classifier(self, encoder, classes):
        classifier = new_classifier(Config.resolve({"encoder": encoder}), classes, self.choices.forms[1:])
        for weight in classifier.module.parameters():
            torch.nn.init.normal_(weight, std=0.3)
        return classifier


def test_the_warm_up_loss_is_the_vocabularys_binary_cross_entropies():
    setup = Setup(TEXTS)
    literal = sum(
        -(labels * p.log() + (1 - labels) * (1 - p).log()).sum()
        for text in TEXTS
        for _, p, labels in setup.literal(text)
    )
    # The mean over a partition of the vocabulary is the expectation over negatives drawn evenly.
    singles = torch.arange(len(setup.tokenizer))[:, None]
    *where, options, valid = setup.generator.module.tensors(setup.slots.layout(setup.ids))
    inputs = setup.generator.module.states(*where), options, valid
    fast = torch.stack([multi_label_loss(setup.policy, *inputs, negatives) for negatives in singles]).mean()
    torch.testing.assert_close(fast, literal, rtol=1e-5, atol=0)
    torch.testing.assert_close(setup.gradient(fast), setup.gradient(literal), rtol=1e-3, atol=1e-4)


def test_the_policy_loss_is_equations_7_and_8():
    setup, samples = Setup(TEXTS), 5
    log_probs = setup.log_probs()
    picks, rewards = sample(log_probs, samples), torch.rand(len(TEXTS), samples)
    rewrites = setup.slots.fill(picks.numpy())
    literal = sum(
        -(rewards[row, m] - sum(rewards[row]) / samples)
        * setup.probability(row, rewrites[row, m]).log()
        / samples
        for row in setup.rows
        for m in range(samples)
    )
    fast = rcda_loss(log_probs, picks, setup.owner, rewards)
    torch.testing.assert_close(setup.gradient(fast), setup.gradient(literal))


def test_the_estimate_matches_exact_enumeration_on_three_words():
    samples, copies = 4, 20_000
    one, many = Setup(TEXTS[:1]), Setup(TEXTS[:1] * copies)
    assert (one.slots.options >= 0).sum(1).tolist() == [3, 3, 3]
    table = torch.rand(3, 3, 3)  # a reward for each of the 27 rewrites
    expected_reward = sum(
        table[picks] * one.probability(0, one.slots.fill(np.array(picks)[:, None])[0, 0])
        for picks in itertools.product(range(3), repeat=3)
    )
    # A baseline that includes the sample itself shrinks the gradient by (M - 1) / M.
    exact = -one.gradient(expected_reward) * (samples - 1) / samples
    log_probs = many.log_probs()
    picks = sample(log_probs, samples)
    rewards = table[picks.view(copies, 3, samples).unbind(1)]
    estimate = many.gradient(rcda_loss(log_probs, picks, many.owner, rewards)) / copies
    assert (estimate - exact).norm() < 0.06 * exact.norm()


def test_the_policy_learns_a_choice_that_depends_on_context():
    setup = Setup(["the good", "my good"])
    optimiser, wanted = Optimiser(setup.policy, 0.03), torch.tensor([[0], [2]])
    assert setup.log_probs().exp().gather(1, wanted).min() < 0.4
    for _ in range(200):
        log_probs = setup.log_probs()
        picks = sample(log_probs, 16)
        rcda_loss(log_probs, picks, setup.owner, (picks == wanted).float()).backward()
        optimiser.step()
    assert setup.log_probs().exp().gather(1, wanted).min() > 0.95


@pytest.mark.parametrize(("encoder", "classes"), [("lstm", 2), ("lstm", 5), ("transformer", 3), ("bert", 2)])
def test_the_reward_is_equation_6_on_the_rewritten_text(encoder, classes, encoder_folders):
    setup = Setup(TEXTS)
    original, antonymous = (
        setup.classifier(encoder_folders.get(encoder, encoder), classes) for _ in range(2)
    )
    labels = np.arange(len(TEXTS)) % classes
    reward = DualReward(
        RewriteTokenizer(original, setup.choices), RewriteTokenizer(antonymous, setup.choices), labels, 8
    )

    def p(classifier, label, text):
        logits = classifier.logits(classifier.tokenizer.encode([text]))
        return torch.from_numpy(logits).softmax(1)[0, label].item()

    def literal(label, text, alpha):
        mirrored = classes - 1 - label
        first = 1 - p(original, label, text) if classes == 2 else p(original, mirrored, text)
        return (1 - alpha) * first + alpha * p(antonymous, mirrored, text)

    for reward.alpha in (0.0, 0.3, 1.0):  # the second round finds some of its samples in the cache
        rewrites = setup.slots.fill(sample(setup.log_probs(), 8).numpy())
        expected = [
            [literal(labels[row], setup.choices.render(row, forms), reward.alpha) for forms in rewrites[row]]
            for row in setup.rows
        ]
        np.testing.assert_allclose(reward(setup.rows, rewrites), expected, atol=1e-5)


def test_no_rewrite_is_scored_twice_or_by_a_side_without_weight():
    setup, scored = Setup(TEXTS), []
    frozen = RewriteTokenizer(setup.classifier("lstm", 2), setup.choices)
    run = frozen.classifier.engine.run
    frozen.classifier.engine.run = lambda graph, ids, mask: scored.append(len(ids)) or run(graph, ids, mask)
    reward = DualReward(frozen, None, np.zeros(len(TEXTS), int), 32)
    rewrites = setup.slots.fill(sample(setup.log_probs(), 32).numpy())
    np.testing.assert_array_equal(reward(setup.rows, rewrites), reward(setup.rows, rewrites))
    assert scored == [sum(len(np.unique(group, axis=0)) for group in rewrites)]


def test_alpha_rises_with_the_antonymous_side_and_never_falls():
    setup, seen = Setup(TEXTS), []
    reader = RewriteTokenizer(setup.classifier("lstm", 2), setup.choices)
    reward = DualReward(reader, reader, np.zeros(len(TEXTS), int), 2)
    for accuracy in (0.45, 0.7, 0.6, 0.95):
        reward.raise_alpha(accuracy, original_accuracy=0.9, chance=0.5)
        seen.append(reward.alpha)
    assert seen == pytest.approx([0, 0.5, 0.5, 1])


@pytest.mark.parametrize("tau", [0, 0.4, 0.8, 1])
def test_the_dual_rule_is_equation_9(tau):
    original, antonymous = np.random.default_rng(0).dirichlet([0.7] * 3, (2, 200))
    literal = [not max(p) > min(tau, max(q)) for p, q in zip(original, antonymous, strict=True)]
    assert defers(np.log(original), np.log(antonymous), tau).tolist() == literal


@pytest.mark.parametrize("logit", [0.01, 1.0, 14.0])
def test_a_tie_stays_with_the_original_side_however_it_is_rounded(logit):
    others = logit + np.array([-1e-5, 0, 1e-5, 1e-2])
    original, other = (-np.logaddexp(0, np.outer(each, [-1, 1])) for each in ([logit] * 4, -others))
    assert defers(original, other, 1.0).tolist() == [False, False, False, True]
