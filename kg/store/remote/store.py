"""A store on a SPARQL 1.1 server.

A committed graph on the server never changes. A writer fills new graphs under addresses of its
own, and a last small update switches the manifest, which says where each graph now lies.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

from kg.errors import ConflictError, KgError, StoreBusyError, StoreError
from kg.formats.triples import Triple, ntriples, text, value_of
from kg.store.backend import (
    FORMAT,
    UNDO_DEPTH,
    Finding,
    Inspection,
    Snapshot,
    Solutions,
    Upload,
    Written,
    check_format,
    inspected,
    nothing,
    select,
)
from kg.store.local.folder import FolderStore
from kg.store.local.oxigraph import checked
from kg.store.remote.endpoint import Endpoint
from kg.store.remote.lease import STATE, lease
from kg.store.remote.renamed import NOTHING, Renamed
from kg.store.remote.upload_chunks import chunks
from kg.store.remote.whole_answers import WholeAnswers
from kg.vocab import OL, XSD

# Virtuoso's compiler refuses a VALUES block of some four thousand.
VIRTUOSO_VALUES = 2_000

_REMOVALS_AN_UPDATE = 200


class Commit(TypedDict):
    id: str
    description: str
    graphs: dict[str, str]


class Manifest(TypedDict):
    format: int
    number: int
    history: list[Commit]


def _state_values(server: WholeAnswers, predicate: str) -> list[str]:
    rows = select(server, f"SELECT ?value {{ {STATE} {predicate} ?value }}", [STATE])
    return [value for [value] in rows]


def _manifests(server: WholeAnswers) -> list[Manifest]:
    """The newest is the store's state. Older ones are there until a sweep."""
    return [json.loads(value_of(value)) for value in _state_values(server, OL.manifest)]


def _last_number(server: WholeAnswers) -> int:
    return max((manifest["number"] for manifest in _manifests(server)), default=0)


class RemoteSnapshot(Renamed):
    def __init__(self, server: WholeAnswers, copies: FolderStore, commit: Commit) -> None:
        super().__init__(server, commit["graphs"])
        self._server, self._copies, self.commit = server, copies, commit["id"]

    @property
    def most_values(self) -> int | None:
        return VIRTUOSO_VALUES if self._server.endpoint.is_virtuoso else None

    @property
    def is_oxigraph(self) -> bool:
        return self._server.endpoint.is_oxigraph

    def query(
        self, text: str, default: Sequence[str], named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        result = super().query(text, default, named)
        # Once a commit has left the history its graphs go, and answers would come out short.
        if self.commit and self.commit not in map(value_of, _state_values(self._server, OL.keeps)):
            raise StoreError("Other writers moved the store on during this job. Run it again.")
        return result

    def triples(self, graph: str) -> Iterator[Triple]:
        triples = list(super().triples(graph))
        # Virtuoso rounds numbers to six digits, but not in STR().
        for kind in (XSD.double, XSD.float) if self._server.endpoint.is_virtuoso else ():
            if any(triple[2].endswith(kind) for triple in triples):
                query = (
                    f"SELECT ?s ?p (STR(?o) AS ?v) {{ ?s ?p ?o FILTER (DATATYPE(?o) = {kind}) }}"
                )
                triples = [triple for triple in triples if not triple[2].endswith(kind)]
                triples += ((s, p, f"{v}^^{kind}") for s, p, v in select(self, query, [graph]))
        return iter(triples)

    def exact(self, graphs: Sequence[str]) -> Snapshot:
        """A local copy, unless the server is Oxigraph. Graphs never change, so copies keep."""
        if self._server.endpoint.is_oxigraph:
            return self

        wanted = {self.graphs[graph]: graph for graph in graphs if graph in self.graphs}
        while wanted.keys() - set((copy := self._copies.snapshot()).graph_names()):
            with self._copies.transaction("copy") as draft:
                held = set(draft.graph_names())
                draft.drop(*(held - set(self.graphs.values())))
                for address in wanted.keys() - held:
                    draft.create(address, self.triples(wanted[address]))
                    draft.declare(address)
        return Renamed(copy, self.graphs)


class RemoteDraft(RemoteSnapshot):
    def _new_address(self, graph: str) -> str:
        """Noted on the server first, so that a later writer can clear up after a crash."""
        name = graph[1:-1].removeprefix(OL.base) if graph[1:].startswith(OL.base) else "graph"
        address = OL[f"{name}/{os.urandom(6).hex()}"]
        self._server.endpoint.update(
            f"INSERT DATA {{ GRAPH {STATE} {{ {STATE} {OL.made} {address} }} }}"
        )
        self.graphs[graph] = address
        return address

    def _send(self, address: str, lines: Iterable[bytes]) -> None:
        for chunk, has_blanks in chunks(map(checked, lines)):
            self._server.endpoint.upload(address, chunk, repeatable=not has_blanks)

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        upload = Upload(triples)
        self._send(self._new_address(graph), upload)
        then()
        return Written(upload.size, upload.digest.hexdigest())

    def edit(self, graph: str, add: Sequence[Triple], remove: Sequence[Triple]) -> None:
        if not add and not remove:
            return
        update = self._server.endpoint.update
        old, address = self.address(graph), self._new_address(graph)
        update(
            f"INSERT {{ GRAPH {address} {{ ?s ?p ?o }} }} WHERE {{ GRAPH {old} {{ ?s ?p ?o }} }}"
        )
        for start in range(0, len(remove), _REMOVALS_AN_UPDATE):
            lines = checked(b"".join(ntriples(remove[start : start + _REMOVALS_AN_UPDATE])))
            update(f"DELETE DATA {{ GRAPH {address} {{ {lines.decode()} }} }}")
        self._send(address, ntriples(add))

    def drop(self, *graphs: str) -> None:
        for graph in graphs:
            self.graphs.pop(graph, None)


class RemoteStore:
    def __init__(self, endpoint: Endpoint, cache: Path) -> None:
        self._server = WholeAnswers(endpoint)
        self._snapshot: RemoteSnapshot | None = None
        self.cache = cache
        self._copies = FolderStore(cache.parent / "copies" / quote(endpoint.url, safe="")[:200])

    def snapshot(self) -> RemoteSnapshot:
        last, known = self._history()[-1], self._snapshot
        if known is None or known.commit != last["id"]:
            self._snapshot = known = RemoteSnapshot(self._server, self._copies, last)
        return known

    @contextmanager
    def transaction(self, description: str) -> Iterator[RemoteDraft]:
        with self._writing() as turn:
            history = self._history()
            draft = RemoteDraft(self._server, self._copies, {**history[-1], "id": ""})
            yield draft
            commit = Commit(id=os.urandom(8).hex(), description=description, graphs=draft.graphs)
            self._switch(turn, [*history[-UNDO_DEPTH:], commit])

    def undo(self) -> str:
        with self._writing() as turn:
            *earlier, last = self._history()
            if not earlier:
                raise ConflictError("There is nothing to undo.")
            self._switch(turn, earlier)
            return last["description"]

    def check(self, inspect: Inspection, *, repair: bool = False) -> list[Finding]:
        """A server looks after its own files, so only what it answers can be checked."""
        return inspected(self.snapshot(), inspect)

    def _history(self) -> list[Commit]:
        if not (manifests := _manifests(self._server)):
            return [Commit(id="", description="", graphs={})]
        manifest = max(manifests, key=lambda manifest: manifest["number"])
        check_format(manifest["format"], self._server.endpoint.url)
        return manifest["history"]

    def _switch(self, turn: str, history: list[Commit]) -> None:
        """One inserted triple commits. The manifests before it are cleared away afterwards."""
        number = _last_number(self._server) + 1
        manifest = text(json.dumps(Manifest(format=FORMAT, number=number, history=history)))
        kept = "".join(f"; {OL.keeps} {text(commit['id'])} " for commit in history)
        insertion = f"GRAPH {STATE} {{ {STATE} {OL.manifest} {manifest} {kept}}}"
        try:
            self._server.endpoint.update(f"INSERT {{ {insertion} }} WHERE {{ {turn} }}")
            landed = self._history() == history
        except StoreError as error:
            raise StoreError(
                f"{error} The write is there whole or not at all: see `kg list`."
            ) from None
        if not landed:
            raise StoreBusyError("Another writer took over, so nothing was changed. Try again.")

    @contextmanager
    def _writing(self) -> Iterator[str]:
        with lease(self._server) as turn:
            try:
                yield turn
            finally:
                with suppress(KgError):
                    self._sweep(turn)

    def _sweep(self, turn: str) -> None:
        """Drop the graphs of ours that undo no longer reaches, and what a killed writer left."""
        made, history = _state_values(self._server, OL.made), self._history()
        # Without the turn, what looks left over may be another writer's draft.
        if not self._server.query(f"ASK {{ {turn} }}", [NOTHING], [STATE]):
            return
        update = self._server.endpoint.update

        def forget(predicate: str, condition: str) -> None:
            entry = f"GRAPH {STATE} {{ {STATE} {predicate} ?value }}"
            update(f"DELETE {{ {entry} }} WHERE {{ {entry} FILTER ({condition}) }}")

        forget(OL.keeps, f"STR(?value) NOT IN ({', '.join(text(c['id']) for c in history)})")
        if last := _last_number(self._server):
            forget(OL.manifest, f"""!CONTAINS(?value, '"number": {last},')""")
        wanted = {address for commit in history for address in commit["graphs"].values()}
        for address in made:
            if address not in wanted and address[1:].startswith(OL.base):
                update(f"DROP SILENT GRAPH {address}")
                forget(OL.made, f"?value = {address}")
