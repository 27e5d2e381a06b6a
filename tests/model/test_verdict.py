import numpy as np
import pytest

from antitone.cli.commands.train import finish
from antitone.data.in_memory import as_examples
from antitone.model.metrics import score
from antitone.model.verdict import verdict
from toy import SCALES, small


def judged(truth, predicted):
    examples = as_examples(["a"] * 3, SCALES[3]).take(truth)
    return verdict(score(np.eye(3)[predicted], examples))


def test_four_right_answers_come_with_their_interval():
    summary, warnings = judged([0, 1, 2, 2], [0, 1, 2, 2])
    assert "4 dev texts: accuracy 100.0% (95% interval 51.0% to 100.0%)" in summary and not warnings


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        ([0, 1, 2], [0, 0, 2], "never predicts 'neutral'"),
        ([0, 0, 2], [0, 0, 2], "No dev text has the label 'neutral'"),
        ([0, 1, 2], [2, 2, 2], "gives every dev text the label 'positive'"),
        ([2, 2], [2, 2], "No dev text has the label 'negative', 'neutral'"),
    ],
)
def test_each_fault_is_named(truth, predicted, message):
    (warning,) = judged(truth, predicted).warnings
    assert message in warning


def test_fit_and_train_both_tell_of_a_model_with_one_answer(tmp_path, capsys):
    with pytest.warns(UserWarning, match="gives every dev text the label"):
        classifier = small(epochs=1, min_batches=0).fit([f"id{n}" for n in range(40)], [0, 1] * 20)
    finish(classifier.model_, tmp_path / "model")
    assert "gives every dev text the label" in capsys.readouterr().out
