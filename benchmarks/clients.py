"""Start a server, and ask it things with as little work as a client can do on the same cores."""

import asyncio
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from record import ANTITONE


@contextmanager
def serving(model: Path, *flags: str) -> Iterator[tuple[subprocess.Popen, int, float]]:
    """The process, its port, and the seconds until it listened."""
    started, command = time.perf_counter(), [*ANTITONE, "serve", str(model), "--port=0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stderr.readline().split()[2].rstrip(",").rpartition(":")[2])
            yield process, port, round(time.perf_counter() - started, 2)
        finally:
            process.terminate()


def ask(port: int, action: str, requests: list[list[str]], clients: int = 1) -> list[tuple[int, Any, float]]:
    """Each request's status, answer and seconds. A client waits for one before it sends the next."""
    answers, left = [None] * len(requests), iter(enumerate(requests))

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, texts in left:
            body, started = json.dumps({"texts": texts}).encode(), time.perf_counter()
            head = f"POST /{action} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
            writer.write(head.encode() + body)
            lines = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(lines.partition(b"content-length: ")[2].split()[0]))
            answers[number] = int(lines.split()[1]), json.loads(body), time.perf_counter() - started
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
    return answers
