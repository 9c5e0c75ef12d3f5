"""MIREOT modules (Courtot et al. 2011): a few terms of another ontology, with their lineage."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kg.errors import InputError
from kg.formats.obo.tags import is_reserved
from kg.formats.owl.vocabulary import BROADER, NARROWER, is_built_in
from kg.formats.triples import AXIOM_PARTS, Triple, annotated, text
from kg.graph.ontology.ontology import Ontology
from kg.progress import counted, log
from kg.reachability import along, most_specific, nearest, reachable
from kg.vocab import IMPORTED_FROM, OIO, OL, OWL, RDF, RDFS

Edges = Mapping[str, Sequence[tuple[str, str]]]


def select(
    source: Ontology,
    requested: Sequence[str],
    path: Sequence[str],
    tops: set[str],
    *,
    descendants: bool,
    intermediates: bool,
) -> tuple[Edges, dict[str, str]]:
    """The module's terms with their edges, and the roles of those that are not ancestors.

    A relation's edges lead to the relations that it is a kind of, and count as is_a.
    """
    if not intermediates and path != [OL.is_a]:
        raise InputError("Intermediate terms can be left out only along is_a.")
    others = _other_kinds(source)
    roles = dict.fromkeys(requested, "requested")
    for term in requested if descendants else ():
        if term in others:
            below = source.subrelations(term)
        else:
            below = [row[0] for row in source.solve("descendants", path, start=term)]
        roles = dict.fromkeys(below, "descendant") | roles
    classes = [term for term in roles if term not in others]
    edges = dict(_lineage(source, classes, path, tops))
    if tops - others.keys():
        edges = dict(_below(edges, tops, classes))
    if relations := roles.keys() & others.keys():
        above = {
            relation: [parent for parent in parents if parent in others]
            for relation, parents in source.values(RDFS.subPropertyOf).items()
            if relation not in tops
        }
        for relation in reachable(relations, along(above)):
            edges[relation] = [(OL.is_a, parent) for parent in above.get(relation, ())]
    if not intermediates:
        return _shortened(edges, lambda term: term in roles or not edges[term]), roles
    return edges, roles


def _other_kinds(source: Ontology) -> dict[str, str]:
    """The ontology's relations and individuals, each with its type."""
    kinds = [OWL.NamedIndividual, OWL.AnnotationProperty, OWL.DatatypeProperty, OWL.ObjectProperty]
    rows = source.solve("statements_about", property=[RDF.type], value=kinds)
    found = {term: kind for term, _, kind in sorted(rows, key=lambda row: kinds.index(row[2]))}
    about = {"subject": sorted(found), "property": [RDF.type], "value": [OL.Term]}
    punned = {row[0] for row in source.solve("statements_about", **about)} if found else ()
    return {term: kind for term, kind in found.items() if term not in punned}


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


def body(source: Ontology, origin: str, edges: Edges) -> Iterator[Triple]:
    # Labels that differ from source to source let several modules join one ontology.
    label = f"_:m{source.dataset.key[:8]}"
    notes = [triple for triple in _statements(source, edges) if _is_annotation(triple[1])]
    marked = {term for term, predicate, _ in notes if predicate == IMPORTED_FROM}
    notes += [(term, IMPORTED_FROM, origin) for term in edges if term not in marked]
    for number, (triple, said) in enumerate(sorted(_annotated_notes(source, edges))):
        notes += annotated(triple, f"{label}a{number}", said)
    yield from notes

    links = sorted((term, *edge) for term in edges for edge in edges[term])
    kinds = _other_kinds(source)
    yield from ((term, RDF.type, kinds.get(term, OWL.Class)) for term in edges)
    for number, (term, relation, parent) in enumerate(links):
        if relation != OL.is_a:
            node = f"{label}r{number}"
            yield node, RDF.type, OWL.Restriction
            yield node, OWL.onProperty, relation
            yield node, OWL.someValuesFrom, parent
        below = RDFS.subPropertyOf if term in kinds else RDFS.subClassOf
        yield term, below, parent if relation == OL.is_a else node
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
