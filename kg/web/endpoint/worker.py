"""A worker process: takes jobs on standard input, and answers on standard output."""

import json
import os
import resource
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import IO

from kg.errors import KgError
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.web.endpoint import frames
from kg.web.endpoint.jobs import JOBS, QUERIES
from kg.web.endpoint.reply import Reply
from kg.web.limits import MEGABYTE, SLOW_AFTER, Limits, status_of

SLOW_NICENESS = 5


class JobThread(threading.Thread):
    """Does jobs until one is slow. A thread's priority, once lowered, cannot be raised again."""

    def __init__(self, graph: KnowledgeGraph, limits: Limits, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._graph, self._limits, self._pipe = graph, limits, pipe
        self._query_since: float | None = None
        self._demoted = False

    def run(self) -> None:
        try:
            while not self._demoted:
                self._do(json.loads(_next()), _next())
        except BaseException:  # Without memory or a pipe, or after a panic in Oxigraph.
            os._exit(1)

    def _do(self, job: dict, body: bytes) -> None:
        work, reply = JOBS[job.pop("do")], Reply(self._pipe, self._limits)
        self._query_since = time.monotonic() if work in QUERIES else None
        try:
            work(self._graph, reply, body, **job)
            reply.send(frames.LAST)
        except (BrokenPipeError, MemoryError):
            raise
        except Exception as error:
            if isinstance(cause := reply.overflow or error, KgError):
                reply.fail(status_of(cause), str(cause))
            else:
                traceback.print_exc()
                reply.fail(500, "The request failed. The server's log says why.")
        self._query_since = None

    def demote_if_slow(self) -> None:
        if (since := self._query_since) and time.monotonic() - since > SLOW_AFTER:
            self._demoted = True
            with suppress(OSError):  # It has just ended, or the server itself is nicer.
                os.setpriority(os.PRIO_PROCESS, self.native_id or 0, SLOW_NICENESS)


def _next() -> bytes:
    if not (head := sys.stdin.buffer.read(frames.HEAD.size)):
        os._exit(0)
    return sys.stdin.buffer.read(frames.HEAD.unpack(head)[1])


def _limit_memory(megabytes: float) -> None:
    size, (_, most) = int(megabytes * MEGABYTE), resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (size if most < 0 else min(size, most), most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main() -> None:
    parent, is_linux = os.getppid(), sys.platform == "linux"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends us.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a frame.
    setup = json.loads(_next())
    graph, limits = KnowledgeGraph(**setup["store"]), Limits(**setup["limits"])
    if is_linux:
        _limit_memory(limits.memory)
    while True:
        (thread := JobThread(graph, limits, pipe)).start()
        while thread.is_alive():
            thread.join(SLOW_AFTER / 4)
            if os.getppid() != parent:  # A runaway query must not outlive a server that was killed.
                os._exit(1)
            if is_linux:  # Elsewhere only whole processes have a priority.
                thread.demote_if_slow()


if __name__ == "__main__":
    main()
