"""The servers of the cases, all on loopback: `kg serve`, a download site and a registry."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import httpx
import psutil

from benchmarks.web_clients import server
from tests.release.portals import KEY, BioPortal, furnish

ENVIRONMENT = {"ONTOPORTAL_API_KEY": KEY, "no_proxy": "127.0.0.1"}


@contextmanager
def stand_ins(folder: Path) -> Iterator[dict[str, str]]:
    """The addresses of a mirror that has this folder's files, and of an empty registry."""

    class Mirror(SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            return str(folder / Path(path).name)

        def log_message(self, *arguments: object) -> None:
            pass

    with _listening(Mirror) as mirror, _listening(BioPortal) as portal:
        furnish(portal)
        yield {"mirror": mirror.address, "registry": portal.address}


@contextmanager
def _listening(handler: type) -> Iterator[HTTPServer]:
    with HTTPServer(("127.0.0.1", 0), handler) as site:
        site.address = f"http://127.0.0.1:{site.server_port}"
        threading.Thread(target=site.serve_forever, args=(0.05,)).start()
        try:
            yield site
        finally:
            site.shutdown()


class Served:
    """A running `kg serve`, and what it and its workers have used."""

    def __init__(self, port: int, process: psutil.Process) -> None:
        self.address, self._process = f"http://127.0.0.1:{port}", process

    def get(self, path: str, seconds: float) -> None:
        """Asks again for as long as the page says that it is being prepared."""
        deadline = time.monotonic() + seconds
        while True:
            status = httpx.get(self.address + path, timeout=seconds, trust_env=False).status_code
            if status == httpx.codes.OK:
                return
            if status != httpx.codes.ACCEPTED:
                raise RuntimeError(f"HTTP {status}")
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.5)

    def used(self) -> tuple[float, float]:
        """CPU seconds so far, and megabytes now, once any work in the background has ended."""
        earlier = -1.0
        while (now := self._used())[0] - earlier > 0.015:
            earlier = now[0]
            time.sleep(0.4)
        return now

    def _used(self) -> tuple[float, float]:
        seconds = size = 0.0
        for process in [self._process, *self._process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
                size += process.memory_full_info().pss
        return seconds, size / 2**20


@contextmanager
def served(python: str, store: Path) -> Iterator[Served]:
    with server(python, "-Im", "kg", "--store", store, "serve", "--port", "PORT") as port:
        [process] = [child for child in psutil.Process().children() if "serve" in child.cmdline()]
        yield Served(port, process)
