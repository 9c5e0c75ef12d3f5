"""What the graph asks of a store. Graph names are IRI terms, in angle brackets."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from kg.errors import StoreError
from kg.formats.triples import Triple, ntriples

FORMAT = 1
UNDO_DEPTH = 10
WRITER_PATIENCE = 600


def check_format(format: int, place: object) -> None:
    if format > FORMAT:
        raise StoreError(
            f"{place} has store format {format}, and this Ontoloom reads up to {FORMAT}. "
            "Upgrade Ontoloom."
        )


class Solutions(NamedTuple):
    """Rows of N-Triples terms, with "" where a variable is unbound."""

    variables: list[str]
    rows: list[list[str]]


class Upload:
    """Triples on their way into a store, as chunks of N-Triples that are counted and hashed."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self._triples = triples
        self.digest = hashlib.sha256()
        self.size = 0

    def __iter__(self) -> Iterator[bytes]:
        for chunk in ntriples(self._triples):
            self.digest.update(chunk)
            self.size += chunk.count(b"\n")
            yield chunk


class Written(NamedTuple):
    size: int
    digest: str


def nothing() -> None:
    pass


class Queryable(Protocol):
    def query(
        self, text: str, default: Sequence[str], named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        """Run complete SPARQL 1.1 over the union of `default`; `GRAPH` reaches `named`."""


class Snapshot(Queryable, Protocol):
    """The store as it was at one moment."""

    @property
    def most_values(self) -> int | None:
        """How long a VALUES block may be, if there is a limit."""

    @property
    def is_oxigraph(self) -> bool:
        """Whether queries may use LATERAL, as plans do."""

    def triples(self, graph: str) -> Iterator[Triple]: ...

    def address(self, graph: str) -> str:
        """The name under which other clients of the store find a graph."""

    def exact(self, graphs: Sequence[str]) -> "Snapshot":
        """These graphs in an engine that gets all of SPARQL right, as SHACL needs."""


class Transaction(Snapshot, Protocol):
    """A snapshot that sees its own writes. Nobody else does until it commits."""

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        """Fill a graph that is empty or was dropped.

        `then` runs once the triples are read, perhaps while the store is still writing them.
        """

    def edit(self, graph: str, add: Sequence[Triple], remove: Sequence[Triple]) -> None:
        """Make a small change in place. `remove` names no blank node."""

    def drop(self, *graphs: str) -> None: ...


class Finding(NamedTuple):
    """`status` is `damaged`, `recovered`, `lost`, `set aside` or `note`."""

    status: str
    subject: str
    detail: str


# What is wrong with the content of a snapshot.
Inspection = Callable[[Snapshot], list[str]]


def inspected(snapshot: Snapshot, inspect: Inspection) -> list[Finding]:
    advice = "Load it again with --replace, or drop it."
    return [Finding("damaged", "datasets", f"{fault}. {advice}") for fault in inspect(snapshot)]


class Store(Protocol):
    @property
    def cache(self) -> Path | None:
        """A folder for what can be computed again, if there is one."""

    def snapshot(self) -> Snapshot:
        """The latest commit: the same object for as long as nothing changes."""

    def transaction(self, description: str) -> AbstractContextManager[Transaction]:
        """Commit if the block succeeds. Writers take turns."""

    def undo(self) -> str:
        """Go back one commit, and return its description."""

    def check(self, inspect: Inspection, *, repair: bool = False) -> list[Finding]:
        """What is wrong with the store or, with `repair`, what was done about it."""


def select(
    snapshot: Queryable, text: str, default: Sequence[str], named: Sequence[str] = ()
) -> list[list[str]]:
    """The rows of a SELECT query."""
    solutions = snapshot.query(text, default, named)
    assert isinstance(solutions, Solutions)
    return solutions.rows
