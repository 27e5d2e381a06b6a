"""Damage a valid file for each parser, and expect a result or a message. FUZZ_CASES sets how many times."""

import gzip
import io
import json
import os
import random

import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

from antitone import InputError, load
from antitone.cli.settings import _read_settings, assignment
from antitone.config import Config
from antitone.data.labels import LabelScale
from antitone.data.reading import read_examples, read_rows
from antitone.data.writing import table_writer
from antitone.text.candidates import Candidates
from antitone.text.lexicon import Lexicon

CASES = int(os.environ.get("FUZZ_CASES", 40))
ROWS = [
    ("text", "label"),
    ('A "fine", cheap café', "4"),
    ("Awful\nservice", "1"),
    ("=1+1 😡", "1"),
    ("Good", "4"),
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
CSV = b"".join(b'"%s",%s\n' % (text.replace('"', '""').encode(), label.encode()) for text, label in ROWS)
SPLICES = [
    *b'"| |\t|\n|\r|,|;|=|\0|\xff|\xef\xbb\xbf|\xff\xfe|[|]|{|}'.split(b"|"),
    *b"null true -1 1e999 NaN \\ud800 __label__ 4,0".split(),
    b"9" * 5000,
    "²★½".encode(),
]


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), content)
    return content.getvalue()


SAMPLES = {
    "a.csv": CSV,
    "b.csv": CSV.decode().encode("utf-16"),
    "a.csv.gz": gzip.compress(CSV, mtime=0),
    "a.tsv": b'id\ttext\tstars\n1\t"Open\t5\n2\tshut"\t1\n3\tGood one\t5\n',
    "a.txt": b"1 Good one\n0 Awful one\n1 Fine\n0 Poor\n",
    "b.txt": b"__label__pos Good one\n__label__neg Awful one\n",
    "a.json": json.dumps({"reviews": RECORDS}).encode(),
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)).encode(),
    "a.xlsx": workbook(),
    "a.parquet": parquet(),
}


def damaged(content):
    draw = random.Random(0)
    for _ in range(CASES):
        changed = content
        for _ in range(draw.choice([1, 1, 2, 5])):
            at = draw.randrange(len(changed) + 1)
            new = draw.choice([b"", draw.randbytes(1), draw.choice(SPLICES), changed[at // 2 : at][:20]])
            changed = changed[:at] + new + changed[at + draw.choice([0, 1, len(new), 8]) :]
        yield changed


def survives(content, use):
    """The sample must be accepted, and some of its damaged copies refused."""
    use(content)
    refusals = 0
    for changed in damaged(content):
        try:
            use(changed)
        except InputError:
            refusals += 1
        except BaseException as error:
            error.add_note(f"The input was {changed!r:.2000}")
            raise
    assert refusals


@pytest.mark.parametrize("name", SAMPLES)
def test_data_files(name, tmp_path):
    path, outputs = tmp_path / name, random.Random(0)

    def use(content):
        path.write_bytes(content)
        output = tmp_path / f"out.{outputs.choice(['csv', 'jsonl', 'xlsx', 'parquet'])}"
        with table_writer(output, inputs=[path]) as write:
            for rows in read_rows(path, note=len):
                write(rows, {"length": list(map(len, rows.texts))})
        read_examples([path], note=len)

    survives(SAMPLES[name], use)


def test_labels():
    def use(content):
        names = content.decode(errors="replace").split("|")
        assert LabelScale.infer(names).encode(names).min() == 0

    survives("4,0|4 stars|1/5|★★★☆☆|-2".encode(), use)


def test_a_lexicon(tmp_path):
    def use(content):
        (tmp_path / "a.tsv").write_bytes(content)
        Candidates(Lexicon.open(str(tmp_path / "a.tsv")), {}).replacements("lit", 3)

    survives(b"word\tpos\tcount\tantonyms\tsynonyms\nlit\tADJ\t3\tmid\tfire\nmid\tADJ\t\tlit\t\n", use)


def test_settings(tmp_path):
    def from_file(content):
        (tmp_path / "a.toml").write_bytes(content)
        Config.resolve(_read_settings(tmp_path / "a.toml"))

    def from_flags(content):
        Config.resolve(dict(map(assignment, content.decode(errors="surrogateescape").split("\n"))))

    for use in (from_file, from_flags):
        survives(b'epochs = 3\nencoder = "lstm"\nkeep_share = 0.3\npolicy_gist = true\npreset = "paper"', use)


def test_a_models_manifest(plain, tmp_path):
    plain.save(tmp_path / "model")
    manifest = tmp_path / "model" / "antitone.json"

    def use(content):
        manifest.write_bytes(content)
        assert load(tmp_path / "model").predict(["good"]).shape == (1,)

    survives(json.dumps(json.loads(manifest.read_bytes()) | {"dev_scores": {}}).encode(), use)
