"""Many HTTP clients that cost almost nothing themselves, and servers to point them at."""

import asyncio
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, cycle
from urllib.parse import quote

import httptools

CLIENTS = 16
PATIENCE = 600
_NUMBERS = count()
# The process behind each port that `server` has given out.
PIDS: dict[int, int] = {}


@dataclass
class Tally:
    answered: int = 0
    errors: int = 0
    seconds: float = 0

    @property
    def rate(self) -> float:
        return self.answered / self.seconds


@contextmanager
def server(*command: object) -> Iterator[int]:
    """Run a command with PORT replaced by a free port of loopback, once it listens there."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [str(word).replace("PORT", str(port)) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{words[0]} did not start.")
                time.sleep(0.1)
            PIDS[port] = process.pid
            yield port
        finally:
            process.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def hammer(
    port: int,
    queries: Sequence[str],
    seconds: float,
    tally: Tally | None = None,
    *,
    repeats: bool = False,
) -> Tally:
    """Each client keeps its connection, and asks again as soon as it has a whole answer."""
    tally = tally or Tally()
    types = "application/sparql-results+json", "text/turtle"
    prepared = [(quote(query), types["CONSTRUCT" in query]) for query in queries]
    # A numbered comment keeps every server from answering out of a cache.
    requests = (
        f"GET /sparql?query={query}%23{0 if repeats else next(_NUMBERS)} HTTP/1.1\r\n"
        f"Host: 127.0.0.1:{port}\r\nAccept: {accept}\r\n\r\n".encode()
        for query, accept in cycle(prepared)
    )

    async def clients() -> None:
        end = time.perf_counter() + seconds
        await asyncio.gather(*(_client(port, requests, end, tally) for _ in range(CLIENTS)))

    start = time.perf_counter()
    asyncio.run(clients())
    tally.seconds += time.perf_counter() - start
    return tally


class _Response:
    whole = False

    def on_message_complete(self) -> None:
        self.whole = True


async def _client(port: int, requests: Iterator[bytes], end: float, tally: Tally) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    while time.perf_counter() < end:
        writer.write(next(requests))
        parser = httptools.HttpResponseParser(response := _Response())
        while not response.whole and (data := await reader.read(1 << 18)):
            parser.feed_data(data)
        good = response.whole and parser.get_status_code() == 200
        tally.answered += good
        tally.errors += not good
        if not response.whole:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.close()
