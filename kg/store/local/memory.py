"""A store in memory. A journal of inverse steps makes writes all or nothing, and undoes them."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import pyoxigraph as ox

from kg.errors import ConflictError
from kg.formats.triples import Triple
from kg.store.backend import UNDO_DEPTH, Finding, Inspection, Written, inspected, nothing
from kg.store.local.oxigraph import Answer, Database, node


class Reader(Database):
    """Waits while another thread writes, so that it sees no half of a change."""

    def __init__(self, oxigraph: ox.Store, lock: threading.RLock) -> None:
        super().__init__(oxigraph)
        self.lock = lock

    def answer(self, text: str, default: Sequence[str], named: Sequence[str]) -> Answer:
        with self.lock:
            return super().answer(text, default, named)

    def triples(self, graph: str) -> Iterator[Triple]:
        with self.lock:
            return iter(list(super().triples(graph)))


class _Journalled(Database):
    def __init__(self, oxigraph: ox.Store) -> None:
        super().__init__(oxigraph)
        self._inverses: list[Callable[[], None]] = []

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        self._inverses.append(partial(super().drop, graph))
        return super().create(graph, triples, then)

    def change(self, add: Sequence[ox.Quad], remove: Sequence[ox.Quad]) -> None:
        held = [quad for quad in (*add, *remove) if quad in self.oxigraph]
        self._inverses.append(partial(super().change, held, add))
        super().change(add, remove)

    def drop(self, *graphs: str) -> None:
        for graph in graphs:
            held = list(self.oxigraph.quads_for_pattern(None, None, None, node(graph)))
            self._inverses.append(partial(super().change, held, []))
        super().drop(*graphs)

    def roll_back(self) -> None:
        while self._inverses:
            self._inverses.pop()()


class MemoryStore:
    cache = None

    def __init__(self) -> None:
        self._oxigraph = ox.Store()
        self._lock = threading.RLock()
        self._history: deque[tuple[str, _Journalled]] = deque(maxlen=UNDO_DEPTH)
        self._snapshot = Reader(self._oxigraph, self._lock)

    def snapshot(self) -> Database:
        return self._snapshot

    @contextmanager
    def transaction(self, description: str) -> Iterator[Database]:
        with self._lock:
            draft = _Journalled(self._oxigraph)
            try:
                yield draft
            except BaseException:
                draft.roll_back()
                raise
            self._history.append((description, draft))
            self._snapshot = Reader(self._oxigraph, self._lock)

    def check(self, inspect: Inspection, *, repair: bool = False) -> list[Finding]:
        with self._lock:
            return inspected(self._snapshot, inspect)

    def undo(self) -> str:
        with self._lock:
            if not self._history:
                raise ConflictError("There is nothing to undo.")
            description, commit = self._history.pop()
            commit.roll_back()
            self._snapshot = Reader(self._oxigraph, self._lock)
            return description
