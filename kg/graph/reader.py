"""Reading datasets from one snapshot: named queries, triples, and what is cached from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.identifiers import Prefixes
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, apart, parse_literal
from kg.graph.cache import Cache
from kg.graph.catalogue import CATALOGUE, read_catalogue
from kg.graph.dataset import Dataset
from kg.graph.default_graph import default_graphs
from kg.store.backend import Snapshot, Solutions
from kg.store.sparql import text as sparql_text
from kg.store.sparql.query_files import query_text
from kg.store.sparql.text import Binding
from kg.vocab import OBO, XSD

if TYPE_CHECKING:
    from kg.store.sparql.planning.counts import Counts
    from kg.store.sparql.planning.planner import Plan

T = TypeVar("T")

# Oxigraph runs the other named queries well as they stand, so that lookups need no planner.
PLANNED = ("equivalences_below", "gene_names", "genes", "term_genes", "topic_labels")

_NUMBERS = {XSD.integer: int, XSD.decimal: float, XSD.double: float, XSD.float: float}


def prefixes_of(datasets: Iterable[Dataset]) -> dict[str, str]:
    """Where two datasets give a prefix different meanings, the first wins."""
    merged: dict[str, str] = {}
    for dataset in datasets:
        merged |= {
            prefix: base for prefix, base in dataset.prefixes.items() if prefix not in merged
        }
    return merged


def python_value(term: str, prefixes: Prefixes) -> Any:
    """A CURIE for an IRI; a number, a boolean or text for a literal; None for nothing."""
    if not term.startswith('"'):
        return prefixes.contract(term) if term.startswith("<") else term or None
    value, datatype, _ = parse_literal(term)
    if datatype == XSD.boolean:
        return value in ("true", "1")
    try:
        return _NUMBERS[datatype](value) if datatype in _NUMBERS else value
    except ValueError:
        return value


def python_rows(solutions: Solutions, prefixes: Prefixes) -> Rows:
    convert = cache(lambda term: python_value(term, prefixes))
    return Rows(solutions.variables, [tuple(map(convert, row)) for row in solutions.rows])


def only_one(datasets: Sequence[Dataset], kind: str) -> Dataset:
    if not datasets:
        raise NotFoundError(f"The store holds no {kind}. Add a file with `kg load FILE`.")
    if len(datasets) > 1:
        names = ", ".join(dataset.name for dataset in datasets)
        option = f" with --{kind}" if kind in ("ontology", "annotations") else ""
        raise AmbiguousError(f"Several datasets hold {kind}: {names}. Name one{option}.")
    return datasets[0]


class DatasetReader:
    def __init__(self, snapshot: Snapshot, cache: Cache) -> None:
        self.snapshot = snapshot
        self.cache = cache
        self.datasets = read_catalogue(snapshot.triples(CATALOGUE))

    @cached_property
    def prefixes(self) -> Prefixes:
        return Prefixes(prefixes_of(self.datasets.values()))

    def dataset(self, name: str) -> Dataset:
        if name not in self.datasets:
            held = f"It has {', '.join(self.datasets)}." if self.datasets else "It is empty."
            raise NotFoundError(f"The store has no dataset named {name}. {held}")
        return self.datasets[name]

    def of_kind(self, kind: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets.values() if dataset.kind == kind]

    def pick(self, kind: str, name: str | None = None) -> Dataset:
        """The dataset of that name, or without a name the only one of its kind."""
        if name is not None:
            if (dataset := self.dataset(name)).kind == "xrefs" and kind == "annotations":
                scanned = (d for d in self.of_kind(kind) if d.checksum == dataset.checksum != "")
                dataset = next(scanned, dataset)
            if dataset.kind != kind:
                raise InputError(f"{name} is a dataset of kind {dataset.kind}, not {kind}.")
            return dataset
        held = self.of_kind(kind)
        if kind == "annotations":  # InterProScan's GO terms give way to any other annotations.
            scans = {dataset.checksum for dataset in self.of_kind("xrefs")} - {""}
            held = [dataset for dataset in held if dataset.checksum not in scans] or held
        return only_one(held, kind)

    def complete(self, text: str) -> str:
        """A query with the prefixes that it uses declared. An unknown capital one is OBO's."""
        known = self.prefixes.namespaces

        def namespace(prefix: str) -> str | None:
            return known.get(prefix, f"{OBO.base}{prefix}_" if prefix[:1].isupper() else None)

        return sparql_text.completed(text, namespace)

    def counts(self) -> "Counts":
        """What the planner asks about the datasets as they are now."""
        from kg.store.sparql.planning.counts import Counts

        owners = {g: d for d in self.datasets.values() for g in (*d.graphs, *d.stand_ins)}
        known = self.remembered("property counts", dict[object, Mapping[str, Any]])

        def keep(graph: str, name: str, count: Callable[[], Any]) -> Mapping[str, Any]:
            if (key := ("property counts", owners[graph].key, graph, name)) not in known:
                known[key] = self.cache.on_disk(key, count)
            return known[key]

        return Counts(self.snapshot, {graph: d.size for graph, d in owners.items()}, keep)

    def plan(
        self,
        text: str,
        default: Sequence[str],
        named: Sequence[str],
        counts: "Counts | None" = None,
    ) -> "Plan":
        """How to run a complete query. `counts` may be kept for as long as nothing is written."""
        from kg.store.sparql.planning.planner import Plan, plan

        if not self.snapshot.is_oxigraph:
            return Plan(text, default, named, "the server is not Oxigraph, and plans for itself")
        is_usual = set(default) <= set(default_graphs(self.datasets.values()))
        return plan(text, counts or self.counts(), default, named, may_overlap=not is_usual)

    def ask(
        self, text: str, default: Sequence[str], named: Sequence[str]
    ) -> Solutions | list[Triple] | bool:
        """Plan a complete query, and run it."""
        return self.plan(text, default, named).run(self.snapshot.query)

    def solve(
        self,
        query: str,
        datasets: Sequence[Dataset],
        /,
        *,
        relations: Sequence[str] = (),
        **bindings: Binding,
    ) -> Solutions:
        """A named SELECT over the datasets' graphs. Values go in and out as N-Triples terms."""
        text = query_text(query)
        text = self.complete(sparql_text.follow(text, relations) if relations else text)
        graphs = list(dict.fromkeys(graph for dataset in datasets for graph in dataset.graphs))
        parts, ask = [], self.ask if query in PLANNED else self.snapshot.query
        for batch in sparql_text.batches(bindings, self.snapshot.most_values):
            solutions = ask(sparql_text.bind(text, batch), graphs, graphs)
            assert isinstance(solutions, Solutions)
            parts.append(solutions)
        if len(parts) == 1:
            return parts[0]
        # A server took the values in batches, whose answers may overlap.
        rows = {tuple(row): row for part in parts for row in part.rows}
        return Solutions(parts[0].variables, list(rows.values()))

    def select(
        self,
        query: str,
        datasets: Sequence[Dataset],
        /,
        *,
        relations: Sequence[str] = (),
        **bindings: Binding,
    ) -> Rows:
        """`solve`, with CURIEs and Python values coming out."""
        solutions = self.solve(query, datasets, relations=relations, **bindings)
        return python_rows(solutions, Prefixes(prefixes_of(datasets)))

    def triples(self, dataset: Dataset) -> Iterator[Triple]:
        """What was loaded or saved, as one ontology with all that it imports."""
        if not dataset.imports:
            return self.own_triples(dataset)
        from kg.formats.owl.imports import merged

        return merged(self.own_triples(dataset), self.imported_triples(dataset), dataset.imports)

    def own_triples(self, dataset: Dataset) -> Iterator[Triple]:
        """What its own file says, `owl:imports` included."""
        return self._as_spelled(dataset, dataset.graph)

    def imported_triples(self, dataset: Dataset) -> Iterator[Triple]:
        """What only its imports say."""
        triples = self._as_spelled(dataset, dataset.imported) if dataset.imports else ()
        # A server may use one label for blank nodes of two graphs.
        return apart(triples, "i")

    def _as_spelled(self, dataset: Dataset, graph: str) -> Iterator[Triple]:
        triples = self.snapshot.triples(graph)
        if dataset.kind == "annotations":
            yield from self.snapshot.triples(dataset.derived)
        elif dataset.kind == "ontology":
            spellings = {
                (predicate, stored): parse_literal(written).text
                for predicate, stored, written in self.solve("spellings", [dataset]).rows
            }
            if spellings:
                triples = ((s, p, spellings.get((p, o), o)) for s, p, o in triples)
        yield from triples

    def cached(self, key: object, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any]:
        """Arrays, sparse matrices and JSON values, built once for a JSON-ready key."""
        return self.cache.stored(key, build)

    def remembered(self, key: object, build: Callable[[], T]) -> T:
        """Any object, built once in this process."""
        return self.cache.remembered(key, build)
