"""Files in the shapes of real exports, and others of the same kinds."""

import json
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from antitone.data.labels import LabelScale
from antitone.data.reading import read_examples, read_rows
from antitone.data.source import Reading
from antitone.errors import InputError

CASES = Path(__file__).parent / "cases"
SIX = [
    "The kettle boils fast and looks lovely.",
    "The lid cracked on the second day.",
    "Friendly staff and a quick refund.",
    "Nobody answered and the parcel was lost.",
    "Comfortable, sturdy and well made.",
    "A flimsy, noisy waste of money.",
]
NAMED = ["positive", "negative"] * 3


def labelled(path, scale=None, notes=None, **options):
    found = read_examples([CASES / path], Reading(**options), scale=scale, note=(notes or []).append)
    return found.texts, [found.scale.names[label] for label in found.labels]


def texts(path, **options):
    return [text for rows in read_rows(CASES / path, Reading(**options), note=print) for text in rows.texts]


@pytest.fixture
def save(tmp_path):
    def save(content, name="a.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "expected", "labels"),
    [
        ("titles_under_review.csv", SIX[:4], "5141"),
        ("yes_no_under_feedback.csv", SIX[:4], "5141"),
        ("votes_under_score.csv", SIX[:4], NAMED[:4]),
        ("steam_voted_up_beside_vote_score.json", SIX, ["true", "false"] * 3),
        ("play_console_utf16.csv", SIX, "515151"),
        (
            "column_name_inside_a_review.csv",
            ["Lovely book", "Dull plot, content, and style", "Good read"],
            "514",
        ),
        ("qualtrics_three_header_rows.csv", SIX, None),
        ("qualtrics_empty_topics_column_taken_as_text.csv", SIX[:1], None),
        (
            "review_taken_for_header.txt",
            ["I loved it", "Great story, content, and style", "Good, fast, cheap"],
            None,
        ),
        ("label_studio_nested_export.json", SIX, ["Positive", "Negative"] * 3),
        ("app_store_feed_nested.json", SIX, "515151"),
        ("doccano_label_in_a_list.jsonl", SIX, NAMED),
        ("prodigy_rejected_labels.jsonl", [SIX[0], SIX[3], SIX[4]], ["POSITIVE", "NEGATIVE", "POSITIVE"]),
        ("reviews_in_a_zip.csv.zip", SIX, NAMED),
        ("short_windows_1252.csv", ["It’s great", "Awful"], NAMED[:2]),
        ("empty_comments_get_a_label.csv", ["Lovely and quick.", "", "", ""], None),
    ],
)
def test_an_export_needs_no_flag(name, expected, labels):
    if labels:
        assert labelled(name) == (expected, list(labels))
    else:
        assert texts(name) == expected


def test_two_columns_of_reviews_tie_and_can_be_joined():
    name = "booking_days_since_review_taken_as_text.csv"
    with pytest.raises(InputError, match=r"any of 'Negative_Review', 'Positive_Review'\. .*join"):
        texts(name)
    found, labels = labelled(name, text_columns=["Negative_Review", "Positive_Review"], classes=2)
    assert (found[3], labels) == ("Thin walls and a rude porter\nThe lift worked", NAMED[:4])


def test_a_dotted_name_picks_any_field(tmp_path):
    assert texts("app_store_feed_nested.json", text_columns=["title.label"]) == ["My view"] * 6
    for name in ("annotations.0.result.0.value.choices", "annotations.result.value.choices"):
        assert labelled("label_studio_nested_export.json", label_column=name)[1][1] == "Negative"
    rows = [{"user": {"name": "Ann Lee"}, "review": {"body": SIX[0]}}, {"user": None, "review": None}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert texts(tmp_path / "a.parquet") == [SIX[0], ""]


def test_the_list_of_reviews_is_told_from_other_lists(save):
    feed = {"feed": {"link": [{"href": "a"}], "entry": [{"content": SIX[0]}]}}
    assert texts(save(json.dumps(feed), "a.json")) == SIX[:1]


def test_rows_above_a_header_are_never_dropped_as_titles(save):
    for path in ("header_below_first_data_rows.csv", save("Cold,1\ntext,stars\nKind,5\n")):
        with pytest.raises(InputError, match="the header is below rows that look like data"):
            texts(path)


def test_a_survey_has_several_header_rows(save):
    assert labelled("qualtrics_three_header_rows.csv", label_column="Q1") == (SIX, list("515151"))
    two = "Respondent ID,Start Date,Any comments?\n,Date,Open-Ended Response\n11,2026-03-01,Very cold soup\n"
    assert texts(save(two)) == ["Very cold soup"]
    assert texts(save("id,date,review\nN/A,,Cold soup\n2,2026-03-01,Kind staff\n")) == [
        "Cold soup",
        "Kind staff",
    ]


@pytest.mark.parametrize(
    ("header", "rows", "column"),
    [
        ("comments,details", ["3,It was far too cold", "0,We liked the staff"], 1),
        ("feedback,why", ["Very satisfied,It was very warm", "Dissatisfied,It was far too cold"], 1),
        ("comment,Q2", [",It was far too cold", ",We liked the staff"], 1),
        ("review,product", ["Super,Blue Steel Electric Kettle", "Meh,Red Four Slice Toaster"], 0),
        ("content,replyContent", ["Super,We thank you for this review", "Slow,We will look into it"], 0),
        ("last review,note", ["2 days ago,It was far too cold", "3 weeks ago,We liked the staff"], 1),
        ("id,评论", ["1,质量很好非常满意", "2,太差了不推荐购买"], 1),
    ],
)
def test_content_outweighs_a_name(save, header, rows, column):
    assert texts(save("\n".join([header, *rows]))) == [row.split(",")[column] for row in rows]


def test_counts_and_guesses_are_not_labels(save):
    rows = "Too cold,40,1,negative\nVery warm,0,5,negative\nToo dear,17,1,positive\n"
    assert labelled(save("text,score,user_rating,predicted_sentiment\n" + rows))[1] == list("151")


@pytest.mark.parametrize("first", ["Great story, content, and style", "Nice plot, review, and cast"])
def test_a_sentence_is_no_header(save, first):
    for name in ("a.txt", "a.csv"):
        assert texts(save(f"{first}\nCheap, fast, clean\n", name)) == [first, "Cheap, fast, clean"]


def test_skipped_rows_are_counted_by_reason():
    def skipped(name, **options):
        found = read_examples([CASES / name], Reading(**options), note=print)
        return {reason: count for reason, count in found.skipped.items() if count}

    assert skipped("r_export_unquoted_NA_comments.csv") == {"empty": 3}
    assert skipped("prodigy_rejected_labels.jsonl") == {"rejected": 4}
    assert skipped("doccano_label_in_a_list.jsonl") == {"unlabelled": 1}
    assert skipped("nps_zero_to_ten.csv", classes=2) == {"middle": 1}
    assert texts("r_export_unquoted_NA_comments.csv")[:3] == ["", "The till queue took an hour.", ""]


def test_scales():
    likert = read_examples([CASES / "likert_neither_satisfied_nor_dissatisfied.csv"], note=print)
    assert likert.labels.tolist() == [4, 0, 3, 1, 3, 1, 2]
    assert labelled("nps_zero_to_ten.csv", classes=3)[1] == [*NAMED, "neutral"]
    notes, model = [""], LabelScale(("negative", "positive"))
    assert labelled("zero_one_labels_against_named_model.csv", model, notes)[1] == NAMED[:2]
    assert notes[-1].endswith("reading the labels '0' as 'negative'; '1' as 'positive'")


def test_a_refusal_names_the_label_to_skip():
    name = "irrelevant_label_among_sentiments.csv"
    with pytest.raises(InputError, match=r"row 9: .*--skip-label Irrelevant"):
        labelled(name)
    notes = [""]
    assert labelled(name, notes=notes, skip_labels=["irrelevant"])[0] == [*SIX, "It arrived on Monday."]
    assert notes[-1].endswith("skipped 1 row with a label to skip: 9")


def test_a_bad_row_loses_only_itself(save):
    with pytest.raises(InputError, match=r"row 3: .*--skip-bad-rows"):
        labelled("one_row_cut_short.csv")
    notes = [""]
    assert labelled("one_row_cut_short.csv", notes=notes, skip_bad_rows=True)[1] == list("5425")
    assert notes[-1].endswith("skipped 1 row that could not be read: 3")
    for content, name in [
        ('text,id\nGood,1\n"Cut\nBad,2\n', "a.csv"),
        ("text,id\nGood,1\nToo, wide,3\nBad,2\n", "a.csv"),
        ('{"text": "Good"}\n{"text": "Cu\n{"text": "Bad"}\n', "a.jsonl"),
    ]:
        assert texts(save(content, name), skip_bad_rows=True) == ["Good", "Bad"]


def test_an_archive_holds_one_file_of_any_format(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("export/a.jsonl", '{"text": "Good"}')
        archive.writestr("__MACOSX/._a.jsonl", "\0")
    assert texts(tmp_path / "a.zip") == ["Good"]
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("b.csv", "text\nBad")
    with pytest.raises(InputError, match="holds 2 files"):
        texts(tmp_path / "a.zip")


def test_small_files_in_windows_1252_are_read_with_one_note(tmp_path):
    written, notes = ["A naïve plot for £5", "Cost €5 “fine”…", "I don’t"], []
    for number, text in enumerate(written):
        (tmp_path / f"{number}.txt").write_bytes(text.encode("cp1252"))
    assert next(read_rows(tmp_path, note=notes.append)).texts == written
    assert sum("Windows-1252" in note for note in notes) == 1


@pytest.mark.parametrize(
    ("text", "encoding"), [("Очень хороший товар", "cp1251"), ("とても良い商品です", "cp932")]
)
def test_other_scripts_are_guessed(save, text, encoding):
    assert texts(save(f"text\n{text}\n".encode(encoding))) == [text]


def test_the_user_can_name_the_encoding(save):
    assert texts(save("text\nŚwietna jakość\n".encode("cp1250")), encoding="cp1250") == ["Świetna jakość"]
    assert texts(save("text\ncafé\n".encode("utf-8-sig")), encoding="utf-8") == ["café"]


def test_one_cut_character_garbles_nothing_else(save):
    path = save("text,id\nA café,1\n".encode() + b"Cut \xe2\x80,2\nFine,3\n")
    with pytest.raises(InputError, match=r"near .*Cut.*--skip-bad-rows"):
        texts(path)
    assert texts(path, skip_bad_rows=True) == ["A café", "Fine"]
