"""Large requests give way to small ones, and stop when their clients go."""

import asyncio
import json
import threading

import pytest

from antitone.networks.modules.classifier import ClassifierModule
from antitone.rewriting import reversal
from antitone.rewriting.fills import Filler, by_rule
from antitone.rewriting.flipping import flip
from antitone.server.app import create_app
from antitone.server.batching import Batcher, pause
from antitone.server.service import Limits, Service
from toy import reviews, small

SHORT = "The meal is good."
SENTENCES = [f"The meal {number} is good." for number in range(200)]
LONG = " ".join(SENTENCES)
LARGE = [
    pytest.param("/predict", {"texts": [LONG]}, id="predict one"),
    pytest.param("/predict", {"texts": SENTENCES}, id="predict many"),
    pytest.param("/explain", {"texts": [LONG]}, id="explain"),
    pytest.param("/flip", {"texts": [LONG], "n": 50}, id="flip"),
]


@pytest.fixture(scope="module")
def windowed(encoder_folders):
    """It reads a long text in several batches."""
    return small(encoder=encoder_folders["bert"], epochs=1).fit(*reviews(40)).model_


class Gate:
    """Counts the model's batches, and holds the first until it is opened."""

    def __init__(self, monkeypatch):
        self.batches, self.reached, self.open = 0, threading.Event(), threading.Event()
        run = ClassifierModule.run

        def held(*arguments):
            self.batches += 1
            self.reached.set()
            assert self.open.wait(20)
            return run(*arguments)

        monkeypatch.setattr(ClassifierModule, "run", held)


class Client:
    """One request, straight to the app."""

    def __init__(self, app, path, body):
        self.messages, self.received = asyncio.Queue(), b""
        self.messages.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
        scope = {"type": "http", "method": "POST", "path": path, "headers": [], "query_string": b""}
        self.task = asyncio.create_task(app(scope, self.messages.get, self._receive))

    async def _receive(self, message):
        self.received += message.get("body", b"")

    async def results(self):
        await asyncio.wait_for(self.task, 60)
        return json.loads(self.received)["results"]

    async def leave(self):
        self.messages.put_nowait({"type": "http.disconnect"})
        await settled()


async def settled():
    """Until the event loop has done all that needs no other thread."""
    for _ in range(50):
        await asyncio.sleep(0)


def app_of(model, queue=256):
    return create_app(Service(model, None, Limits(4_000_000, queue), print))


@pytest.mark.parametrize(("path", "body"), LARGE)
def test_a_small_request_passes_a_large_one_and_changes_no_answer(path, body, windowed, monkeypatch):
    async def ask(app):
        alone = [await Client(app, path, each).results() for each in ({"texts": [SHORT]}, body)]
        gate, order = Gate(monkeypatch), []
        large = Client(app, path, body)
        await asyncio.to_thread(gate.reached.wait, 20)
        little = Client(app, path, {"texts": [SHORT]})
        for client in (large, little):
            client.task.add_done_callback(order.append)
        await settled()
        gate.open.set()
        assert [await little.results(), await large.results()] == alone
        assert order == [little.task, large.task]

    asyncio.run(ask(app_of(windowed)))


@pytest.mark.parametrize(("path", "body"), LARGE)
def test_a_request_whose_client_has_gone_is_dropped_at_the_next_step(path, body, windowed, monkeypatch):
    async def ask(app):
        gate = Gate(monkeypatch)
        running = Client(app, path, body)
        await asyncio.to_thread(gate.reached.wait, 20)
        waiting = Client(app, path, body)
        await settled()
        await waiting.leave()
        await running.leave()
        last = Client(app, path, {"texts": []})  # it needs the queue's one place
        await settled()
        gate.open.set()
        assert await last.results() == []
        await Client(app, path, {"texts": []}).results()
        assert gate.batches == 1

    asyncio.run(ask(app_of(windowed, queue=1)))


def test_a_large_request_takes_a_step_after_each_batch_that_passes_it():
    done = []

    def work(texts, options):
        for _ in range(3 if options == "large" else 1):
            done.append(options)
            pause()
        return texts

    async def ask(batcher):
        await asyncio.gather(batcher.answer([LONG], "large"), *(batcher.answer(["a"], n) for n in range(3)))

    asyncio.run(ask(Batcher(work, 9, 10_000)))
    assert done == [0, "large", 1, "large", 2, "large"]


def test_the_search_of_one_long_text_pauses_between_bounded_steps(plain, monkeypatch):
    steps, model = [], plain.model_
    log_probs, find_sites = model.log_probs, reversal.find_sites

    class Counting(Filler):
        def __init__(self):
            pass  # it needs no language model

        def rank(self, questions):
            steps[-1]["questions"] += len(questions)
            return [by_rule(each.site) for each in questions]

    def read(texts):
        steps[-1]["drafts"] += sum(len(text) > len(LONG) / 2 for text in texts)
        return log_probs(texts)

    def parse(*arguments):
        steps[-1]["sentences"] += 1
        return find_sites(*arguments)

    def begin_step():
        steps.append({"questions": 0, "drafts": 0, "sentences": 0})

    expected = list(flip(model, [LONG], 50, filler=None))
    monkeypatch.setattr(reversal, "_STEP", 20)
    monkeypatch.setattr(reversal, "find_sites", parse)
    monkeypatch.setattr(model, "log_probs", read)
    begin_step()
    assert list(flip(model, [LONG], 50, filler=Counting(), pause=begin_step)) == expected
    most = {key: max(step[key] for step in steps) for key in steps[0]}
    assert most == {"questions": 20, "drafts": 1, "sentences": 20}
