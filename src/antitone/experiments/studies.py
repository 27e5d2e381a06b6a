"""Each table and figure of the RCDA paper, for one data set. A study yields its rows as it finishes them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from antitone.data.examples import Examples
from antitone.experiments.comparison import compare
from antitone.experiments.published import TABLE_2
from antitone.experiments.runs import Runs, Trained
from antitone.experiments.significance import paired_p_value
from antitone.methods.baselines import agc, dsa
from antitone.methods.baselines.regression import word_weights
from antitone.methods.fitting import start_run
from antitone.methods.rcda.predictor import DualPredictor
from antitone.text.sentiment import senses
from antitone.text.words import word_keys

Rows = Iterator[tuple[str, dict[str, Any]]]
_COMMON, _RARE = 20, 3  # uses in training
_KINDS = ("unknown word", "rare word", "neither")


@dataclass(frozen=True)
class Setup:
    runs: Runs
    test: Examples
    methods: Sequence[str]
    seeds: Sequence[int]
    say: Callable[[str], None]

    def rcda(self, seed: int, **own: Any) -> Trained:
        """In the form that the paper's claims are about, unless the user has set one."""
        return self.runs.trained("rcda", seed, dual_form=self.runs.settings.get("dual_form", "switch"), **own)

    def right(self, runs: Iterable[Trained], antonymous: bool = False) -> np.ndarray:
        """[runs, test texts], 1 where the label is right."""
        return np.array(
            [run.log_probs(self.test, antonymous).argmax(1) == self.test.labels for run in runs], float
        )

    def accuracies(self, antonymous: bool, **own: Any) -> dict[str, Any]:
        right = self.right((self.rcda(seed, **own) for seed in self.seeds), antonymous)
        return {"values": [round(100 * each, 2) for each in right.mean(1).tolist()]}


def table_1(setup: Setup) -> Rows:
    for method in setup.methods:  # one at a time, so that a p-value does not depend on which others ran
        pair = list(dict.fromkeys(["plain", method]))
        entry = compare(setup.runs, {"test": setup.test}, pair, setup.seeds).methods[-1]
        result = entry.tests["test"]
        yield (
            method,
            {
                "values": [round(100 * each, 2) for each in result.by_seed],
                "dev_accuracy": round(100 * entry.dev_accuracy, 2),
                "p_value": result.p_value and round(result.p_value, 4),
            },
        )
        if method == "rcda" and setup.rcda(setup.seeds[0]).folder.name not in entry.models:
            gaps = setup.right(map(setup.rcda, setup.seeds))
            gaps -= setup.right(setup.runs.trained("plain", seed) for seed in setup.seeds)
            p_value = round(paired_p_value(gaps, setup.test.families()), 4)
            yield "rcda (switch)", setup.accuracies(False) | {"p_value": p_value}


def table_2(setup: Setup) -> Rows:
    train = setup.runs.train
    train = train.take(np.flatnonzero(train.scale.sides[train.labels]))
    run, sides = setup.rcda(setup.seeds[0]), train.scale.sides[train.labels]
    before = word_weights(train.texts, sides)
    after = word_weights([*train.texts, *_rewrites(run, train.texts)], np.concatenate([sides, -sides]))
    for word in TABLE_2:
        if word in before:
            yield word, {"before": round(before[word], 4), "after": round(after[word], 4)}
    candidates, counts = run.open().candidates, _counts(setup)
    common = [word for word in before if counts[word] >= _COMMON]
    groups = {
        "common neutral nouns": [w for w in common if candidates.related(w).pos == "NOUN" and not senses(w)],
        "common sentiment words": [w for w in common if any(each.sure and each.side for each in senses(w))],
    }
    for name, words in groups.items():
        if words:
            sizes = [round(fmean(abs(weights[word]) for word in words), 4) for weights in (before, after)]
            yield f"mean size over {name}", {"before": sizes[0], "after": sizes[1], "words": len(words)}


def _counts(setup: Setup) -> Counter[str]:
    return Counter(key for text in setup.runs.train.texts for key in word_keys(text))


def table_3(setup: Setup) -> Rows:
    """A text that a method does not rewrite stands as it is, so that every row counts as many."""
    runs, seed = setup.runs, setup.seeds[0]
    texts = runs.train.texts
    yield "originals", {"values": [distinct_2(texts)]}
    for name, rewrites in (("dsa", dsa.rewrites), ("agc", agc.rewrites)):
        made = rewrites(runs.train, start_run(runs.train, runs.config(name, seed), runs.verbose))
        yield name, {"values": [distinct_2([made.get(row, text) for row, text in enumerate(texts)])]}
    yield "rcda", {"values": [distinct_2(_rewrites(setup.rcda(seed), texts))]}


def distinct_2(texts: Sequence[str]) -> float:
    """Distinct pairs of neighbouring words over all the words (Li et al. 2016)."""
    keys = list(map(word_keys, texts))
    return round(len({pair for row in keys for pair in pairwise(row)}) / max(1, sum(map(len, keys))), 3)


def table_4(setup: Setup) -> Rows:
    for name, own in (("Random", {"generator": "random"}), ("RCDA", {})):
        yield f"{name}-ant", setup.accuracies(True, **own)
        yield name, setup.accuracies(False, **own)


def table_5(setup: Setup) -> Rows:
    """The results keep an example's row and changed words. Its text, not ours to share, is only said."""
    test, model = setup.test, setup.rcda(setup.seeds[0]).open()
    assert isinstance(model.predictor, DualPredictor)
    alone, counts = model.predictor.original.decide(test.texts).log_probs.argmax(1), _counts(setup)
    tally: Counter[tuple[str, bool]] = Counter()
    examples: dict[str, tuple[float, int, str, list[str]]] = {}
    for row, each in enumerate(model.predictions(test.texts)):
        rescued = each.label == model.scale.names[test.labels[row]]
        if each.antonymous_text is None or rescued == (alone[row] == test.labels[row]):
            continue
        pairs = zip(word_keys(each.text), word_keys(each.antonymous_text), strict=False)
        swaps = sorted((counts.get(old, 0), old, new) for old, new in pairs if old != new and new in counts)
        kind = _KINDS[int(np.digitize(swaps[0][0], [1, _RARE + 1])) if swaps else -1]
        tally[kind, rescued] += 1
        if rescued:
            words = [f"{old} → {new}" for _, old, new in swaps[:3]]
            found = each.confidence, row, each.antonymous_text, words
            examples[kind] = max(found, examples.get(kind, found))
    for kind in _KINDS:
        figures: dict[str, Any] = {"rescued": tally[kind, True], "spoiled": tally[kind, False]}
        if kind in examples:
            _, row, rewrite, words = examples[kind]
            setup.say(f"Rescued ({kind}): {test.texts[row]}  was read as: {rewrite}")
            figures["example"] = f"test text {row + 1}: {', '.join(words)}"
        yield kind, figures


def _sweep(setting: str, values: Sequence[int]) -> Callable[[Setup], Rows]:
    return lambda setup: ((str(value), setup.accuracies(True, **{setting: value})) for value in values)


def _rewrites(run: Trained, texts: Sequence[str]) -> list[str]:
    predictor = run.open().predictor
    assert isinstance(predictor, DualPredictor)
    choices = predictor.generator.choices(texts)
    return [choices.render(row, forms) for row, forms in enumerate(predictor.generator.rewrite(choices))]


STUDIES: dict[str, Callable[[Setup], Rows]] = {
    "table1": table_1,
    "table2": table_2,
    "table3": table_3,
    "table4": table_4,
    "table5": table_5,
    "figure2": _sweep("samples", (2, 8, 32, 64)),
    "figure3": _sweep("candidates", (1, 2, 3, 6)),
}
