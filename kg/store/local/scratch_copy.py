"""A changed copy of a snapshot, for a reader that must not write to the store."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from kg.formats.drafts import draft_folder
from kg.progress import working
from kg.store.backend import Snapshot
from kg.store.local import threads
from kg.store.local.disk import has_hard_links, names_in, share
from kg.store.local.generation import Generation
from kg.store.local.oxigraph import Database
from kg.store.local.seal import holds_data, is_table


class _Copy(Database):
    """Other clients still find the graphs in the original."""

    def __init__(self, oxigraph: ox.Store, original: Snapshot) -> None:
        super().__init__(oxigraph)
        self._original = original

    def address(self, graph: str) -> str:
        return self._original.address(graph)


def changed_copy(
    original: Snapshot, graphs: Sequence[str], home: Path, change: Callable[[Database], None]
) -> Database:
    """The copy is kept in `home` for later readers. A generation shares its tables with it."""
    is_shared = isinstance(original, Generation)
    # Two generations with the same content may differ in the names of their blank nodes.
    folder = home / (original.folder.name if isinstance(original, Generation) else "copy")

    def filled(oxigraph: ox.Store, lacking: Sequence[str]) -> Database:
        copy = _Copy(oxigraph, original)
        for graph in lacking:
            copy.create(graph, original.triples(graph))
        change(copy)
        return copy

    threads.note_start()
    if not folder.exists():
        with working("Updating the edges of an older store"), draft_folder(home) as place:
            (draft := place / "copy").mkdir()
            if threads.lost_in_fork() or not (is_shared or has_hard_links(draft)):
                return filled(ox.Store(), graphs)
            if isinstance(original, Generation):
                for name in filter(holds_data, names_in(source := original.folder)):
                    file = (source / name).resolve()  # A table may be a relative link.
                    (share if is_table(name) else shutil.copyfile)(file, draft / name)
            filled(ox.Store(draft), () if is_shared else graphs).oxigraph.flush()
            with suppress(OSError):  # Another reader was quicker.
                draft.rename(folder)
    with suppress(OSError):
        os.utime(folder)  # The cache deletes first what was used longest ago.
    return _Copy(ox.Store.read_only(str(folder)), original)
