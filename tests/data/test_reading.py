import csv
import gzip
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from antitone.data.labels import LabelScale
from antitone.data.limits import MAX_TEXT_CHARACTERS
from antitone.data.reading import read_examples, read_rows
from antitone.data.source import Reading
from antitone.errors import InputError

TEXTS = ['A "fine", cheap 3/5', "It’s a dull café; avoid", "No", "Loved the soup, the bread, the view"]
STARS = [5, 1, 1, 5]
ROWS = [list(row) for row in zip(TEXTS, STARS, strict=True)]
OBJECTS = [{"reviewText": text, "overall": stars} for text, stars in ROWS]


def table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def lines(form):
    return "".join(form.format(text=text, stars=stars) + "\n" for text, stars in ROWS)


CSV = table([["text", "label"], *ROWS])


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def examples(*paths, scale=None, note=print, **options):
    return read_examples(paths, Reading(**options), scale=scale, note=note)


def texts(path, **options):
    return [text for rows in read_rows(path, Reading(**options), note=print) for text in rows.texts]


def check(path, **options):
    found = examples(path, **options)
    assert (found.texts, found.labels.tolist(), found.scale.names) == (TEXTS, [1, 0, 0, 1], ("1", "5"))
    assert texts(path, **options) == TEXTS


FILES = {
    "plain.csv": CSV,
    "UPPER.CSV.GZ": gzip.compress(CSV.encode()),
    "bom.csv": CSV.encode("utf-8-sig"),
    "wide.csv": CSV.encode("utf-16"),
    "windows.csv": CSV.encode("cp1252"),
    "mac.csv": table([["text", "label"], *ROWS], lineterminator="\r"),
    "semicolons.csv": "sep=;\n" + table([[" Review Text", "STARS "], *ROWS], delimiter=";"),
    "pipes.csv": table([["comment", "rating"], *ROWS], delimiter="|"),
    "titled.csv": table([["Reviews"], ["Exported by", "Ann"], [], ["text", "label"], *ROWS, [], []]),
    "unknown-names.csv": table([["Customer reviews"], ["blurb", "mood"], *ROWS]),
    "pandas.csv": table([[0, 1], *ROWS]),
    "ids.csv": table([["review", "review body", "score"], *([n, *row] for n, row in enumerate(ROWS))]),
    "headless.csv": table(ROWS),
    "headless-ids.csv": table([n, stars, text] for n, (text, stars) in enumerate(ROWS)),
    "headless.tsv": lines("{text}\t{stars}"),
    "quoted.tsv": table([["sentence", "label"], *ROWS], delimiter="\t"),
    "tabs.txt": lines("{stars}\t{text}"),
    "table.txt": CSV,
    "labelled.txt": lines("{stars} {text}"),
    "fasttext.train": lines("__label__{stars} {text}"),
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"count": 4, "reviews": OBJECTS}),
    "lines.json": "\n".join(map(json.dumps, OBJECTS)),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_reads_alike(save, name):
    check(save(name, FILES[name]))


def test_parquet(tmp_path):
    pq.write_table(pa.Table.from_pylist(OBJECTS), tmp_path / "a.parquet")
    check(tmp_path / "a.parquet")


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_a_workbook_is_read_from_its_one_sheet_of_reviews(tmp_path):
    data = [["March"], [], ["Review", "Rating"], *ROWS]
    check(workbook(tmp_path / "a.xlsx", cover=[["Reviews"]], data=data))
    with pytest.raises(InputError, match="'march', 'april'"):
        examples(workbook(tmp_path / "b.xlsx", march=data, april=data))


def test_a_folder_per_class(save, tmp_path):
    save("pos/a.txt", "Good.\nVery good.\n")
    save("pos/.DS_Store", b"\0")
    save("neg/b.txt", "Bad.")
    for found in (examples(tmp_path), examples(tmp_path / "neg", tmp_path / "pos")):
        assert (found.texts, found.labels.tolist()) == (["Bad.", "Good.\nVery good."], [0, 1])


def test_several_files_share_labels_and_pairs(save):
    found = examples(
        save("a.csv", "text,label,pair\nGood,POS,7\n"),
        save("b.jsonl", '{"text": "Bad", "label": "neg", "pair": 7}\n{"text": "Fine", "label": "positive"}'),
    )
    assert (found.labels.tolist(), found.groups) == ([1, 0, 1], ["7", "7", ""])


def test_columns_are_chosen_by_name_or_number(save):
    rows = [[*row, "other words here", 3] for row in ROWS]
    path = save("a.csv", table([["review", "rating", "comment", "score"], *rows]))
    with pytest.raises(InputError, match=r"'review', 'comment'.*--text-column"):
        examples(path)
    with pytest.raises(InputError, match=r"'rating', 'score'.*--label-column"):
        examples(path, text_columns=["review"])
    check(path, text_columns=["Review"], label_column="RATING")
    check(save("b.csv", table(rows)), text_columns=["1"], label_column="2")


def test_choices_and_skipped_rows_are_reported(save):
    notes = []
    path = save("a.csv", "Shop\nreview,stars\nGood,5\n ,4\nOdd,\nOdder,N/A\n,\nBad,1\nTotal,10\n")
    assert examples(path, note=notes.append).texts == ["Good", "Bad"]
    assert [note.removeprefix(f"{path}: ") for note in notes] == [
        "the header is on row 2; the rows above it are not data",
        "text is in 'review', labels in 'stars'",
        "skipped row 9, which is a total",
        "skipped 1 row with no text: 4",
        "skipped 2 rows with no label: 5, 6",
    ]


def test_a_given_scale_is_used(save):
    scale = LabelScale(("neg", "mid", "pos"))
    assert examples(save("a.csv", "text,label\nGood,Positive\n"), scale=scale).labels.tolist() == [2]
    with pytest.raises(InputError, match=r"b\.csv, row 3: the label 'odd' is not one of 'neg', 'mid', 'pos'"):
        examples(save("b.csv", "text,label\nGood,pos\nHm,odd\n"), scale=scale)


def test_stars_are_grouped(save):
    path = save("a.csv", "text,stars\na,1\nb,2\nc,3\nd,4\ne,5\n")
    assert examples(path, classes=3).labels.tolist() == [0, 0, 1, 2, 2]
    two = examples(path, classes=2)
    assert (two.texts, two.scale.names) == (list("abde"), ("negative", "positive"))
    assert examples(save("b.csv", "text,stars\na,4\n"), classes=2, scale=two.scale).labels.tolist() == [1]
    with pytest.raises(InputError, match="row 4: cannot tell the side of the label 'x'"):
        examples(save("c.csv", "text,stars\na,1\nb,4\nc,x\n"), classes=2)


FAULTS = [
    ("a.csv", "text,label\nGood,1\nBad, sad,0\n", "row 3: expected 2 cells but found 3"),
    ("a.csv", "text,label\nGood\nand cheap,1\n", "row 2: expected 2 cells but found 1"),
    ("a.csv", 'text,label\n"Good,1\nBad,0\n', "row 2: a quote"),
    ("a.csv", "text,label\nGood,1\ntext,label\nBad,0\n", "row 3: .*'label'"),
    ("a.tsv", 'text\tlabel\nfine\t1\n"the\ttab\nbreak"\t0\n', "row 3: a quote opens here"),
    ("a.tsv", "The soup was very good\tabout 5\nToo dear\t1\nCold soup\t1\n", "row 1: .*'about 5'"),
    ("a.csv", "text,id\nGood,1\nBad,2\n", "no label column among 'text', 'id'"),
    ("a.csv", "text,label\n", "no rows"),
    ("a.csv", "", "no rows"),
    ("a.csv", f"text,label\n{'a' * (MAX_TEXT_CHARACTERS + 1)},1\n", "row 2: .* over 1,000,000 characters"),
    ("a.csv", (CSV + "Good,1\n" * 30_000).encode() + b"caf\xe9,1\n", "one encoding near .*caf"),
    ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "damaged gzip"),
    ("a.csv.gz", CSV, "Not a gzipped file"),
    ("a.jsonl", '{"text": "a", "label": 1}\n{"text": \n', "row 2: cannot read the JSON"),
    ("a.json", "[" * 100_000, "nested too deeply"),
    ("a.json", '[{"text": ["a"], "label": 1}]', "row 1: .* is a list"),
    ("a.txt", "__label__a __label__b Good\n", "row 1: the line has the labels 'a', 'b'"),
    ("a.txt", "".join(f"Word{n} and more\n" for n in range(30)), "no labels"),
    ("a.xlsx", CSV, "not a readable workbook"),
    ("a.parquet", CSV, "not a readable Parquet"),
    ("a.zip", CSV, "Unpack it"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_faults_name_the_file_and_the_cause(save, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        examples(save(name, content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.xlsx: No such file"):
        examples(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.csv",
            '# Exported: today\nSource: shop, web\nReview\n"Cold, late"\nFine\n',
            ["Cold, late", "Fine"],
        ),
        ("a.tsv", 'text\tlabel\n"Open\t1\nmid\t0\nshut"\t1\n', ['"Open', "mid", 'shut"']),
        ("a.tsv", 'label\ttext\n1\t"two\nlines"\n0\tone\n', ["two\nlines", "one"]),
        ("a.csv", 'id,text\n1,"two\r\nlines"\n2,\n3,null\n', ["two\r\nlines", "", ""]),
        ("a.csv", "Review text\nGood, cheap\n\nBad; dear\nOK\n", ["Good, cheap", "", "Bad; dear", "OK"]),
        ("a.csv", "text\nGood, cheap\n", ["Good, cheap"]),
        ("a.csv", "March\n\ntext\nGood; cheap\nBad; dear\n", ["Good; cheap", "Bad; dear"]),
        ("a.csv", ",review\n0,Good\n1,Bad\n", ["Good", "Bad"]),
        ("a.csv", "Bad review\nSuperb\n", ["Bad review", "Superb"]),
        ("a.csv", "Misleading content,bad\nLovely to read,good\n", ["Misleading content", "Lovely to read"]),
        ("a.csv", 'id, text\n1, "Good, cheap"\n', ["Good, cheap"]),
        ("a.json", '["Good", null, "cut \\ud83d"]', ["Good", "", "cut \N{REPLACEMENT CHARACTER}"]),
        ("a.csv", "So dear, so cold;1\nSo warm, so cheap;5\n", ["So dear, so cold", "So warm, so cheap"]),
        ("a.csv", "review\nOverall, not bad\nSuperb\n", ["Overall, not bad", "Superb"]),
        ("a.txt", "0 bad\n1 2 good\n", ["bad", "2 good"]),
    ],
)
def test_each_row_gives_its_text(save, name, content, expected):
    assert texts(save(name, content)) == expected


@pytest.mark.parametrize(
    "plain",
    [
        ["5 stars from me", "5 stars!", "1 star, awful", "1 star"],
        ["1 came late", "2 were cold", "3 never came"],
        ["2 of us went", "Lovely", "", "10 out of 10"],
        ["good food", "bad service", "good wine", "bad beer"],
        ["Nice, honest review", '"Quoted" words', "  indented\u2028line"],
    ],
)
def test_plain_lines_stay_whole(save, plain):
    assert texts(save("a.txt", "\n".join(plain) + "\n")) == plain


def test_the_user_can_settle_whether_lines_start_with_labels(save):
    assert texts(save("a.txt", "0 faults\n1 flaw\n"), text_columns=["line"]) == ["0 faults", "1 flaw"]
    assert texts(save("b.txt", "1 good\n"), text_columns=["text"]) == ["good"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_into_a_file(save, encoding):
    content = "text,id\n" + f"{'good ' * 100},1\n" * 600 + "It’s a café,2\n"
    assert texts(save("a.csv", content.encode(encoding)))[-1] == "It’s a café"


def test_standard_input_is_read_a_chunk_at_a_time(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO("\ufeff1 é\r\n\n".encode() + b"b\n" * 99_999))
    monkeypatch.setattr("sys.stdin", stdin)
    chunks = read_rows(Path("-"), note=print, size=3)
    assert next(chunks).texts == ["1 é", "", "b"]
    assert next(chunks).texts == ["b", "b", "b"]
    assert len(stdin.readlines()) > 99_000


PIECES = [*',;\t|"\n\r\0 {}[]:é', "text", "label", "1", "0", "good", "__label__", '"text"', "null"]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["csv", "tsv", "txt", "json", "jsonl"]))
def test_any_content_gives_rows_or_a_message(tmp_path_factory, pieces, kind):
    path = tmp_path_factory.getbasetemp() / f"fuzz.{kind}"
    path.write_bytes("".join(pieces).encode())
    for read in (texts, lambda path: examples(path).texts):
        try:
            assert {type(text) for text in read(path)} == {str}
        except InputError as error:
            assert path.name in str(error)
