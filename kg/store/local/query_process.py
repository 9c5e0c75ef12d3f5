"""Queries that Ctrl-C can stop.

Nothing interrupts Oxigraph inside a process. So a snapshot's queries go to a fork of this one,
which is kept for the next query and killed by an interrupt.
"""

import gc
import os
import pickle
import select
import signal
import threading
import time
import warnings
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, NoReturn

import pyoxigraph as ox

from kg.errors import StoreError
from kg.store.backend import Queryable
from kg.store.local.generation import Generation
from kg.store.local.memory import Reader
from kg.store.local.oxigraph import Answer, Database
from kg.store.sparql.parser import parse

# A fork holds on to the memory that its parent had, so one that is not used leaves.
IDLE_SECONDS = 300

_processes = weakref.WeakKeyDictionary[Database, "_Process"]()
os.register_at_fork(after_in_child=_processes.clear)


def stoppable(snapshot: Queryable) -> Queryable:
    """The snapshot itself where no KeyboardInterrupt can arrive, or where a server answers."""
    is_heard = threading.current_thread() is threading.main_thread()
    if is_heard and callable(signal.getsignal(signal.SIGINT)):
        return _Stoppable(snapshot) if isinstance(snapshot, Generation | Reader) else snapshot
    return snapshot


def _is_lookup(text: str) -> bool:
    """A few patterns about given subjects, or one about a given object, are not worth a fork."""
    root = parse(text).root
    patterns = list(root.patterns())
    if any(root.walk("values", "service", "describe", "collection")) or len(patterns) > 3:
        return False
    return all(
        verb.kind in ("iri", "variable")
        and (subject.kind == "iri" or (len(patterns) == 1 and value.kind in ("iri", "literal")))
        for subject, verb, value in patterns
    )


class _Stoppable(Database):
    def __init__(self, snapshot: Generation | Reader) -> None:
        super().__init__(snapshot.oxigraph)
        self._snapshot = snapshot

    def answer(self, text: str, default: Sequence[str], named: Sequence[str]) -> Answer:
        if self._snapshot not in _processes and _is_lookup(text):
            return self._snapshot.answer(text, default, named)
        # Out of the table while it works, so that an interrupted one is never asked again.
        process = _processes.pop(self._snapshot, None)
        if process is None or time.monotonic() - process.last_used > IDLE_SECONDS - 5:
            try:
                process = _Process(self._snapshot)
            except OSError:  # The system allows no more processes.
                return self._snapshot.answer(text, default, named)
        outcome = process.ask((text, [*default], [*named]))
        _processes[self._snapshot] = process
        if isinstance(outcome, tuple) and isinstance(error := outcome[0], Exception):
            raise error from outcome[1]
        return outcome


class _Process:
    def __init__(self, snapshot: Generation | Reader) -> None:
        (listen, ask), (hear, reply), parent = os.pipe(), os.pipe(), os.getpid()
        self._requests, self._replies = os.fdopen(ask, "wb"), os.fdopen(hear, "rb")
        try:
            with warnings.catch_warnings(action="ignore"):  # The fork needs no other thread's lock.
                if isinstance(snapshot, Reader):
                    with snapshot.lock:
                        pid = os.fork()
                else:
                    pid = os.fork()
            if not pid:
                _serve(snapshot, listen, reply, parent)
        finally:
            os.close(listen)
            os.close(reply)
        self._end = weakref.finalize(self, _kill, pid, parent, self._requests, self._replies)
        self.last_used = time.monotonic()

    def ask(self, question: object) -> Any:
        try:
            pickle.dump(question, self._requests)
            self._requests.flush()
            outcome = pickle.load(self._replies)
        except BaseException as error:
            self._end()
            if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
                raise StoreError(
                    "The query ended its process, perhaps for lack of memory."
                ) from None
            raise
        self.last_used = time.monotonic()
        return outcome


def _kill(pid: int, parent: int, *pipes: IO[bytes]) -> None:
    if os.getpid() == parent:
        # Until it has been waited for, the number cannot belong to another process.
        with suppress(ChildProcessError):
            if not os.waitpid(pid, os.WNOHANG)[0]:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
    for pipe in pipes:
        with suppress(BrokenPipeError):
            pipe.close()


def _serve(snapshot: Generation | Reader, listen: int, reply: int, parent: int) -> NoReturn:
    try:
        gc.freeze()
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # The parent's locks, pipes and sockets must close when the parent closes them.
        for descriptor in {*map(int, os.listdir("/dev/fd"))} - {listen, reply}:  # noqa: PTH208
            with suppress(OSError):
                os.close(descriptor)
        threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
        oxigraph = snapshot.oxigraph
        if isinstance(snapshot, Generation):
            oxigraph = ox.Store.read_only(str(snapshot.folder))
        database = Database(oxigraph)
        with os.fdopen(listen, "rb") as requests, os.fdopen(reply, "wb") as replies:
            waiting = select.poll()
            waiting.register(requests, select.POLLIN)
            while waiting.poll(IDLE_SECONDS * 1000):
                question = pickle.load(requests)
                outcome: object
                try:
                    outcome = database.answer(*question)
                except Exception as error:
                    outcome = error, error.__cause__
                pickle.dump(outcome, replies)
                replies.flush()
    finally:
        os._exit(0)


def _leave_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(0)
