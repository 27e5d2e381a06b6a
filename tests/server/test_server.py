import asyncio
import html
import json
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from types import SimpleNamespace

import httpx
import pytest

from antitone import InputError
from antitone.cli.terminal import json_line
from antitone.model.reading import WHY_UNREAD
from antitone.server.app import create_app
from antitone.server.batching import Batcher
from antitone.server.service import Limits, Service
from antitone.server.serving import bind, for_this_machine
from toy import reviews


def client_of(classifier, body=4_000_000, queue=256):
    app = for_this_machine(create_app(Service(classifier.model_, None, Limits(body, queue), print)))
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost:8000")


def test_each_route_gives_the_rows_of_its_command(any_model):
    texts, client = ["The meal is good.", "", "😡 awful <b>"], client_of(any_model)
    expected = {
        "predict": any_model.predictions(texts),
        "explain": any_model.explain(texts),
        "flip": any_model.flip(texts, infill=None),
    }
    for action, rows in expected.items():
        answer = asyncio.run(client.post(f"/{action}", json={"texts": texts}))
        assert answer.json() == {"results": json.loads(json_line(rows)), "unread": 1}
        nothing = asyncio.run(client.post(f"/{action}", json={"texts": []}))
        assert nothing.json() == {"results": [], "unread": 0}


def test_an_unread_text_gets_no_label_and_is_counted(plain):
    unread, client = {"empty": " ", "language": "这家餐厅的菜非常难吃"}, client_of(plain)
    for action in ("predict", "explain", "flip"):
        answer = asyncio.run(client.post(f"/{action}", json={"texts": [*unread.values(), "It is good."]}))
        rows = [(row["unread"], row["label"]) for row in answer.json()["results"]]
        assert rows == [("empty", None), ("language", None), (None, "positive")]
        assert answer.json()["unread"] == 2
    for reason, text in unread.items():
        shown = asyncio.run(client.post("/page/explain", json={"texts": [text]})).json()
        assert WHY_UNREAD[reason] in html.unescape(shown["html"]) and not shown["has_opposite"]
    schemas = asyncio.run(client.get("/openapi.json")).json()["components"]["schemas"]
    assert all("unread" in schemas[name]["properties"] for name in ("Flip", "Results_Flip_", "Prediction"))


def test_requests_share_batches_and_each_gets_its_own_answer(plain, monkeypatch):
    texts, sizes, predictions = reviews(200)[0], [], plain.model_.predictions
    monkeypatch.setattr(
        plain.model_, "predictions", lambda texts: sizes.append(len(texts)) or predictions(texts)
    )

    async def ask(client):
        asked = (client.post("/predict", json={"texts": texts[at : at + at % 3]}) for at in range(150))
        return [each.json()["results"] for each in await asyncio.gather(*asked)]

    for at, rows in enumerate(asyncio.run(ask(client_of(plain)))):
        assert [(row["text"], row["label"]) for row in rows] == [
            (each.text, each.label) for each in predictions(texts[at : at + at % 3])
        ]
    assert len(sizes) < 50


def test_a_full_queue_gets_503_and_then_recovers(plain, monkeypatch):
    gate, predictions = threading.Event(), plain.model_.predictions
    monkeypatch.setattr(plain.model_, "predictions", lambda texts: gate.wait(20) and predictions(texts))

    async def flood(client):
        asked = [asyncio.create_task(client.post("/predict", json={"texts": ["good"]})) for _ in range(20)]
        refused = await next(asyncio.as_completed(asked))
        others = [await client.get("/health"), await client.post("/explain", json={"texts": ["good"]})]
        gate.set()
        statuses = [each.status_code for each in await asyncio.gather(*asked)]
        return refused, statuses, [*others, await client.post("/predict", json={"texts": ["good"]})]

    refused, statuses, others = asyncio.run(flood(client_of(plain, queue=3)))
    assert refused.status_code == 503 and refused.headers["Retry-After"]
    assert set(statuses) == {200, 503} and 3 <= statuses.count(200) <= 6
    assert [each.status_code for each in others] == [200] * 3


def test_one_requests_fault_spares_its_batch_mates():
    async def ask(batcher):
        return await asyncio.gather(*(batcher.answer([text]) for text in "1x2"), return_exceptions=True)

    one, fault, two = asyncio.run(ask(Batcher(lambda texts, _: list(map(int, texts)), 9, 99)))
    assert (one, two) == ([1], [2]) and isinstance(fault, ValueError)


@pytest.mark.parametrize(
    ("path", "body", "status", "message"),
    [
        ("predict", b"{", 400, "not JSON"),
        ("predict", b"\xff\xfe\xfd", 400, "not JSON"),
        pytest.param("predict", b"[" * 100_000, 400, "not JSON", id="deep"),
        ("predict", b'["good"]', 422, "Not an object"),
        ("predict", b'{"text": "good"}', 422, "texts: Field required"),
        ("predict", b'{"texts": "good"}', 422, "valid list"),
        ("predict", b'{"texts": ["good", 4]}', 422, "texts.1"),
        ("predict", b'{"texts": ["half \\ud83d"]}', 200, "half \\ufffd"),
        ("flip", b'{"texts": ["good"], "n": 0}', 422, "from 1 to 50"),
        ("flip", b'{"texts": ["good"], "to": "purple"}', 422, "purple"),
        ("flip", b'{"texts": ["It is good"], "protect": ["good"]}', 200, '"text": "It is good"'),
        pytest.param("explain", json.dumps({"texts": ["a" * 100_001]}), 413, "100,000 characters", id="long"),
        pytest.param("predict", json.dumps({"texts": [""] * 10_001}), 413, "10,000 texts", id="many"),
        pytest.param("predict", b" " * 200_001, 413, "200,000 bytes", id="large"),
    ],
)
def test_a_bad_request_names_its_cause(path, body, status, message, plain):
    answer = asyncio.run(client_of(plain, body=200_000).post(f"/{path}", content=body))
    assert answer.status_code == status and message in answer.text


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(plain):
    async def endless():
        while True:
            yield b" " * 100

    assert asyncio.run(client_of(plain, body=1000).post("/predict", content=endless())).status_code == 413


def test_another_sites_page_is_refused_and_the_api_is_described(plain):
    client = client_of(plain)
    for headers in (
        {"Host": "elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
    ):
        assert asyncio.run(client.get("/health", headers=headers)).status_code == 403
    paths = asyncio.run(client.get("/openapi.json", headers={"Host": "[::1]:80"})).json()["paths"]
    assert paths.keys() == {"/predict", "/explain", "/flip", "/health"}
    assert "protect" in str(paths["/flip"]["post"]["requestBody"])


def test_every_field_of_the_api_is_described(plain):
    api = asyncio.run(client_of(plain).get("/openapi.json")).json()
    shapes = api["components"]["schemas"]
    shapes["body"] = api["paths"]["/flip"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    fields = {(name, key): field for name in shapes for key, field in shapes[name]["properties"].items()}
    assert not [key for key, field in fields.items() if not field.get("description")]


def test_the_model_for_other_languages_opens_once_and_holds_up_no_english_text(plain, wordwise):
    opening, opened, calls = threading.Event(), threading.Event(), []

    def other():
        calls.append(opening.set())
        assert opened.wait(20)
        return wordwise.model_

    async def ask(client):
        french = {"texts": ["Le repas était vraiment délicieux et les serveurs étaient très aimables."]}
        waiting = [
            asyncio.create_task(client.post(path, json=french)) for path in ("/predict", "/explain", "/flip")
        ]
        assert await asyncio.to_thread(opening.wait, 20)
        english = await asyncio.wait_for(client.post("/predict", json={"texts": ["It is good."]}), 10)
        assert english.json()["results"][0]["label"] == "positive" and not any(
            each.done() for each in waiting
        )
        opened.set()
        return [each.json()["results"][0] for each in await asyncio.gather(*waiting)]

    served = SimpleNamespace(model_=replace(plain.model_, other_languages=other))
    predicted, explained, _ = asyncio.run(ask(client_of(served)))
    assert predicted["probabilities"] == wordwise.predictions([predicted["text"]])[0].probabilities
    assert "forward" in explained["words"][0] and len(calls) == 1


def test_a_port_is_taken_while_its_server_still_loads():
    with bind("127.0.0.1", 0) as taken, pytest.raises(InputError, match="Choose another"):
        bind(*taken.getsockname())


@pytest.fixture(scope="module")
def exported(plain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "model"
    plain.export(folder)
    return folder


@contextmanager
def serving(folder, program=("-m", "antitone")):
    command = [sys.executable, *program, "serve", folder, "--port=0", "--infill=none"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stderr.readline().split()[2].rstrip(",")
        finally:
            process.kill()


def test_a_signal_lets_a_request_in_hand_finish(exported):
    with serving(exported) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        body = json.dumps({"texts": ["The meal is good."]}).encode()
        with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as connection:
            head = "POST /predict HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue"
            connection.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode())
            assert b"100 Continue" in connection.recv(1000)
            process.send_signal(signal.SIGTERM)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            connection.sendall(body)
            assert b'"label": "positive"' in connection.makefile("rb").read()
        assert process.wait(20) == 0 and not process.stderr.read()


NEVER_DONE = """
import sys, threading
from antitone.cli import main
from antitone.server import service, serving

def flip(*_):
    print("working", file=sys.stderr, flush=True)
    threading.Event().wait()

service.flip, serving._GRACE = flip, 0.1
main()
"""


def test_work_that_outlasts_the_grace_is_refused_and_the_server_exits_cleanly(exported):
    with serving(exported, ("-c", NEVER_DONE)) as (process, address):
        rewriting, uploading = (HTTPConnection(address.removeprefix("http://")) for _ in range(2))
        uploading.request("POST", "/predict", "{", {"Content-Length": "9"})
        rewriting.request("POST", "/flip", '{"texts": ["The meal is good."]}')
        assert process.stderr.readline() == "working\n"
        process.send_signal(signal.SIGTERM)
        assert [each.getresponse().status for each in (rewriting, uploading)] == [503, 503]
        assert process.wait(20) == 0 and "Traceback" not in process.stderr.read()
