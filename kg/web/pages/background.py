"""Work that takes longer than a page should: it runs once, while the page asks again."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

from kg.web.limits import RefusalError
from kg.web.pages.messages import heard, hearing

T = TypeVar("T")

KEPT = 8
MOST_RUNNING = 3
PATIENCE = 1.0


class Background:
    def __init__(self) -> None:
        self._results: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def result(self, key: Hashable, build: Callable[[], T], notice: str) -> T:
        """What `build` gives, or `notice` with status 202. A failure is told once, then retried."""
        with self._lock:
            if (future := self._results.get(key)) is None:
                future = self._start(key, build)
            self._results.move_to_end(key)
        try:
            if future.exception(PATIENCE):
                with self._lock:
                    self._results.pop(key, None)
        except TimeoutError:
            raise RefusalError(202, notice) from None
        result, warnings = future.result()
        heard().extend(warnings)
        return result

    def _start(self, key: Hashable, build: Callable[[], T]) -> Future[tuple[T, list[str]]]:
        done = [old for old, future in self._results.items() if future.done()]
        if len(self._results) - len(done) >= MOST_RUNNING:
            raise RefusalError(503, "The server is busy with other reports. Try again shortly.")
        for old in done[: max(len(self._results) + 1 - KEPT, 0)]:
            del self._results[old]
        future = self._results[key] = Future()

        def run() -> None:
            try:
                with hearing() as warnings:
                    future.set_result((build(), warnings))
            except Exception as error:
                future.set_exception(error)

        # A daemon, so that stopping the server does not wait for a report that nobody will read.
        threading.Thread(target=run, daemon=True).start()
        return future
