"""Files that are dropped on the server's page."""

import asyncio
import gzip
import io
import sys
import tempfile
from base64 import b64decode
from functools import partial

import httpx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from antitone.data.reading import read_rows
from antitone.server.app import create_app
from antitone.server.service import Limits, Service
from toy import opinionated


@pytest.fixture
def send(plain, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    app = create_app(Service(plain.model_, None, Limits(4_000_000, 256), print))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")

    def send(name, content, route="labels", **columns):
        answer = asyncio.run(client.post(f"/page/{route}", params={"name": name, **columns}, content=content))
        assert not list(scratch.iterdir()) and "scratch" not in answer.text
        return answer

    return send


def workbook(cells):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, text in cells.items():
            sheet.write_string(place, text)
    return file.getvalue()


def parquet(texts):
    pq.write_table(pa.table({"text": texts}), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "labelled"),
    [
        ("../Café 1.CSV", "text\nThe café is awful.\n".encode("cp1252"), "_Café 1-labelled.csv"),
        ("a.xlsx", workbook({"A1": "text", "A2": "The café is awful."}), "a-labelled.xlsx"),
        ("a.parquet", parquet(["The café is awful."]), "a-labelled.parquet"),
        ("a.jsonl.gz", gzip.compress('{"text": "The café is awful."}'.encode()), "a-labelled.jsonl"),
    ],
    ids=["csv", "xlsx", "parquet", "gzip"],
)
def test_a_file_comes_back_in_its_own_format(name, content, labelled, send, tmp_path):
    answer = send(name, content).json()
    assert f'download="{labelled}"' in answer["html"] and answer["columns"] == ["text"]
    (path := tmp_path / labelled).write_bytes(b64decode(answer["content"]))
    [rows] = read_rows(path, note=print)
    assert list(rows.cells[0][:2]) == ["The café is awful.", "negative"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "a.csv has no rows"),
        ("a.csv", b"text\n" + b"It is good.\n" * 10_001, "a.csv has over 10,000 rows"),
        ("a.txt", (b"good " * 100_000 + b"\n") * 5, "over 2,000,000 characters"),
        (
            "a.csv",
            b"text,n\nIt is good.,1\nIt is bad.,2,3,4\nIt is poor.,3\n",
            "an option of the antitone command",
        ),
        ("a.xlsx", b"text\nIt is good.\n", "not a readable workbook"),
    ],
    ids=["empty", "rows", "characters", "broken", "misnamed"],
)
def test_a_refusal_names_its_cause(name, content, message, send):
    answer = send(name, content)
    assert answer.status_code == 422 and message in answer.json()["detail"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the trial's memory")
def test_a_small_workbook_with_a_far_off_cell_does_not_take_the_server_down(send):
    answer = send("a.xlsx", workbook({"A1": "text", "A2": "It is good.", "CU1000000": "stray"}))
    assert "unpacks to more than the server can hold" in answer.json()["detail"]


def test_the_themes_follow_the_chosen_columns(send, subject_encoder):
    rows = (
        f'"{text}",{"AB"[row % 2]}rand,0{1 + row % 3}/04/2024\n'
        for row, text in enumerate(opinionated(240)[0])
    )
    ask = partial(send, "a.csv", "text,maker,day\n" + "".join(rows), "themes", by="maker", date="day")
    assert ask().json()["detail"].endswith("Say which with the box “Date order”.")
    report = b64decode(ask(date_order="mdy").json()["content"]).decode()
    assert "Arand" in report and "Mar" in report
