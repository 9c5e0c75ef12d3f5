"""The next generation of a store on disk, while it is written."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyoxigraph as ox

from kg.formats.triples import Triple
from kg.progress import working
from kg.store.backend import Written, nothing, select
from kg.store.local import threads
from kg.store.local.disk import has_hard_links, make_folder, names_in, share, sync
from kg.store.local.generation import GENERATIONS
from kg.store.local.oxigraph import N_TRIPLES, Database, node
from kg.store.local.pointer import Commit, last_number
from kg.store.local.seal import (
    ADDED,
    JOURNAL,
    REMOVED,
    DamageError,
    Seal,
    holds_data,
    is_table,
    read_seal,
    verify_database,
    verify_files,
    write_seal,
)

# Removing a triple costs about three times as much as loading one.
REMOVAL_COST = 3
ALWAYS_REMOVE = 20_000
MAX_JOURNAL = 2_000
MAX_SMALL_FILES = 400
SMALL_FILE = 1 << 20
LONG_LOG = 8 << 20
QUADS_A_BATCH = 50_000


def _fresh(parent: Path) -> Path:
    (folder := parent / f"{os.urandom(8).hex()}.draft").mkdir()
    return folder


def journal_base(store: Path, commit: Commit) -> Seal | None:
    """The seal of a commit's base, if the base and the journal are there as they were written."""
    if "seal" in commit and "base_seal" in commit:
        folder, base = (store / GENERATIONS / n for n in (commit["generation"], commit["base"]))
        with suppress(DamageError):
            verify_files(folder, read_seal(folder, commit["seal"]), JOURNAL)
            verify_database(base, seal := read_seal(base, commit["base_seal"]))
            return seal
    return None


def _as_stored(quads: Sequence[ox.Quad]) -> set[ox.Quad]:
    """Oxigraph keeps numbers and times by value, so that 01 and 1 are one literal."""
    (stored := ox.Store()).extend(quads)
    return set(stored)


def _fill(oxigraph: ox.Store, quads: Iterator[ox.Quad]) -> None:
    """For a file system without hard links, which Oxigraph's bulk loader needs."""
    while batch := list(islice(quads, QUADS_A_BATCH)):
        oxigraph.extend(batch)


class Draft(Database):
    """A copy of the last generation, sharing its tables through links.

    Each commit adds some ten files, and merging them can stall one for many seconds. So a run of
    small edits starts every time from the same base, and replays a journal of the edits since.
    The last generation is whole by itself, so a journal that cannot be trusted is not needed.
    """

    def __init__(self, store: Path, last: Commit) -> None:
        make_folder(parent := store / GENERATIONS)
        self.folder = _fresh(parent)
        # How the draft differs from its base.
        self._added, self._removed = set[ox.Quad](), set[ox.Quad]()
        self._inherited = journal_base(store, last)
        replays = self._inherited is not None
        source = parent / (last["base"] if replays else last["generation"])
        if not replays and "seal" in last:
            self._inherited = read_seal(source, last["seal"])
            verify_database(source, self._inherited)
        self._base = self._inherited.history[-1] if self._inherited else None
        if last["generation"]:
            for name in filter(holds_data, names_in(source)):
                (share if is_table(name) else shutil.copyfile)(source / name, self.folder / name)
        threads.note_start()
        try:
            super().__init__(ox.Store(self.folder))
        except RuntimeError as error:  # Oxigraph's word for corruption.
            raise DamageError(f"{GENERATIONS}/{source.name} does not open ({error})") from error
        if replays:
            added, removed = (list(ox.parse(path=parent / last["generation"] / n)) for n in JOURNAL)
            self._added, self._removed = set(added), set(removed)
            super().change(added, removed)

    def change(self, add: Sequence[ox.Quad], remove: Sequence[ox.Quad]) -> None:
        if len(add) + len(remove) > MAX_JOURNAL:
            self._base = None
        if self._base:
            wanted = _as_stored(add)
            gone = {quad for quad in _as_stored(remove) - wanted if quad in self.oxigraph}
            new = {quad for quad in wanted if quad not in self.oxigraph}
            self._added, self._removed = (
                (self._added - gone) | (new - self._removed),
                (self._removed - new) | (gone - self._added),
            )
        super().change(add, remove)

    def declare(self, graph: str) -> None:
        self._base = None
        super().declare(graph)

    def _bulk_load(self, stream: Any, graph: str) -> None:
        if has_hard_links(self.folder):
            super()._bulk_load(stream, graph)
        else:
            name, parsed = node(graph), ox.parse(stream, N_TRIPLES, rename_blank_nodes=True)
            _fill(self.oxigraph, (ox.Quad(q.subject, q.predicate, q.object, name) for q in parsed))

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
            kept = [name for name in self.graph_names() if name not in graphs]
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
            if has_hard_links(folder):
                fresh.bulk_load(dump, ox.RdfFormat.N_QUADS, lenient=True)
            else:
                quads = ox.parse(dump, ox.RdfFormat.N_QUADS, lenient=True, rename_blank_nodes=True)
                _fill(fresh, quads)
        self.folder, self.oxigraph, self._inherited = folder, fresh, None

    def finish(self, description: str, earlier: list[Commit]) -> Commit:
        """Close the draft, and seal it as a generation that follows `earlier`."""
        commit = Commit(generation="", description=description, base="")
        if self._base and len(self._added) + len(self._removed) <= MAX_JOURNAL:
            self._write_journal()
            commit["base"], commit["base_seal"] = self._base["generation"], self._base["seal"]
        elif self._small_files() > MAX_SMALL_FILES:
            self._start_again_with(self.graph_names())
        self.oxigraph.flush()  # Or every reader would replay its log.
        self.close()
        if sum(log.stat().st_size for log in self.folder.glob("*.log")) > LONG_LOG:
            ox.Store(self.folder)  # Only opening it again deletes the log that was flushed.
        commit["generation"], commit["number"] = self.folder.stem, last_number(earlier) + 1
        commit["seal"] = write_seal(self.folder, [*earlier, commit], self._inherited)
        self.folder = self.folder.rename(self.folder.with_suffix(""))
        sync(self.folder.parent)
        return commit

    def _write_journal(self) -> None:
        for name, quads in ((ADDED, self._added), (REMOVED, self._removed)):
            ox.serialize(quads, self.folder / name, ox.RdfFormat.N_QUADS)

    def _small_files(self) -> int:
        count = 0
        for file in self.folder.glob("*.sst"):
            with suppress(FileNotFoundError):  # Merged away in the background.
                count += file.stat().st_size < SMALL_FILE
        return count

    def close(self) -> None:
        vars(self).pop("oxigraph", None)  # It has no close(); the last reference shuts it.
