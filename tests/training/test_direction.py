import pytest
from click.testing import CliRunner
from sklearn.ensemble import VotingClassifier
from sklearn.model_selection import cross_val_predict

from antitone import load
from antitone.cli import main
from antitone.data.in_memory import as_examples
from antitone.training.direction import oriented
from toy import SCALES, reviews, small


def labelled(names, count=150):
    texts, labels = reviews(count, len(names))
    return texts, [names[SCALES[len(names)].index(label)] for label in labels]


@pytest.mark.parametrize(
    ("names", "sides"),
    [
        ([0, 1], [-1, 1]),
        ([1, 0], [-1, 1]),  # rotten, fresh
        ([0, 1, 2], [-1, 0, 1]),  # negative, neutral, positive
        ([0, 2, 1], [-1, 0, 1]),  # bad, ok, good
        ([1, 2, 0], [-1, 0, 1]),  # poor, so-so, good
        ([5, 4, 3, 2, 1], [-1, -1, 0, 1, 1]),  # 1 is the best
        ([0, 3, 1, 2, 4], [-1, -1, 0, 1, 1]),  # the toy's degrees of one side are alike, so stay in order
    ],
)
def test_the_texts_order_numbers(names, sides):
    (texts, labels), said = labelled(names), []
    examples = oriented(as_examples(texts, labels), said.append)
    assert examples.scale.names == tuple(map(str, names)) and examples.scale.sides.tolist() == sides
    assert [names[label] for label in examples.labels] == labels
    assert len(said) == (names != sorted(names))


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        labelled([1, 0], 6),
        (["good", "bad"] * 100, [0, 1] * 100),
        ([f"{n} is not {word}" for n in range(30) for word in ("good", "bad")], [0, 1] * 30),
        ([f"{n} is {'good' if n % 20 == 0 else 'here'}" for n in range(900)], [0, 1] * 450),
        labelled([1, 5, 3]),  # real ratings are never shuffled
    ],
)
def test_weak_evidence_moves_nothing(texts, labels):
    examples = as_examples(texts, labels)
    assert oriented(examples, pytest.fail) is examples


def test_names_stay_in_order_with_a_warning():
    examples, said = as_examples(*labelled(["yes", "no"])), []
    assert oriented(examples, said.append) is examples and "'no' read as more positive" in said[0]


def test_a_voters_labels_run_the_right_way_unless_their_order_is_given():
    texts, labels = labelled(["rotten", "fresh"])
    voters = [("found", small(epochs=1)), ("given", small(epochs=1, labels=[0, 1]))]
    with pytest.warns(UserWarning, match="the labels run '1', '0'"):
        voting = VotingClassifier(voters, voting="soft").fit(texts, labels)
    assert [each.labels_.tolist() for each in voting.estimators_] == [[1, 0], [0, 1]]
    assert voting.score(texts, labels) > 0.9


def test_cross_val_predict_orients_every_fold_and_keeps_its_columns():
    texts, labels = labelled(["rotten", "fresh"])
    with pytest.warns(UserWarning, match="the labels run '1', '0'") as warned:
        fresh = cross_val_predict(small(epochs=1), texts, labels, cv=2, method="predict_proba")[:, 0]
    assert sum("the labels run" in str(each.message) for each in warned) == 2
    assert ((fresh > 0.5) == [label == "fresh" for label in labels]).mean() > 0.9


def test_train_reads_grades_where_1_is_the_best(tmp_path):
    rows = zip(*labelled([5, 3, 1]), strict=True)
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(f'"{text}",{grade}\n' for text, grade in rows))
    command = ["train", str(tmp_path / "a.csv"), "-o", str(tmp_path / "model"), "--method", "plain"]
    command += ["--encoder", "lstm", "--epochs", "1", "--set", "min_batches=0"]
    result = CliRunner().invoke(main, command)
    assert "the labels run '5', '3', '1'" in result.stderr and "95% interval" in result.stdout
    assert load(tmp_path / "model").labels_.tolist() == ["5", "3", "1"]
    result = CliRunner().invoke(main, [*command, "--classes", "2"])
    assert result.exit_code and "leave out --classes" in result.stderr
    command = ["compare", command[1], "-o", str(tmp_path / "comparison"), "--classes", "2"]
    assert "leave out --classes" in CliRunner().invoke(main, command).stderr
