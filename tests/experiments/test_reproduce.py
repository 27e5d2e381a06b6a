import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

from antitone.cli import main
from antitone.data.named import HUB
from antitone.experiments.page import page
from antitone.experiments.reproduction import read_results
from antitone.experiments.studies import STUDIES, distinct_2
from toy import EMBEDDINGS, SMALL, reviews

QUICK = ["--epochs=1", "--set=min_batches=8", *(f"--set={name}={value}" for name, value in SMALL.items())]


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def data_dir(tmp_path):
    (tmp_path / "sst2").mkdir()
    for seed, (part, count) in enumerate({"Train": 200, "dev": 40, "test": 50}.items()):
        lines = [f"{row % 2} {text}\n" for row, text in enumerate(reviews(count, seed=seed)[0])]
        (tmp_path / "sst2" / f"{part}.txt").write_text("".join(lines).replace("film", "movie"))
    return tmp_path


def test_one_command_fills_every_study_and_says_what_was_not_run(data_dir, tmp_path):
    flags = ["--datasets=sst2", "--methods=plain,rcda", "--seeds=1", f"--set=context_encoder={EMBEDDINGS[0]}"]
    result = run("reproduce", "all", "--data-dir", data_dir, "-o", tmp_path / "out", *flags, *QUICK)
    results, written = read_results(tmp_path / "out"), (tmp_path / "out" / "results.md").read_text("utf-8")
    assert results.keys() == STUDIES.keys() and result.stdout in written
    cells = {study: found["lstm"]["sst2"] for study, found in results.items()}
    assert cells["table4"]["RCDA"]["values"] == cells["table1"]["rcda (switch)"]["values"]
    assert cells["figure3"]["3"]["values"] == cells["table4"]["RCDA-ant"]["values"]
    assert f"| plain | {cells['table1']['plain']['values'][0]:.2f} (80.28) | not run (39.97) |" in written
    assert "epochs=1: sst2." in written and "bert-large-uncased: not run." in written
    assert "movie" in cells["table2"] and (tmp_path / "out" / "figure2.svg").exists()


def test_a_subset_has_its_own_column_and_keeps_a_small_test_set_whole(data_dir, tmp_path):
    lines = [f"{row % 2} {text}\n" for row, text in enumerate(reviews(150, seed=3)[0])]
    (data_dir / "sst2" / "test.txt").write_text("".join(lines))
    flags = ["--datasets=sst2", "--methods=plain", "--seeds=1", "--subset=100", *QUICK]
    result = run("reproduce", "table1", "--data-dir", data_dir, "-o", tmp_path / "out", *flags)
    assert "100 texts" in result.stderr and "25 for dev" in result.stderr
    assert list(read_results(tmp_path / "out")["table1"]["lstm"]) == ["sst2 (100 texts)"]
    assert [len(np.load(path)) for path in (tmp_path / "out" / "runs").glob("*.npy")] == [150]


def test_distinct_2_counts_pairs_of_words_once():
    assert distinct_2(["a b c", "a b"]) == 2 / 5


def test_the_docs_page_is_what_the_committed_results_give():
    folder = Path(__file__).parents[2] / "docs" / "reproduction"
    assert (folder / "results.md").read_text("utf-8") == page(read_results(folder))


def test_a_name_or_a_folder_gives_each_command_its_own_split(data_dir, tmp_path):
    flags = ["--encoder=lstm", "--method=plain", *QUICK]
    result = run("train", "SST2", "--data-dir", data_dir, "-o", tmp_path / "model", *flags)
    assert "200 texts" in result.stderr and "40 for dev" in result.stderr
    by_name = run("evaluate", tmp_path / "model", "sst2", "--json", env={"ANTITONE_DATA": str(data_dir)})
    assert json.loads(by_name.stdout)["n"] == 50
    assert run("evaluate", tmp_path / "model", data_dir / "sst2", "--json").stdout == by_name.stdout
    result = run("train", "rt", "--data-dir", data_dir, "-o", tmp_path / "model", *flags)
    assert result.exit_code == 2 and "has no train and test files" in result.stderr


def test_names_are_fetched_from_a_stand_in_for_the_hub(tmp_path):
    def served(path):
        count = 120_000 if "yelp" in path and "train" in path else 30
        rows = [{"text": f"{path}\\n{row}", "label": row % 5, "label_text": "x"} for row in range(count)]
        if path.endswith(".jsonl"):
            return "\n".join(map(json.dumps, rows)).encode()
        parquet.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream())
        return sink.getvalue().to_pybytes()

    paths = {
        f"/datasets/{repo}/resolve/main/{file}"
        for name in ("sst5", "yelp5")
        for repo, *files in [HUB[name]]
        for file in files
    }
    bodies = {path: served(path) for path in paths}

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path in bodies else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{abs(hash(self.path))}"')
            self.send_header("Content-Length", len(bodies.get(self.path, b"")))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(bodies.get(self.path, b""))

    script = """
from pathlib import Path
from antitone import InputError
from antitone.data.named import find_splits
from antitone.data.reading import read_examples
for name in ("sst5", "yelp5"):
    parts = [read_examples([path], note=len) for path in find_splits([Path(name)]).values()]
    print(*map(len, parts), len({text for part in parts for text in part.texts}), *parts[0].scale.names)
print(parts[0].texts[0].count(chr(10)))
try:
    find_splits([Path("rt")])
except InputError as error:
    print(error)
"""
    (old := tmp_path / ".cache/antitone/data/yelp5").mkdir(parents=True)
    (old / "train.parquet").write_text("a copy with escaped line breaks")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "HOME": str(tmp_path),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "PATH": os.defpath,
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        }
        done = subprocess.run(
            [sys.executable, "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True
        )
        server.shutdown()
    sst5, yelp5, line_breaks, refusal = done.stdout.splitlines()
    assert (sst5, yelp5) == ("30 30 30 90 0 1 2 3 4", "100000 10000 30 110030 1 2 3 4 5")
    assert line_breaks == "1"  # the Hub keeps them in Yelp as a backslash and n
    assert "Cannot fetch rt" in refusal and "--data-dir" in refusal
