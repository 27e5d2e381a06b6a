"""Keep as much of a second phase of training as dev allows.

Dev holds no counterfactuals, so it cannot show what pairs gain. It can show what they cost.
"""

import numpy as np
import torch
from torch import Tensor

from antitone.data.examples import Examples
from antitone.networks.classifier import Classifier, SinglePredictor
from antitone.training.calibration import calibrated
from antitone.training.run import Run

_SHARES = (1.0, 0.5, 0.0)  # of the way from the first phase's weights to the second's
_TOLERANCE = 1.0  # standard errors of the difference in dev loss


def trainable_weights(classifier: Classifier) -> list[Tensor]:
    return [weight.detach().clone() for weight in classifier.module.parameters() if weight.requires_grad]


def step_back(classifier: Classifier, start: list[Tensor], dev: Examples, run: Run) -> SinglePredictor:
    """The furthest from `start` that is not clearly worse on dev than the best."""
    weights, end = (
        [each for each in classifier.module.parameters() if each.requires_grad],
        trainable_weights(classifier),
    )

    @torch.no_grad()
    def move(share: float) -> None:
        for weight, first, last in zip(weights, start, end, strict=True):
            weight.copy_(first.lerp(last, share))

    tried = {}
    for share in _SHARES:
        move(share)
        tried[share] = calibrated(classifier, dev, run)
    best = min((losses for _, losses in tried.values()), key=np.mean)
    costs = {share: losses - best for share, (_, losses) in tried.items()}
    share = next(s for s, cost in costs.items() if cost.mean() <= _TOLERANCE * cost.std() / np.sqrt(len(dev)))
    if share < 1:
        run.display.say(f"The pairs raised the dev loss, so the model keeps {share:.0%} of what they taught.")
    move(share)
    return tried[share][0]
