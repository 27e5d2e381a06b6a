import csv
import datetime
import errno
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from antitone.data.reading import read_rows
from antitone.data.table import Rows
from antitone.data.writing import table_writer
from antitone.errors import InputError

COLUMNS = ["id", "text", "day"]
CELLS = [
    ["007", 'A "fine", cheap 3/5', "01/02/2024"],
    ["12345678901234567890", "two\nlines\twide 😡", "-5"],
    ["1.10", "=1+1", " padded "],
    ["1e5", "<r>NA</r>", "http://example.com"],
]


def copy(source, target):
    with table_writer(target, inputs=[source]) as write:
        for rows in read_rows(source, note=print, size=2):
            write(rows, {"guess": ["pos"] * len(rows.texts)})
    return target


def contents(path):
    chunks = list(read_rows(path, note=print))
    return list(chunks[0].columns), [list(cells) for rows in chunks for cells in rows.cells]


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "csv.gz", "jsonl.gz", "xlsx", "parquet"])
def test_other_columns_are_kept_exactly(tmp_path, kind):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *CELLS])
    target = copy(tmp_path / "in.csv", tmp_path / f"out.{kind}")
    assert contents(target) == ([*COLUMNS, "guess"], [[*cells, "pos"] for cells in CELLS])
    assert {path.name for path in tmp_path.iterdir()} == {"in.csv", target.name}


def test_json_keeps_types_nulls_and_missing_keys(tmp_path):
    rows = [{"text": "a", "n": 1}, {"text": "cut \ud83d", "n": None}, {"text": "c", "N": {"id": [2**70]}}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    lines = copy(tmp_path / "in.json", tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in lines] == [row | {"guess": "pos"} for row in rows]


def test_parquet_keeps_its_types(tmp_path):
    table = pa.table(
        {
            "text": pa.array(["a", None, "c"]).dictionary_encode(),
            "id": pa.array([2**63 + 1, None, 1], pa.uint64()),
            "at": pa.array([1_700_000_000_123_456_789, None, 0], pa.timestamp("ns", "UTC")),
            "price": [Decimal("1.10"), None, Decimal("2.00")],
            "tags": [["x"], [], None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    written = pq.read_table(copy(tmp_path / "in.parquet", tmp_path / "out.parquet")).drop_columns("guess")
    assert written.cast(written.schema.set(0, pa.field("text", pa.string()))).equals(
        table.cast(table.schema.set(0, pa.field("text", pa.string())))
    )
    assert written.schema.types == table.schema.types


def test_a_categorical_keeps_its_order(tmp_path):
    sizes = pa.DictionaryArray.from_arrays([2, None, 0], ["small", "unused", "large"], ordered=True)
    pq.write_table(pa.table({"text": list("abc"), "size": sizes}), tmp_path / "in.parquet")
    written = pq.read_table(copy(tmp_path / "in.parquet", tmp_path / "out.parquet"))["size"]
    assert (written.type.ordered, written.to_pylist()) == (True, ["large", None, "small"])
    assert all(chunk.dictionary.to_pylist() == ["small", "unused", "large"] for chunk in written.chunks)


def test_json_lines_hold_null_for_what_is_no_number(tmp_path):
    with table_writer(tmp_path / "a.jsonl", inputs=[]) as write:
        write(Rows(["NaN"], ["text", "n"], [["NaN", [float("inf")]]]), {"p": [float("nan")]})
    assert (tmp_path / "a.jsonl").read_text() == '{"text": "NaN", "n": [null], "p": null}\n'


def test_parquet_types_fit_rows_beyond_the_first_chunk(tmp_path):
    rows = [{"text": "a", "n": 1, "id": 1}] * 2 + [{"text": "b", "n": 1.5, "id": "x"}]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    written = pq.read_table(copy(tmp_path / "in.json", tmp_path / "out.parquet")).to_pydict()
    assert (written["n"], written["id"]) == ([1, 1, 1.5], ["1", "1", "x"])


def test_a_workbook_keeps_dates_and_long_ids_and_holds_no_formula(tmp_path):
    day = datetime.date(2024, 2, 1)
    with table_writer(tmp_path / "a.xlsx", inputs=[]) as write:
        write(Rows(["=A1"], COLUMNS, [[2**60, "=A1", day]]), {"p": [0.25], "ok": [True]})
    copy(tmp_path / "a.xlsx", tmp_path / "b.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "b.xlsx")
    cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells[1] == [str(2**60), "=A1", day, 0.25, True, "pos"]


def test_a_workbook_never_cuts_a_text_short(tmp_path):
    with pytest.raises(InputError, match="32,767"), table_writer(tmp_path / "a.xlsx", inputs=[]) as write:
        write(Rows.of(["a" * 40_000]), {})
    assert not list(tmp_path.iterdir())


def test_csv_escapes_formulas_and_nothing_else(tmp_path):
    formulas = ["=1+1", " =A1", "+SUM(A1)", "@SUM(A1)", "-2+3+cmd|' /C calc'!A0", "'=kept"]
    formulas += ["+A1&B1", "-A1", "-$A$1", "@Sheet2!B:B", "-2+3"]
    harmless = ["-5", "+44 (20) 7946", "@user nice :(", "- cheap", "'tis good"]
    with table_writer(tmp_path / "a.csv", inputs=[]) as write:
        write(Rows.of(formulas + harmless), {})
    lines = (tmp_path / "a.csv").read_text().splitlines()
    assert lines == ["text", *("'" + formula for formula in formulas), *harmless]


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.text("a1=-('\" ,;\r\né"), min_size=1, max_size=5), st.sampled_from(["csv", "tsv", "jsonl"])
)
def test_any_text_survives_a_round_trip(tmp_path_factory, texts, kind):
    path = tmp_path_factory.getbasetemp() / f"trip.{kind}"
    with table_writer(path, inputs=[]) as write:
        write(Rows.of(texts), {"label": ["pos"] * len(texts)})
    assert contents(path)[1] == [[text, "pos"] for text in texts]


def test_an_added_name_never_hides_a_users_column(tmp_path):
    with table_writer(tmp_path / "a.jsonl", inputs=[]) as write:
        write(Rows(["a"], ["text", "Label", "label_2", "x", "x"], [list("abcde")]), {"label": ["pos"]})
    expected = {"text": "a", "Label": "b", "label_2": "c", "x": "d", "x_2": "e", "label_3": "pos"}
    assert json.loads((tmp_path / "a.jsonl").read_text()) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.csv", "overwrite the input"),
        ("link.csv", "overwrite the input"),
        ("folder.csv", "is a folder"),
        ("absent/a.csv", "no folder"),
        ("a.pdf", "which format"),
    ],
)
def test_the_path_is_checked_on_entry(tmp_path, name, message):
    (tmp_path / "in.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("in.csv")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match=message):
        table_writer(tmp_path / name, inputs=[tmp_path / "in.csv"]).__enter__()
    assert (tmp_path / "in.csv").read_text() == "mine"


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_an_interruption_leaves_the_old_file(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), table_writer(path, inputs=[]) as write:
        write(Rows.of(["new"]), {})
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space left"), table_writer(path, inputs=[]) as write:
        write(Rows.of(["new"]), {})
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
