import csv
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from click.testing import CliRunner
from distributed import Client, LocalCluster

from antitone import InputError, cluster
from antitone.cli import main
from antitone.training import distributed
from toy import reviews


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def parts(tmp_path):
    folder = tmp_path / "parts"
    (folder / "year=1").mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    (folder / "year=1" / "part.5b.csv").write_text("id,text\n")
    for part in range(12):
        with (folder / "year=1" / f"part.{part}.csv").open("w", newline="") as file:
            rows = [(f"{part:02}{row:03}", text) for row, text in enumerate(reviews(100, seed=part)[0])]
            csv.writer(file).writerows([("id", "text"), *rows])
    return folder


def test_partitions_go_to_one_table_in_order_or_to_a_folder(plain, parts, tmp_path):
    plain.save(model := tmp_path / "model")
    run("predict", model, parts, "-o", tmp_path / "all.csv")
    run("predict", model, parts, "-o", tmp_path / "out")
    rows = (tmp_path / "all.csv").read_text().splitlines()[1:]
    assert [row[:5] for row in rows] == [f"{part:02}{row:03}" for part in range(12) for row in range(100)]
    source = f",{(parts / 'year=1' / 'part.10.csv').as_posix()},"
    assert all(source in row for row in rows[1000:1100])
    own = (tmp_path / "out" / "year=1" / "part.10.csv").read_text().splitlines()[1:]
    assert own == [row.replace(source, ",") for row in rows[1000:1100]]
    (parts / "year=1" / "part.3.csv").unlink()
    for output, message in [
        (tmp_path / "out", "which this run would not write"),
        (parts, "overwrite the input"),
    ]:
        result = run("predict", model, parts, "-o", output)
        assert result.exit_code == 2 and message in result.stderr


def test_a_cluster_gives_each_row_once_though_a_worker_is_killed(dual, parts, tmp_path, monkeypatch):
    dual.export(model := tmp_path / "model")
    run("predict", model, parts, "-o", tmp_path / "local.csv")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options, local_directory=tmp_path / "dask") as local, Client(local) as client:
        submit, submitted, workers = Client.submit, [], client.run(os.getpid)

        def submit_and_kill(*arguments, **named):
            submitted.append(submit(*arguments, **named))
            if len(submitted) == 20:  # the worker that holds an answer that has not been fetched
                while not (holders := client.who_has(submitted[-1:]).get(submitted[-1].key)):
                    time.sleep(0.02)
                os.kill(workers[holders[0]], 9)
            return submitted[-1]

        monkeypatch.setattr(Client, "submit", submit_and_kill)
        monkeypatch.setattr(cluster, "_BATCH_CHARACTERS", 700)
        result = run(
            "predict", model, parts, "-o", tmp_path / "dask.csv", "--cluster", local.scheduler_address
        )
        assert "Wrote 1,200 rows" in result.stderr and len(submitted) > 40
        assert client.run(os.getpid) != workers and 1 <= len(client.get_events("antitone")) <= 3
        assert "antitone-" not in str(client.run(lambda dask_worker: list(dask_worker.plugins)))
    ours, theirs = (
        list(csv.reader((tmp_path / name).read_text().splitlines())) for name in ("dask.csv", "local.csv")
    )
    assert [row[:4] for row in ours] == [row[:4] for row in theirs]
    assert [float(row[4]) for row in ours[1:]] == pytest.approx(
        [float(row[4]) for row in theirs[1:]], abs=1e-5
    )


def test_a_bad_address_is_named(plain, tmp_path):
    plain.save(tmp_path / "model")
    result = run("predict", tmp_path / "model", "--text=good", "--cluster=nonsense://127.0.0.1:1")
    assert result.exit_code == 2 and "Cannot reach a Dask scheduler" in result.stderr


def test_a_workers_files_last_as_long_as_its_model(plain, tmp_path, monkeypatch):
    plain.save(tmp_path / "model")
    (scratch := tmp_path / "worker").mkdir()
    monkeypatch.setattr(cluster, "get_worker", lambda: Mock(local_directory=scratch))
    shipment = cluster._Shipment(None, tmp_path / "model", "cpu", "float32", None)
    assert shipment.opened() is shipment.opened()
    assert len(list(scratch.glob("*/weights.safetensors"))) == 1
    shipment.teardown(None)
    assert not list(scratch.iterdir())


def test_processes_that_mpirun_started_on_gpus_are_refused(monkeypatch):
    monkeypatch.setattr("accelerate.PartialState._shared_state", {})
    monkeypatch.setenv("OMPI_COMM_WORLD_SIZE", "2")
    with pytest.raises(InputError, match="each would train alone"):
        distributed.join(torch.device("cuda"), "job")
    for rank in (0, 1):
        monkeypatch.setenv("OMPI_COMM_WORLD_RANK", str(rank))
        assert distributed.is_first() == (rank == 0)


LAUNCHED = """
import json, sys, zlib
import torch
sys.path.insert(0, sys.argv[1])
import toy
from antitone.cli import main
from antitone.model.weights import stored_weights
from antitone.training import supervised
from antitone.training import distributed

toy.EMBEDDINGS.append(sys.argv[2])
found, learn = {"rows": []}, supervised.SupervisedStep.learn
def spy(self, rows, tokens):
    found["rows"].append(rows.tolist())
    return learn(self, rows, tokens)
supervised.SupervisedStep.learn = spy
for method in ("robust", "rcda", "selector-ppo", "word-sentiment", "lexical-at"):
    model = toy.small(method, epochs=2, batch_size=33, generator_batch_size=16, word_epochs=2)
    model.fit(*toy.reviews(201))
    weights = b"".join(each.numpy().tobytes() for each in stored_weights(model.model_.predictor).values())
    found[method] = [zlib.crc32(weights), model.score(*toy.reviews(100, seed=1))]
weight = torch.nn.ParameterList([torch.zeros(2), torch.zeros(1)])
(weight[0].sum() * (1 + 2 * distributed.rank()) + (weight[1].sum() if distributed.rank() else 0)).backward()
distributed.average_gradients(list(weight))
found["gradients"] = [each.grad.tolist() for each in weight]
open(f"{distributed.rank()}.json", "w").write(json.dumps(found))
main(["train", "data.tsv", "-o", "model", "--encoder=lstm", "--method=plain", "--epochs=1"])
"""


def test_two_launched_processes_share_each_batch_and_end_with_one_model(encoder_folders, tmp_path):
    (tmp_path / "script.py").write_text(LAUNCHED)
    (tmp_path / "data.tsv").write_text("".join(map("{}\t{}\n".format, *reviews(60))))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    command += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}", "script.py"]
    done = subprocess.run(
        [*command, Path(__file__).parent, encoder_folders["bert"]],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stdout.count("Saved model") == 1 and "on 2 processes" in done.stderr, done.stderr
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    one, other = first.pop("rows")[0], second.pop("rows")[0]
    assert len(one) == len(other) <= 17 and len(set(one) & set(other)) <= 1
    assert first == second and first.pop("gradients") == [[2, 2], [0.5]]
    assert all(accuracy > 0.9 for _, accuracy in first.values()), first
