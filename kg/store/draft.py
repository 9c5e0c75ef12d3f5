"""The next generation of a store on disk, while it is written."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path

import pyoxigraph as ox

from kg.formats.triples import Triple
from kg.progress import working
from kg.store.backend import Written, nothing, select
from kg.store.generation import Generation
from kg.store.oxigraph import Database

# Removing a triple costs about three times as much as loading one.
REMOVAL_COST = 3
ALWAYS_REMOVE = 20_000
MAX_JOURNAL = 2_000
MAX_SMALL_FILES = 400
SMALL_FILE = 1 << 20

_ADDED, _REMOVED = "journal-added.nq", "journal-removed.nq"


def _fresh(parent: Path) -> Path:
    return parent / os.urandom(8).hex()


class Draft(Database):
    """A copy of the last generation, sharing its files through hard links.

    Each commit adds some ten files, and merging them can stall one for many seconds. So a run of
    small edits starts every time from the same `base`, and replays a journal of the edits since.
    """

    def __init__(self, parent: Path, last: Generation | None, base: str = "") -> None:
        parent.mkdir(exist_ok=True)
        self.folder = _fresh(parent)
        self._base = Generation(parent / base) if base else last
        self._touched: set[ox.Quad] = set()
        if self._base:
            self._base.oxigraph.backup(self.folder)
        super().__init__(ox.Store(self.folder))
        if last and base:
            added, removed = (
                list(ox.parse(path=last.folder / name)) for name in (_ADDED, _REMOVED)
            )
            self.change(added, removed)

    def change(self, add: Sequence[ox.Quad], remove: Sequence[ox.Quad]) -> None:
        self._touched.update(add, remove)
        super().change(add, remove)

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        self._base = None
        # Oxigraph sorts and writes the last million triples on one core, which leaves one free.
        with ThreadPoolExecutor(1) as pool:
            started = []

            def at_the_end() -> Iterator[Triple]:
                started.append(pool.submit(then))
                yield from ()

            written = super().create(graph, chain(triples, at_the_end()))
            started[0].result()
        return written

    def drop(self, *graphs: str) -> None:
        self._base = None
        doomed = self._count(graphs)
        if doomed > ALWAYS_REMOVE:
            kept = [name for name in map(str, self.oxigraph.named_graphs()) if name not in graphs]
            # Counting all that stays would make a small drop as slow as the store is large.
            if self._count(kept, f"LIMIT {REMOVAL_COST * doomed}") < REMOVAL_COST * doomed:
                self._start_again_with(kept)
                return
        super().drop(*graphs)

    def _count(self, graphs: Sequence[str], limit: str = "") -> int:
        query = f"SELECT (COUNT(*) AS ?n) {{ SELECT * {{ ?s ?p ?o }} {limit} }}"
        [[count]] = select(self, query, graphs)
        return int(count.split('"')[1])

    def _start_again_with(self, graphs: list[str]) -> None:
        folder = _fresh(self.folder.parent)
        fresh = ox.Store(folder)
        with working("Rewriting the store"), tempfile.TemporaryFile(dir=folder.parent) as dump:
            for graph in graphs:
                dump.writelines(
                    f"{s} {p} {o} {graph} .\n".encode() for s, p, o in self.triples(graph)
                )
            dump.seek(0)
            fresh.bulk_load(dump, ox.RdfFormat.N_QUADS, lenient=True)
        self.folder, self.oxigraph = folder, fresh

    def finish(self) -> str:
        """Make the draft whole on disk. Returns the base of its journal, if it keeps one."""
        if self._base and len(self._touched) <= MAX_JOURNAL:
            self._write_journal(self._base)
        else:
            self._base = None
            if self._small_files() > MAX_SMALL_FILES:
                self._start_again_with(list(map(str, self.oxigraph.named_graphs())))
        self.oxigraph.flush()  # Or every reader would replay its log.
        return self._base.folder.name if self._base else ""

    def _write_journal(self, base: Generation) -> None:
        held = {quad for quad in self._touched if quad in self.oxigraph}
        gone = {quad for quad in self._touched - held if quad in base.oxigraph}
        for name, quads in ((_ADDED, held), (_REMOVED, gone)):
            with (self.folder / name).open("wb") as stream:
                ox.serialize(quads, stream, ox.RdfFormat.N_QUADS)
                stream.flush()
                os.fsync(stream.fileno())

    def _small_files(self) -> int:
        count = 0
        for file in self.folder.glob("*.sst"):
            with suppress(FileNotFoundError):  # Merged away in the background.
                count += file.stat().st_size < SMALL_FILE
        return count

    def close(self) -> None:
        self._base = None
        del self.oxigraph  # It has no close(); the last reference shuts it.
