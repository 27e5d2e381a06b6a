import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from antitone.data.examples import Examples
from antitone.data.labels import LabelScale
from antitone.model.metrics import score


def scored(probabilities, truth, names):
    return score(probabilities, Examples([""] * len(truth), truth, LabelScale(tuple(names))))


@pytest.mark.parametrize("classes", [2, 5])
def test_scores_equal_scikit_learns_and_scipys(classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=300)
    counts = random.integers(1, 4, (300, classes)) + np.eye(classes)[truth]  # with many ties
    probabilities = counts / counts.sum(1, keepdims=True)
    predicted, scores = probabilities.argmax(1), scored(probabilities, truth, list("abcde"[:classes]))
    assert scores.accuracy == metrics.accuracy_score(truth, predicted)
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    assert scores.auc == pytest.approx(metrics.roc_auc_score(np.eye(classes)[truth], probabilities))
    assert scores.confusion == metrics.confusion_matrix(truth, predicted).tolist()
    table = [list(vars(each).values()) for each in scores.per_class.values()]
    np.testing.assert_allclose(np.transpose(table), metrics.precision_recall_fscore_support(truth, predicted))
    interval = binomtest(int((truth == predicted).sum()), 300).proportion_ci(method="wilson")
    assert scores.accuracy_interval == pytest.approx(tuple(interval))


def test_calibration_error_weighs_each_bins_gap():
    probabilities = np.array([[0.95, 0.05]] * 4 + [[0.35, 0.65]])
    scores = scored(probabilities, np.array([0, 0, 0, 1, 1]), ["a", "b"])
    assert scores.calibration_error == pytest.approx(0.8 * 0.2 + 0.2 * 0.35)


def test_one_class_has_no_auc():
    scores = scored(np.array([[1.0, 0.0]]), np.array([0]), ["a", "b"])
    assert (scores.auc, scores.macro_f1) == (None, 1)
