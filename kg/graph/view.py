"""The graph at one moment: its datasets, and the answers to named queries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any, TypeVar

from kg.errors import AmbiguousError, ConflictError, InputError, NotFoundError
from kg.formats.identifiers import Prefixes, normalise_term
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, parse_literal
from kg.graph.cache import Cache
from kg.graph.catalogue import CATALOGUE, read_catalogue
from kg.graph.dataset import Dataset, check_name
from kg.graph.default_graph import default_graphs, visible
from kg.graph.ontology.search import folded, looks_like_id
from kg.store.backend import Snapshot, Solutions
from kg.store.sparql import text as sparql_text
from kg.store.sparql.query_files import query_text
from kg.store.sparql.text import Binding
from kg.vocab import OBO, XSD

if TYPE_CHECKING:
    from kg.graph.annotations.annotation_set import AnnotationSet
    from kg.graph.ontology.ontology import Ontology

T = TypeVar("T")

HITS_OFFERED = 4
TERMS_SAMPLED = 20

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


def _origin(dataset: Dataset) -> str:
    used = ", ".join(f"{used.name} {used.version}".strip() for used in dataset.inputs)
    return dataset.source or (f"{dataset.method} on {used}" if used else dataset.method)


class View:
    def __init__(self, snapshot: Snapshot, cache: Cache) -> None:
        self.snapshot = snapshot
        self.cache = cache
        self.datasets = read_catalogue(snapshot.triples(CATALOGUE))

    @cached_property
    def prefixes(self) -> Prefixes:
        return Prefixes(prefixes_of(self.datasets.values()))

    @property
    def default_graphs(self) -> list[str]:
        return default_graphs(self.datasets.values())

    @property
    def named_graphs(self) -> list[str]:
        return [CATALOGUE, *(graph for d in self.datasets.values() for graph in d.graphs)]

    def dataset(self, name: str) -> Dataset:
        if name not in self.datasets:
            held = f"It has {', '.join(self.datasets)}." if self.datasets else "It is empty."
            raise NotFoundError(f"The store has no dataset named {name}. {held}")
        return self.datasets[name]

    def check_new_name(self, name: str, *, replace: bool = False) -> None:
        """Refuse, before any work, a name that a result could not be saved under."""
        check_name(name)
        if name in self.datasets and not replace:
            raise ConflictError(
                f"A dataset named {name} exists ({self.datasets[name].kind}). "
                "Choose another name, or overwrite it with --replace."
            )

    def of_kind(self, kind: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets.values() if dataset.kind == kind]

    def pick(self, kind: str, name: str | None = None) -> Dataset:
        """The dataset of that name, or without a name the only one of its kind."""
        if name is not None:
            if (dataset := self.dataset(name)).kind != kind:
                raise InputError(f"{name} is a dataset of kind {dataset.kind}, not {kind}.")
            return dataset
        return only_one(self.of_kind(kind), kind)

    def ontologies_behind(self, dataset: Dataset) -> list[Dataset]:
        """The ontologies that a result was made from, if the store still has them."""
        if dataset.kind == "ontology":
            return []
        names = {used.name for used in dataset.inputs if used.kind == "ontology"}
        if dataset.kind == "predictions" and not names:
            return visible(self.of_kind("ontology"))
        return [ontology for ontology in self.of_kind("ontology") if ontology.name in names]

    def ontology(self, name: str | None = None) -> "Ontology":
        from kg.graph.ontology.ontology import Ontology

        return Ontology(self, self.pick("ontology", name))

    def current_ontologies(self, name: str | None = None) -> list["Ontology"]:
        """The one that is named, or else the newest release of each, largest first."""
        if name is not None or not self.of_kind("ontology"):
            return [self.ontology(name)]
        current = sorted(visible(self.of_kind("ontology")), key=lambda dataset: -dataset.size)
        return [self.ontology(dataset.name) for dataset in current]

    def ontology_with(self, term: str, name: str | None = None) -> "Ontology":
        """The ontology to ask about a term: its own, rather than one that imports it."""
        current = self.current_ontologies(name)
        holding = [ontology for ontology in current if term in ontology] if current[1:] else []
        home = f"{OBO.base}{normalise_term(term).partition(':')[0].lower()}"
        holding.sort(key=lambda o: not o.dataset.ontology.startswith((f"{home}.", f"{home}/")))
        return (holding or current)[0]

    def ontology_of(self, terms: Sequence[str], *, newest: bool = False) -> "Ontology":
        """The ontology that has most of the terms.

        Of several such the user must name one, unless all but the `newest` are older releases.
        """
        held, sample = self.of_kind("ontology"), terms[:: len(terms) // TERMS_SAMPLED + 1]
        candidates = (self.ontology(d.name) for d in (visible(held) if newest else held))
        fitting = [o.dataset for o in candidates if 2 * sum(t in o for t in sample) > len(sample)]
        return self.ontology(only_one(fitting or held, "ontology").name)

    def find_term(self, text: str, name: str | None = None) -> tuple["Ontology", str]:
        """The ontology to ask and the id, for an id or the whole name of one live term."""
        if text in (ontology := self.ontology_with(text, name)) or looks_like_id(text):
            return ontology, text
        hits = [hit for hit in self.search(text, HITS_OFFERED, name) if not hit[-1]]
        named = [hit for hit in hits if folded(hit[1]) == folded(text)]
        if len(named) == 1:
            return self.ontology_with(named[0][0], name), named[0][0]
        offered = ", ".join(f"{term} ({label})" for term, label, *_ in named or hits)
        if named:
            raise AmbiguousError(f"{text!r} names several terms. Use one of {offered}.")
        hint = f"The nearest are {offered}." if hits else "Search with `kg term TEXT`."
        raise NotFoundError(f"No term is named {text!r}. {hint}")

    def search(self, text: str, limit: int, name: str | None = None) -> Rows:
        """Whole names first, and then hits from each current ontology in turn."""
        tables = [ontology.search(text, limit) for ontology in self.current_ontologies(name)]
        hits: dict[str, Sequence[Any]] = {}
        for hit in filter(None, chain.from_iterable(zip_longest(*tables))):
            hits.setdefault(hit[0], hit)
        ranked = sorted(hits.values(), key=lambda hit: folded(hit[3]) != folded(text))
        return Rows(tables[0].columns, ranked[:limit])

    def listing(self) -> Rows:
        shown = visible(self.datasets.values())
        return Rows(
            ("name", "kind", "version", "contents", "default", "source", "created", "graph"),
            [
                (
                    d.name,
                    d.kind,
                    d.version,
                    d.summary,
                    d in shown,
                    _origin(d),
                    d.created[:19] + "Z",
                    self.snapshot.address(d.graph)[1:-1],
                )
                for d in self.datasets.values()
            ],
        )

    def annotations(self, name: str | None = None) -> "AnnotationSet":
        from kg.graph.annotations.annotation_set import AnnotationSet

        return AnnotationSet(self, self.pick("annotations", name))

    def complete(self, text: str) -> str:
        """A query with the prefixes that it uses declared. An unknown capital one is OBO's."""
        known = self.prefixes.namespaces
        namespaces = {
            prefix: known.get(prefix, f"{OBO.base}{prefix}_")
            for prefix in sparql_text.undeclared_prefixes(text)
            if prefix in known or prefix[:1].isupper()
        }
        return sparql_text.declare(text, namespaces)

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
        parts = []
        for batch in sparql_text.batches(bindings, self.snapshot.most_values):
            solutions = self.snapshot.query(sparql_text.bind(text, batch), graphs, graphs)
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
        """What was loaded or saved, with literals spelled as they were."""
        triples = self.snapshot.triples(dataset.graph)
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
