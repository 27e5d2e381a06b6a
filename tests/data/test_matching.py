import numpy as np
import pytest

from antitone.data.in_memory import as_examples
from antitone.data.labels import LabelScale
from antitone.data.matching import TooFine
from antitone.errors import InputError

TWO, THREE = LabelScale(("neg", "pos")), LabelScale(("neg", "mid", "pos"))


def placed(labels, scale=None, **options):
    found = as_examples(labels.split(), labels.split(), scale=scale, **options)
    return " ".join(found.scale.names[label] for label in found.labels)


@pytest.mark.parametrize(
    ("names", "sides"),
    [
        ("1 2 5", "--+"),
        ("4 5", "++"),
        ("2 3 4", "-0+"),
        ("0 1", "-+"),
        ("1 2", "-+"),
        ("1_star 2_stars", "--"),
        ("0 1 2", "-0+"),
        ("0 1 2 3 4", "--0++"),
        ("0 1 4", "--+"),
        ("-1 0 1", "-0+"),
        ("-1 0", "-0"),
        ("0 6 7 8 9", "--00+"),
        ("1 4 5 6 7 10", "--00++"),
        ("1 3 4 7", "--0+"),
        ("10 20 50", "--+"),
        ("5 2 1", "-++"),
        ("negative neutral", "-0"),
        ("bad good great", "-++"),
        ("yes no", "-+"),
        ("furious angry neutral glad", "--0+"),
        ("c b a", "-0+"),
        ("0 2 1", "-0+"),
    ],
)
def test_a_side_comes_from_the_meaning(names, sides):
    assert "".join("0+-"[side] for side in LabelScale(tuple(names.split())).sides) == sides


def test_places_put_the_middle_at_a_half():
    for count in range(2, 7):
        assert LabelScale(tuple("abcdef"[:count])).places == pytest.approx(np.linspace(0, 1, count))
    assert LabelScale(("1", "2", "5")).places == pytest.approx([0, 1 / 3, 1])
    assert LabelScale(("negative", "neutral")).places.tolist() == [0, 0.5]


@pytest.mark.parametrize(
    ("labels", "scale", "expected"),
    [
        ("1 2 3 4 5", TWO, "neg neg pos pos"),
        ("1 2 3 4 5", THREE, "neg neg mid pos pos"),
        ("0 1", THREE, "neg pos"),
        ("4 5", TWO, "pos pos"),
        ("bad good great", LabelScale(("0", "1")), "0 1 1"),
        ("1 2 3 4 5", LabelScale(tuple("01234")), "0 1 2 3 4"),
        ("0 1", LabelScale(("1", "0")), "0 1"),
        ("0 1", LabelScale(("LABEL_0", "LABEL_1", "LABEL_2"), by_order=True), "LABEL_0 LABEL_2"),
        ("b a", LabelScale(("a", "b"), by_order=True), "b a"),
    ],
)
def test_labels_match_a_models_by_side(labels, scale, expected):
    assert placed(labels, scale) == expected


def test_two_classes_leave_out_the_middle_of_a_scale_that_matches_class_by_class():
    assert placed("1 2 3 4 5", LabelScale(tuple("01234")), classes=2) == "0 1 3 4"


def test_what_is_matched_or_left_out_is_told():
    notes = []
    as_examples(list("abcd"), [1, 3, 3, 5], scale=TWO, note=notes.append)
    assert notes == [
        "reading the labels '1' as 'neg'; '5' as 'pos'",
        "left out 2 of 4 rows, which are neutral ('3')",
    ]


def test_a_test_file_is_grouped_as_the_training_data_was():
    stars, promoters = (as_examples(list("abc"), y, classes=3).scale for y in ([1, 3, 5], [0, 7, 10]))
    assert placed("1 2", stars) == "negative negative"
    assert placed("0 1", stars) == "negative positive"
    assert placed("6 8 9", promoters) == "negative neutral positive"


def test_any_ordered_labels_can_be_grouped():
    assert placed("d a b c", order=list("abcd"), classes=2) == "positive negative negative positive"
    with pytest.raises(InputError, match="cannot tell the side"):
        placed("1 2 4 5 99", classes=2)


def test_a_label_that_fits_several_classes_or_none_is_refused():
    with pytest.raises(TooFine, match=r"'1', '2'.*--classes"):
        placed("bad good", LabelScale(tuple("12345")))
    with pytest.raises(InputError, match="'good' is not one of"):
        placed("bad good", LabelScale(("negative", "neutral")))
