"""A worker's copy in memory of the properties that its queries keep reading.

Paths and joins run about five times as fast there as on disk. Properties are copied only after
queries have spent on them twice what copying costs, so that a new worker is never much slower than
one without a copy.
"""

import threading
from collections import defaultdict
from typing import Any, NamedTuple

import pyoxigraph as ox

from kg.store.local.oxigraph import N_TRIPLES, node

MOST_TRIPLES = 500_000  # About 250 MB.
PRICE_PER_TRIPLE = 16e-6  # In seconds of queries.
GUESSED_SIZE = 5_000


class Piece(NamedTuple):
    """One property of one graph. `version` changes when the graph does, and only then."""

    graph: str
    version: str
    predicate: str

    @property
    def home(self) -> ox.NamedNode:
        return ox.NamedNode(f"urn:version:{self.version}")


class Contents(NamedTuple):
    """`blanks_of` is the commit whose blank nodes it holds: another may call them otherwise."""

    store: ox.Store
    pieces: frozenset[Piece] = frozenset()
    blanks_of: object = None


class HotCopy:
    """It outlasts commits. What is out of date is never asked for, and goes when room is needed."""

    def __init__(self) -> None:
        self._held = Contents(ox.Store())
        self._sizes: dict[Piece, int] = {}
        self._spent = defaultdict[frozenset[Piece], float](float)
        self.copying: threading.Thread | None = None

    def place(self, pieces: frozenset[Piece], ends: set[str]) -> tuple[ox.Store, Any] | None:
        """The store and the graphs that hold the pieces, and the `ends` of zero-length paths."""
        store, held, _ = self._held
        if not pieces or not pieces <= held:
            return None
        graphs = list({piece.home for piece in pieces})
        if all(any(_mentions(store, graph, end) for graph in graphs) for end in ends):
            return store, {"default_graph": graphs}
        return None

    def charge(
        self, pieces: frozenset[Piece], seconds: float, disk: ox.Store, commit: object
    ) -> None:
        """Note what a query spent on these pieces, and start copying if that has paid for it."""
        if pieces <= self._held.pieces or (self.copying and self.copying.is_alive()):
            return
        self._spent[pieces] += seconds
        if self._is_paid(pieces):
            work = pieces, disk, commit
            self.copying = threading.Thread(target=self._copy, args=work, daemon=True)
            self.copying.start()

    def _size(self, pieces: frozenset[Piece]) -> int:
        return sum(self._sizes.get(piece, GUESSED_SIZE) for piece in pieces)

    def _is_paid(self, pieces: frozenset[Piece]) -> bool:
        price = self._size(pieces - self._held.pieces) * PRICE_PER_TRIPLE
        return self._spent[pieces] >= price and self._size(pieces) <= MOST_TRIPLES

    def _copy(self, pieces: frozenset[Piece], disk: ox.Store, commit: object) -> None:
        self._sizes |= {piece: _count(disk, piece) for piece in pieces - self._sizes.keys()}
        if not self._is_paid(pieces):
            return
        del self._spent[pieces]
        if self._size(pieces | self._held.pieces) > MOST_TRIPLES:
            self._held = Contents(ox.Store())
        while missing := pieces - self._held.pieces:
            store, held, blanks_of = self._held
            # Through text, which leaves the interpreter free for the queries meanwhile.
            triples = _ntriples(disk, piece := min(missing))
            if b"_:" not in triples:
                store.bulk_load(triples, N_TRIPLES, to_graph=piece.home, lenient=True)
                self._held = Contents(store, held | {piece}, blanks_of)
            elif blanks_of in (None, commit):
                # A load would rename blank nodes, which other properties share.
                home, quads = piece.home, ox.parse(triples, N_TRIPLES, lenient=True)
                store.bulk_extend(ox.Quad(s, p, o, home) for s, p, o, _ in quads)
                self._held = Contents(store, held | {piece}, commit)
            else:
                self._held = Contents(ox.Store())


def _mentions(store: ox.Store, graph: ox.NamedNode, address: str) -> bool:
    end = ox.NamedNode(address)
    found = (store.quads_for_pattern(s, None, o, graph) for s, o in ((end, None), (None, end)))
    return any(next(quads, None) is not None for quads in found)


def _count(disk: ox.Store, piece: Piece) -> int:
    some = f"SELECT ?s {{ ?s <{piece.predicate}> ?o }} LIMIT {MOST_TRIPLES + 1}"
    [[count]] = disk.query(f"SELECT (COUNT(*) AS ?n) {{ {some} }}", default_graph=node(piece.graph))  # type: ignore[misc]
    return int(count.value)


def _ntriples(disk: ox.Store, piece: Piece) -> bytes:
    query = f"CONSTRUCT WHERE {{ ?s <{piece.predicate}> ?o }}"
    found = disk.query(query, default_graph=node(piece.graph))
    return found.serialize(format=N_TRIPLES) or b""  # type: ignore[arg-type]
