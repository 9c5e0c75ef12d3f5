"""A worker's answer to one job."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from kg.web.endpoint import frames
from kg.web.limits import MEGABYTE, Limits, RefusalError

# A result is held back up to this size, so that most failures still get their own status.
PIECE = 1 << 18


class Reply:
    """A file to write the result to, which sends it on in frames."""

    def __init__(self, pipe: IO[bytes], limits: Limits) -> None:
        self._pipe, self.limits = pipe, limits
        self._start, self._held = b"", bytearray()
        self._room = float("inf")
        self.overflow: RefusalError | None = None

    def begin(self, status: int, headers: dict[str, str], *, limited: bool = True) -> None:
        self._start = frames.frame(frames.START, json.dumps([status, headers]).encode())
        self._room = self.limits.max_result * MEGABYTE if limited else float("inf")

    def write(self, data: bytes) -> int:
        self._room -= len(data)
        if self._room < 0:
            self.overflow = RefusalError(
                413,
                f"The result is larger than {self.limits.max_result:g} MB. Add a LIMIT, use "
                "`kg query`, or raise the limit with `kg serve --max-result`.",
            )
            raise self.overflow
        self._held += data
        if len(self._held) >= PIECE:
            self.send(frames.DATA)
        return len(data)

    @property
    def unsent(self) -> bytes | None:
        """All that was written, if none of it has left yet."""
        return bytes(self._held) if self._start else None

    def flush(self) -> None:
        """Oxigraph calls this at the end, but only `send` may say that the answer is whole."""

    def send(self, kind: bytes) -> None:
        self._put(self._start + frames.frame(kind, self._held))
        self._start, self._held = b"", bytearray()

    def fail(self, status: int, message: str) -> None:
        self._put(frames.frame(frames.ERROR, json.dumps([status, message]).encode()))

    @contextmanager
    def as_a_query(self) -> Iterator[None]:
        """A step of a write that has only a query's time."""
        self._put(frames.frame(frames.CLOCK, json.dumps(self.limits.timeout).encode()))
        yield
        self._put(frames.frame(frames.CLOCK, b"null"))

    def _put(self, data: bytes) -> None:
        self._pipe.write(data)
        self._pipe.flush()
