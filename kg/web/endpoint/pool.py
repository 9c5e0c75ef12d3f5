"""Worker processes for strangers' SPARQL, because Oxigraph can neither be stopped nor kept from
crashing. A worker that runs late, dies or loses its client is killed, and the next job starts
another."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from kg.web.endpoint import frames
from kg.web.limits import MEGABYTE, SLOW_AFTER, Limits, RefusalError

WARM_WORKERS = 3
SLOW_PER_WORKER = 4

_WRITE_ADVICE = "Raise the limit with `kg serve --write-timeout`."
_QUERY_ADVICE = "Add a LIMIT, or raise the limit with `kg serve --timeout`."


def _kill(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()


class Answer:
    """The frames of one job, as they arrive."""

    def __init__(self, worker: Process, clock: asyncio.Timeout, limit: float):
        assert worker.stdout
        self._worker, self._stream, self._clock = worker, worker.stdout, clock
        self._deadline, self._own_limit = clock.when(), limit
        self.limit, self.finished = limit, False
        self.status, self.headers = 0, dict[str, str]()

    async def read(self) -> bytes:
        """The next piece. `status` and `headers` are set with the first."""
        while True:
            kind, length = frames.HEAD.unpack(await self._stream.readexactly(frames.HEAD.size))
            payload = await self._stream.readexactly(length)
            self.finished = kind in (frames.LAST, frames.ERROR)
            if kind == frames.START:
                self.status, self.headers = json.loads(payload)
            elif kind == frames.ERROR:
                raise RefusalError(*json.loads(payload))
            elif kind == frames.CLOCK:
                seconds = json.loads(payload)
                now = asyncio.get_running_loop().time()
                self._clock.reschedule(now + seconds if seconds else self._deadline)
                self.limit = seconds or self._own_limit
            else:
                return payload

    def abandon(self) -> None:
        _kill(self._worker)


class Pool:
    """`store` is what a worker gives to `KnowledgeGraph`."""

    def __init__(self, store: dict[str, Any], limits: Limits) -> None:
        self._setup = json.dumps({"store": store, "limits": vars(limits)}).encode()
        self._limits = limits
        self._idle: list[Process] = []
        self._all: list[Process] = []  # The oldest, and so the warmest, first.
        self._loop: asyncio.AbstractEventLoop | None = None

    def _join_loop(self) -> None:
        """Pipes belong to one event loop, and the application may outlive it, as in a test."""
        if self._loop is not (loop := asyncio.get_running_loop()):
            self._kill_all()
            self._loop, self._idle, self._all, self._slow = loop, [], [], 0
            self._free = asyncio.Semaphore(self._limits.workers)
            # Writers take turns anyway, and must not fill the pool while they wait.
            self._writer = asyncio.Semaphore(1)

    def _kill_all(self) -> None:
        for worker in self._all:
            _kill(worker)

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        slow = False

        def step_aside() -> None:
            nonlocal slow
            if slow := self._slow < SLOW_PER_WORKER * self._limits.workers:
                self._slow += 1
                self._free.release()

        await self._free.acquire()
        timer = asyncio.get_running_loop().call_later(SLOW_AFTER, step_aside)
        try:
            yield
        finally:
            timer.cancel()
            if slow:
                self._slow -= 1
            else:
                self._free.release()

    async def warm(self) -> None:
        self._join_loop()
        self._idle += [await self._start() for _ in range(min(WARM_WORKERS, self._limits.workers))]

    async def close(self) -> None:
        self._kill_all()
        await asyncio.gather(*(worker.wait() for worker in self._all))
        self._idle, self._all = [], []

    async def _start(self) -> Process:
        # -P: a file in the current folder must not stand in for a module.
        worker = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "kg.web.endpoint.worker",
            stdin=PIPE,
            stdout=PIPE,
            limit=MEGABYTE,
        )
        assert worker.stdin
        worker.stdin.write(frames.frame(frames.JOB, self._setup))
        self._all = [*(other for other in self._all if other.returncode is None), worker]
        return worker

    async def _take(self) -> Process:
        while self._idle:
            if (worker := self._idle.pop(0)).returncode is None:
                return worker
        return await self._start()

    def _give_back(self, worker: Process) -> None:
        self._idle = [other for other in self._all if other is worker or other in self._idle]
        if len(self._idle) > self._limits.workers + 1:
            _kill(self._idle.pop())

    @asynccontextmanager
    async def run(
        self, job: dict[str, Any], body: bytes = b"", *, writes: bool = False, long: bool = False
    ) -> AsyncIterator[Answer]:
        """The block, sending included, has the time of a query, or of a write if it is `long`."""
        limit = self._limits.write_timeout if writes or long else self._limits.timeout
        answer = None
        self._join_loop()
        try:
            async with asyncio.timeout(limit) as clock, self._writer if writes else self._turn():
                worker = await self._take()
                clock.reschedule(asyncio.get_running_loop().time() + limit)
                answer = Answer(worker, clock, limit)
                try:
                    assert worker.stdin
                    described = frames.frame(frames.JOB, json.dumps(job).encode())
                    worker.stdin.write(described + frames.frame(frames.BODY, body))
                    yield answer
                finally:
                    # A large upload leaves its worker large.
                    if answer.finished and len(body) < MEGABYTE:
                        self._give_back(worker)
                    else:
                        answer.abandon()
        except TimeoutError as error:
            if answer is None:
                message = f"No worker came free in {limit:g} s. Try again later."
                raise RefusalError(503, message, retry_after="10") from error
            raise RefusalError(
                503,
                f"The request was stopped at the time limit of {answer.limit:g} s. "
                + (_QUERY_ADVICE if answer.limit == self._limits.timeout else _WRITE_ADVICE),
            ) from error
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            raise RefusalError(
                500,
                "The request ended its worker: it is too deeply nested, or needs more than "
                f"{self._limits.memory:g} MB of memory (`kg serve --memory`). Simplify it.",
            ) from error
