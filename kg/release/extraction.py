"""MIREOT modules (Courtot et al. 2011): a few terms of another ontology, with their lineage."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File, extension
from kg.formats.identifiers import is_absolute
from kg.formats.obo.tags import is_reserved
from kg.formats.owl.vocabulary import BROADER, NARROWER, is_built_in
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.reader import read_terms
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import AXIOM_PARTS, Triple, annotated, text
from kg.formats.triples import iri as iri_term
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.ontology import Ontology
from kg.graph.proposal import Provenance, ShownAsRows
from kg.progress import counted, log
from kg.reachability import along, most_specific, nearest, reachable
from kg.release.inputs import dataset_or_release
from kg.vocab import DCTERMS, IMPORTED_FROM, OIO, OL, OWL, RDF, RDFS

Edges = Mapping[str, Sequence[tuple[str, str]]]


@dataclass(repr=False)
class ImportModule(ShownAsRows):
    """Some terms of an ontology with their ancestors. `extract` makes it.

    Attributes:
        table: A DataFrame of `term label role`. The role is requested, descendant or ancestor.
        header: The triples that describe the module as an ontology.
        body: The triples of its terms.
        provenance: The source ontology and the settings.
    """

    header: list[Triple]
    body: list[Triple]
    rows: Rows
    provenance: Provenance
    kind: str = "ontology"

    def axioms(self, run: str = "") -> list[Triple]:
        """Give the module as OWL, as `graph.save` stores it.

        Args:
            run: Not used, as an ontology's statements do not name the run that made them.

        Returns:
            Triples, each term spelt as in N-Triples.

        Examples:
            >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
            >>> [s for s, p, o in module.axioms() if o == '"cell death"']
            ['<http://purl.obolibrary.org/obo/GO_0008219>']
        """
        return self.header + self.body

    def write(self, path: File) -> None:
        """Write the module, or its table, to a file.

        Args:
            path: An ontology's extension, `.json` among them, gives the module. A table's
                extension gives the table.

        Examples:
            >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
            >>> module.write("go_import.owl")
            >>> kg.KnowledgeGraph().load("go_import.owl")[0].kind
            'ontology'
        """
        if extension(path) in set(TABLE_EXTENSIONS) - {".json"}:
            write_table(self.rows, path)
            return
        report = Report(str(path), prefixes=dict(self.provenance.inputs[0].prefixes))
        writer_for(path, self.kind).write(self.axioms(), path, report)
        report.tell()


def extract(
    graph: KnowledgeGraph,
    terms: Choice | File,
    *,
    ontology: File | None = None,
    upper: Choice = None,
    relations: Choice = "is_a",
    descendants: bool = False,
    intermediates: bool = True,
    iri: str | None = None,
) -> ImportModule:
    """Take terms and their ancestors from an ontology, each marked with its source (MIREOT).

    Args:
        graph: The graph that holds the ontology, unless that is a file.
        terms: Ids, or the `Path` of a file that lists them.
        ontology: A dataset's name, a file or a release's folder, if not the graph's ontology.
        upper: The terms at which the lineage stops. By default it goes up to the roots.
        relations: The relations that the lineage follows.
        descendants: Whether to take all that lies below the terms too.
        intermediates: False keeps only the terms and their topmost ancestors.
        iri: The module's own IRI.

    Returns:
        The module, which can be written to a file or saved in a graph.

    Raises:
        NotFoundError: If the ontology lacks one of the terms.

    Examples:
        >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
        >>> module.table
                 term                  label       role
        0  GO:0008219             cell death   ancestor
        1  GO:0012501  programmed cell death  requested
    """
    if not (wanted := read_terms(terms) if isinstance(terms, PathLike) else choices(terms)):
        raise InputError("Name the terms to extract, or give a file of them with --terms.")
    if iri and not is_absolute(iri):
        raise InputError(f"The module's IRI must be a web address, and {iri} is not.")
    view, name = graph.view(), None
    if ontology is not None:
        view, dataset = dataset_or_release(graph, ontology)
        name = dataset.name
    source = view.ontology(name)
    requested = list(dict.fromkeys(map(source.resolve, wanted)))
    path, tops = source.path(relations), set(map(source.resolve, choices(upper)))
    if not intermediates and path != [OL.is_a]:
        raise InputError("Intermediate terms can be left out only along is_a.")

    roles = dict.fromkeys(requested, "requested")
    for term in requested if descendants else ():
        below = view.solve("descendants", [source.dataset], relations=path, start=term).rows
        roles = dict.fromkeys((row[0] for row in below), "descendant") | roles
    edges = _lineage(source, list(roles), path, tops)
    if tops:
        edges = _below(edges, tops, roles)
    if not intermediates:
        edges = _shortened(edges, lambda term: term in roles or not edges[term])
    labels, contract = source.labels(list(edges)), source.prefixes.contract
    rows = sorted((contract(term), labels[term], roles.get(term, "ancestor")) for term in edges)
    settings = {
        "terms": sorted(map(contract, requested)),
        "upper": sorted(map(contract, tops)),
        "relations": choices(relations),
        "descendants": descendants,
        "intermediates": intermediates,
    }
    log.info("Extracted %s from %s.", counted(len(rows), "term"), source.dataset.release)
    origin = iri_term(source.dataset.ontology or source.dataset.graph[1:-1])
    node = iri_term(iri) if iri else OL[f"modules/{source.dataset.name}_import.owl"]
    header = list(_header(source, origin, node))
    body = list(dict.fromkeys(_body(source, origin, edges)))
    provenance = Provenance("extract mireot", [source.dataset], settings)
    return ImportModule(header, body, Rows(("term", "label", "role"), rows), provenance)


def _statements(source: Ontology, terms: Iterable[str], *, edges: bool = False) -> list[Triple]:
    """What the file says of the terms, and with `edges` their derived direct edges too."""
    dataset = source.dataset if edges else replace(source.dataset, derived="")
    rows = source.view.solve("module_statements", [dataset], term=sorted(terms)).rows
    return sorted((term, predicate, value) for term, predicate, value in rows)


def _lineage(source: Ontology, start: list[str], path: Sequence[str], tops: set[str]) -> Edges:
    """Each term's relations and parents, one generation a query, so as to stop at the tops."""
    edges: dict[str, list[tuple[str, str]]] = {}
    while start:
        edges |= {term: [] for term in start}
        lower = sorted(set(start) - tops)
        # Like ROBOT's, a module keeps even a genus that the other edges imply.
        genera = source.view.solve("module_genera", [source.dataset], term=lower).rows
        links = {*_statements(source, lower, edges=True), *((t, OL.is_a, g) for t, g in genera)}
        for term, relation, parent in links:
            if relation in path:
                edges[term].append((relation, parent))
        start = list({parent for term in start for _, parent in edges[term]} - edges.keys())
    return edges


def _below(edges: Edges, tops: set[str], wanted: Iterable[str]) -> Edges:
    """Only the lines that lead to an upper term. A wanted term that has none stands alone."""
    children = defaultdict(list)
    for term, links in edges.items():
        for _, parent in links:
            children[parent].append(term)
    kept = reachable(tops & edges.keys(), along(children))
    if stray := set(wanted) - kept:
        log.warning(
            "Kept %s with no parent, being below no upper term.", counted(len(stray), "term")
        )
    return {term: [edge for edge in edges[term] if edge[1] in kept] for term in kept | stray}


def _shortened(edges: Edges, stays: Callable[[str], bool]) -> Edges:
    """The terms that stay, each directly below the nearest others that stay."""
    parents = along({term: [parent for _, parent in links] for term, links in edges.items()})
    shortened = {}
    for term in filter(stays, edges):
        direct = most_specific(nearest(term, parents, stays), parents)
        shortened[term] = [(OL.is_a, parent) for parent in sorted(direct)]
    return shortened


def _header(source: Ontology, origin: str, node: str) -> Iterator[Triple]:
    said = {predicate: value for _, predicate, value in _statements(source, [origin])}
    described = {
        DCTERMS.title: text(f"Terms imported from {source.dataset.name}"),
        DCTERMS.description: text(f"A MIREOT module of {source.dataset.release}."),
        DCTERMS.source: said.get(OWL.versionIRI, origin),
        DCTERMS.license: said.get(DCTERMS.license),
    }
    yield node, RDF.type, OWL.Ontology
    for predicate, value in described.items():
        if value:
            yield node, predicate, value
            yield predicate, RDF.type, OWL.AnnotationProperty


def _body(source: Ontology, origin: str, edges: Edges) -> Iterator[Triple]:
    # Labels that differ from source to source let several modules join one ontology.
    label = f"_:m{source.dataset.key[:8]}"
    notes = [triple for triple in _statements(source, edges) if _is_annotation(triple[1])]
    marked = {term for term, predicate, _ in notes if predicate == IMPORTED_FROM}
    notes += [(term, IMPORTED_FROM, origin) for term in edges if term not in marked]
    for number, (triple, said) in enumerate(sorted(_annotated_notes(source, edges))):
        notes += annotated(triple, f"{label}a{number}", said)
    yield from notes

    links = sorted((term, *edge) for term in edges for edge in edges[term])
    yield from ((term, RDF.type, OWL.Class) for term in edges)
    for number, (term, relation, parent) in enumerate(links):
        if relation != OL.is_a:
            node = f"{label}r{number}"
            yield node, RDF.type, OWL.Restriction
            yield node, OWL.onProperty, relation
            yield node, OWL.someValuesFrom, parent
        yield term, RDFS.subClassOf, parent if relation == OL.is_a else node
    relations = {relation for _, relation, _ in links} - {OL.is_a}
    yield from _properties(source, notes, relations)


def _is_annotation(predicate: str) -> bool:
    return not is_reserved(predicate) and predicate not in (*BROADER, NARROWER)


def _annotated_notes(
    source: Ontology, terms: Iterable[str]
) -> Iterator[tuple[Triple, list[tuple[str, str]]]]:
    axioms = defaultdict(list)
    rows = source.view.solve("module_axiom_notes", [source.dataset], term=sorted(terms)).rows
    for axiom, predicate, value in rows:
        axioms[axiom].append((predicate, value))
    for said in axioms.values():
        term, predicate, value = (dict(said).get(part, "_") for part in AXIOM_PARTS)
        if _is_annotation(predicate) and "_" not in (predicate[0], value[0]):
            notes = sorted((p, o) for p, o in said if not is_reserved(p) and o[0] != "_")
            yield (term, predicate, value), notes


def _properties(source: Ontology, notes: list[Triple], relations: set[str]) -> Iterator[Triple]:
    """The declarations and labels of the relations, annotations, subsets and synonym types."""
    used = {p for _, p, _ in notes if not is_built_in(p)}
    groupings = {value for _, p, value in notes if p in (OIO.inSubset, OIO.hasSynonymType)}
    used |= {value for value in groupings if value[0] == "<"}
    yield from ((term, RDF.type, OWL.AnnotationProperty) for term in sorted(used))
    yield from ((term, RDF.type, OWL.ObjectProperty) for term in sorted(relations))
    yield IMPORTED_FROM, RDFS.label, text("imported from")
    for term, predicate, value in _statements(source, (used | relations) - {IMPORTED_FROM}):
        is_parent = predicate == RDFS.subPropertyOf and term in groupings
        if is_parent:
            yield value, RDF.type, OWL.AnnotationProperty
        describes = predicate == RDFS.label or (predicate == RDFS.comment and term in groupings)
        if is_parent or describes:
            yield term, predicate, value
