"""Reading and writing one embedded Oxigraph database."""

import io
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import pyoxigraph as ox

from kg.errors import InputError, StoreError
from kg.formats.triples import Triple, ntriples, split_lines
from kg.store.backend import Solutions, Upload, Written, nothing
from kg.vocab import XSD

N_TRIPLES = ox.RdfFormat.N_TRIPLES

# Yes or no; or whether the bytes are N-Triples and not a table, and the bytes.
Answer = bool | tuple[bool, bytes]

# SPARQL's TSV writes numbers and booleans bare.
_BARE_CELL = re.compile(r"[\t\n][-+.0-9tf]")


@lru_cache(256)
def node(graph: str) -> ox.NamedNode:
    return ox.NamedNode(graph[1:-1])


def quads_of(triples: Iterable[Triple], graph: str, *, new_blanks: bool = True) -> list[ox.Quad]:
    """The triples in a graph, with blank nodes of their own or with their labels as they are."""
    name = node(graph)
    try:
        parsed = ox.parse(b"".join(ntriples(triples)), N_TRIPLES, rename_blank_nodes=new_blanks)
        return [ox.Quad(quad.subject, quad.predicate, quad.object, name) for quad in parsed]
    except SyntaxError as error:
        raise _not_rdf(error) from error


def triples_of(quads: Iterable[ox.Quad]) -> Iterator[Triple]:
    return _split(ox.serialize(quads, format=N_TRIPLES))


def _split(lines: bytes | None) -> Iterator[Triple]:
    return split_lines(io.StringIO((lines or b"").decode(), newline="\n"))


def checked(chunk: bytes) -> bytes:
    """N-Triples that Oxigraph would accept. Other stores take in what they cannot give back."""
    try:
        deque(ox.parse(chunk, N_TRIPLES), maxlen=0)
    except SyntaxError as error:
        raise _not_rdf(error) from error
    return chunk


def parse_solutions(tsv: str) -> Solutions:
    """Results in SPARQL 1.1's TSV format."""
    header, *lines = tsv.split("\n")[:-1]
    rows = [line.split("\t") for line in lines]
    if _BARE_CELL.search(tsv):
        rows = [[c if c[:1] in '<"_' else _typed(c) for c in row] for row in rows]
    if not header:
        return Solutions([], [[] for _ in rows])
    return Solutions([name[1:] for name in header.split("\t")], rows)


def _typed(cell: str) -> str:
    if cell in ("true", "false"):
        return f'"{cell}"^^{XSD.boolean}'
    kind = XSD.double if "e" in cell.lower() else XSD.decimal if "." in cell else XSD.integer
    return f'"{cell}"^^{kind}'


def _not_rdf(error: SyntaxError) -> InputError:
    cause = re.sub(r"^Parser error (at|between) line[^:]*: ", "", error.msg)
    return InputError(f"The data has an id or a value that RDF does not allow: {cause}")


def _failed(action: str, error: Exception) -> StoreError:
    is_damage = "corruption" in str(error).lower()
    advice = ". The store is damaged: run `kg check --repair`." if is_damage else ""
    return StoreError(f"{action} failed: {error}{advice}")


class _Stream(io.RawIOBase):
    """Chunks as a file. Oxigraph would turn the reader's own error into an OSError."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()
        self.error: BaseException | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            while not (data := self._current.read(size)):
                if (chunk := next(self._chunks, None)) is None:
                    break
                self._current = io.BytesIO(chunk)
        except BaseException as error:
            self.error = error
            return b""
        return data


class Database:
    """A `Snapshot` of an Oxigraph store, which whoever holds it may also write."""

    most_values = None
    is_oxigraph = True

    def __init__(self, oxigraph: ox.Store) -> None:
        self.oxigraph = oxigraph

    def address(self, graph: str) -> str:
        return graph

    def exact(self, graphs: Sequence[str]) -> "Database":
        return self

    def query(
        self, text: str, default: Sequence[str], named: Sequence[str] = ()
    ) -> Solutions | list[Triple] | bool:
        if isinstance(answer := self.answer(text, default, named), bool):
            return answer
        is_graph, lines = answer
        return list(_split(lines)) if is_graph else parse_solutions(lines.decode())

    def answer(self, text: str, default: Sequence[str], named: Sequence[str]) -> Answer:
        try:
            result = self.oxigraph.query(
                text, default_graph=list(map(node, default)), named_graphs=list(map(node, named))
            )
            if isinstance(result, ox.QueryBoolean):
                return bool(result)
            if isinstance(result, ox.QueryTriples):
                return True, result.serialize(format=N_TRIPLES) or b""
            return False, result.serialize(format=ox.QueryResultsFormat.TSV) or b""
        except SyntaxError as error:
            raise InputError(f"The query is not valid SPARQL: {error.msg[:300]}") from error
        except ValueError as error:
            raise InputError(f"The query names a graph that is no IRI: {error}") from error
        except (OSError, RuntimeError) as error:
            if function := re.search("custom function (<.*>)", str(error)):
                raise InputError(f"SPARQL has no function {function[1]}.") from error
            raise _failed("The query", error) from error

    def triples(self, graph: str) -> Iterator[Triple]:
        # A dump is several times quicker than Python quads, and holds no lock afterwards.
        with tempfile.TemporaryFile() as dump:
            try:
                self.oxigraph.dump(dump, N_TRIPLES, from_graph=node(graph))
            except (OSError, RuntimeError) as error:
                raise _failed("Reading the store", error) from error
            dump.seek(0)
            yield from split_lines(io.TextIOWrapper(dump, encoding="utf-8", newline="\n"))

    def create(
        self, graph: str, triples: Iterable[Triple], then: Callable[[], None] = nothing
    ) -> Written:
        upload = Upload(triples)
        chunks = iter(upload)
        first = list(islice(chunks, 2))
        stream = _Stream(chain(first, chunks))
        try:
            if len(first) > 1:
                self._bulk_load(stream, graph)
            else:  # A bulk load leaves ten files behind, however little it holds.
                self.oxigraph.load(stream, N_TRIPLES, to_graph=node(graph))  # type: ignore[arg-type]
        except SyntaxError as error:
            raise stream.error or _not_rdf(error) from None
        if stream.error:
            raise stream.error
        then()
        return Written(upload.size, upload.digest.hexdigest())

    def _bulk_load(self, stream: Any, graph: str) -> None:
        self.oxigraph.bulk_load(stream, N_TRIPLES, to_graph=node(graph))

    def graph_names(self) -> list[str]:
        return list(map(str, self.oxigraph.named_graphs()))

    def declare(self, graph: str) -> None:
        """List a graph among `graph_names`, even if it is empty."""
        self.oxigraph.add_graph(node(graph))

    def edit(self, graph: str, add: Sequence[Triple], remove: Sequence[Triple]) -> None:
        self.change(quads_of(add, graph), quads_of(remove, graph, new_blanks=False))

    def change(self, add: Sequence[ox.Quad], remove: Sequence[ox.Quad]) -> None:
        for quad in remove:
            self.oxigraph.remove(quad)
        self.oxigraph.extend(add)

    def drop(self, *graphs: str) -> None:
        for graph in graphs:
            self.oxigraph.remove_graph(node(graph))
