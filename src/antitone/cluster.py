"""Apply a model to texts on a Dask cluster, whose workers need share no disk with the user.

The model goes to each worker once. The texts go out in batches, and the answers come back in order, so a
batch that a lost worker held is computed again and still written once.
"""

import gc
import json
import shutil
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from antitone.errors import InputError, needing
from antitone.model.destination import is_model_folder
from antitone.model.model import Model, chunks
from antitone.model.opening import open_model

with needing("cluster"):
    from distributed import Client, Future, KilledWorker, WorkerPlugin, get_worker

Tag = TypeVar("Tag")
Answer = TypeVar("Answer")
Work = Callable[[Model, Sequence[str]], list[Answer]]
_BATCH_CHARACTERS = 60_000
_AHEAD = 4  # batches for each thread of the cluster
_LOADING = threading.Lock()


class _Shipment(WorkerPlugin):
    """The scheduler gives it to every worker, a late or restarted one too."""

    def __init__(self, work: Work[Any], path: Path | None, *options: Any) -> None:
        self.work, self.path, self.options = work, path, options
        own = path.iterdir() if path and is_model_folder(path) else ()  # a worker fetches a model by its name
        self.files = {file.name: file.read_bytes() for file in own if file.is_file()}
        self.model: Model | None = None
        self.folder: Path | None = None  # lasts as long as the model, whose weights may be mapped from it

    def opened(self) -> Model:
        with _LOADING:
            if self.model is None:
                self.folder = self.folder or Path(tempfile.mkdtemp(dir=get_worker().local_directory))
                for name, content in self.files.items():
                    (self.folder / name).write_bytes(content)
                self.model = open_model(self.folder if self.files else self.path, *self.options)
                self.files = {}
                get_worker().log_event("antitone", "loaded")
            return self.model

    def teardown(self, worker: object) -> None:
        self.model = None
        if self.folder:
            gc.collect()  # Windows cannot delete a file that is still mapped
            shutil.rmtree(self.folder, ignore_errors=True)


def _work(texts: bytes, shipment: str) -> list[Any]:
    plugin = get_worker().plugins[shipment]
    assert isinstance(plugin, _Shipment)
    return plugin.work(plugin.opened(), json.loads(texts))


def share_out(
    address: str,
    model: tuple[Path | None, str, str, Sequence[str] | None, int | None],
    work: Work[Answer],
    jobs: Iterable[tuple[Tag, Sequence[str]]],
    note: Callable[[str], None],
) -> Iterator[tuple[Tag, list[Answer]]]:
    """`model` is what `open_model` takes. Each job's tag comes back with what `work` made of its texts."""
    open_model(model[0], "cpu", *model[2:])  # a fault in it is named here, by its own path
    name = f"antitone-{uuid.uuid4().hex}"
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. Give an address such as tcp://HOST:8786."
        ) from error
    waiting: deque[tuple[Tag, list[Future[Any]]]] = deque()

    def finished() -> tuple[Tag, list[Answer]]:
        tag, futures = waiting.popleft()
        return tag, [each for future in futures for each in future.result()]

    with client:
        try:
            client.register_plugin(_Shipment(work, *model), name)
            if not client.nthreads():
                note(f"The cluster at {address} has no workers yet. Waiting for one.")
            for tag, texts in jobs:
                # As bytes, since Dask takes a string among a task's arguments for the name of another task.
                batches = (json.dumps(each).encode() for each in chunks(texts, _BATCH_CHARACTERS))
                waiting.append((tag, [client.submit(_work, each, name, pure=False) for each in batches]))
                room = _AHEAD * max(2, sum(client.nthreads().values()))
                while len(waiting) > 1 and sum(len(futures) for _, futures in waiting) > room:
                    yield finished()
            while waiting:
                yield finished()
        except ModuleNotFoundError as error:
            raise InputError(
                f"The cluster lacks {error.name}. Install this antitone on all of it."
            ) from error
        except (KilledWorker, CancelledError, OSError) as error:
            raise InputError(f"The cluster at {address} failed: {error}. Check its workers' logs.") from error
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(name)
