"""What the files of a release hold: everything, the ontology's own axioms, or a simple graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import chain

from kg.formats.identifiers import Prefixes
from kg.formats.obo.tags import is_reserved
from kg.formats.owl.constructs import DECLARATIONS, SWRL, SYMMETRIC
from kg.formats.owl.ownership import own_terms
from kg.formats.owl.vocabulary import CLASS_TYPES, is_built_in
from kg.formats.triples import Triple, iri
from kg.progress import counted, log
from kg.reachability import along, nearest
from kg.reasoning.axioms import names
from kg.release.checksums import VARIANTS
from kg.release.classification import Classification
from kg.release.header import Identity
from kg.vocab import DC, OBO, OIO, OWL, RDF, RDFS, SKOS

BASE_MODULE = OBO.IAO_8000001

_IN_OBO_HEADER = {OIO.SubsetProperty, OIO.SynonymTypeProperty}
_RELATIONS = {OWL.ObjectProperty, OWL.DatatypeProperty}
_DEFINING = {OWL.equivalentClass, OWL.intersectionOf, OWL.unionOf, OWL.disjointUnionOf}
_SKOS_LINKS = {SKOS.broader, SKOS.narrower}


def contents_of(
    identity: Identity, own: list[Triple], imported: list[Triple], *, variants: bool
) -> dict[str, list[Triple]]:
    """The triples of each file, by its stem. A variant has no variants of its own."""
    edited = {subject for subject, _, _ in own}
    made = _Variants(own + imported, iri(identity.address), edited)
    contents = {identity.id: made.full()}
    if variants and identity.id.rpartition("-")[2] not in VARIANTS:
        for name, triples in zip(VARIANTS, (made.base(), made.simple()), strict=True):
            contents[f"{identity.id}-{name}"] = identity.variant(name, triples)
    return contents


class _Variants:
    """`header` is the ontology's node, and `edited` has the subjects of its own file."""

    def __init__(self, triples: list[Triple], header: str, edited: set[str]) -> None:
        self._classified = Classification(triples)
        self._graph, self._header = self._classified.graph, header
        self._edited = edited

    def full(self) -> list[Triple]:
        classified = self._classified
        links = classified.reduced(classified.links)
        joined = {below for below, above in links if above[0] == "and" and isinstance(below, str)}
        joined -= {below for below, above in links if isinstance(above, str)}
        if orphans := sorted(map(Prefixes().contract, joined and joined & self._own)):
            log.warning(
                "OBO and JSON give no parent to %s, such as %s, whose parent is stated only inside "
                "a conjunction. State each part as a superclass of its own.",
                counted(len(orphans), "term"),
                orphans[0],
            )
        return classified.triples(classified.others, links)

    def base(self) -> list[Triple]:
        """What is asserted of its own terms, for others to import and reason over."""
        kept = self._graph.whole(self._own_statements)
        used = _iris(kept) | self._edited
        headings = {e for e in used - self._own if self._is_in_obo_header(e)}
        kept += self._graph.whole(s for s in self._classified.asserted if s[0] in headings)
        kept += [(self._header, DC.type, BASE_MODULE), (DC.type, RDF.type, OWL.AnnotationProperty)]
        return self._declared(kept)

    def simple(self) -> list[Triple]:
        """Its own terms with the reasoned links among them, and no logical definitions."""
        classified, graph = self._classified, self._graph
        used = _iris(graph.whole(self._own_statements)) | self._edited
        relations = {e for e in used if not _RELATIONS.isdisjoint(graph.values(e, RDF.type))}
        inside = self._own | relations

        def is_inside(terms: Iterable[str]) -> bool:
            return all(term in inside or is_built_in(term) for term in terms)

        def stays(statement: Triple) -> bool:
            subject, predicate, _ = statement
            if subject not in inside or predicate in _DEFINING:
                return False
            is_logical = is_reserved(predicate) or predicate in _SKOS_LINKS
            is_term = predicate != RDF.type or statement[2] not in CLASS_TYPES
            return not (is_logical and is_term) or is_inside(self._mentioned(statement))

        links = [link for link in classified.links if is_inside(names(("link", *link)))]
        named = [(a, b) for a, b in classified.links if isinstance(a, str) and isinstance(b, str)]
        links += (classified.add_parent(*pair) for pair in _bridges(named, self._own))
        links = classified.reduced(dict.fromkeys(links))
        statements = [*self._header_statements, *filter(stays, classified.others)]
        narrower = [(s, o) for s, p, o in classified.others if p == RDFS.subPropertyOf]
        statements += ((s, RDFS.subPropertyOf, o) for s, o in _bridges(narrower, relations))
        kept = classified.triples(statements, links)
        described = inside
        while more := {e for e in _iris(kept) - described if self._is_annotation_property(e)}:
            kept += graph.whole(s for s in classified.others if s[0] in more)
            described = described | more
        return self._declared(kept)

    @cached_property
    def _own(self) -> set[str]:
        typed = [(s, o) for s, p, o in self._classified.others if p == RDF.type and s[0] == "<"]
        entities = {s for s, _, _ in self._classified.asserted if s[0] == "<"} - {self._header}
        classes = {entity for entity, kind in typed if kind in CLASS_TYPES}
        own = own_terms(self._header[1:-1], entities)
        is_told_by_iri = own != entities and not own.isdisjoint(classes)
        return own if is_told_by_iri else entities & self._edited

    @cached_property
    def _header_statements(self) -> list[Triple]:
        pairs = self._graph.statements[self._header]
        return [(self._header, *pair) for pair in pairs if pair[0] != OWL.imports]

    @cached_property
    def _own_statements(self) -> list[Triple]:
        """Those about its own terms, and the general axioms and rules that mention one."""
        own, statements = self._own, list(self._header_statements)
        is_own: dict[str, bool] = {}
        for statement in self._classified.asserted:
            if (subject := statement[0])[0] == "_":
                if self._graph.parts(subject) or subject not in is_own:
                    is_own[subject] = not own.isdisjoint(self._mentioned(statement))
                statements += [statement] * is_own[subject]
            elif subject in own or (statement[1] in SYMMETRIC and statement[2] in own):
                statements.append(statement)
        return self._graph.distinct(statements)

    def _mentioned(self, statement: Triple) -> set[str]:
        triples = self._graph.whole([statement], notes=False)
        return {term for s, _, o in triples for term in (s, o) if term[0] == "<"}

    def _is_in_obo_header(self, entity: str) -> bool:
        return not _IN_OBO_HEADER.isdisjoint(self._graph.values(entity, RDFS.subPropertyOf))

    def _is_annotation_property(self, entity: str) -> bool:
        return self._graph.property_kinds.get(entity) == "Annotation"

    def _declared(self, triples: list[Triple]) -> list[Triple]:
        declarations = [
            (entity, RDF.type, kind)
            for entity in _iris(triples)
            for kind in self._graph.values(entity, RDF.type)
            if kind in DECLARATIONS or kind == SWRL.Variable
        ]
        return list(dict.fromkeys(triples + declarations))


def _iris(triples: Iterable[Triple]) -> set[str]:
    return {term for term in set(chain.from_iterable(triples)) if term[0] == "<"}


def _bridges(pairs: Iterable[tuple[str, str]], kept: set[str]) -> Iterator[tuple[str, str]]:
    """Links from each kept term to the kept ancestors that it reaches only through others."""
    parents = defaultdict(list)
    for term, parent in pairs:
        parents[term].append(parent)
    beyond = cache(lambda gone: set(nearest(gone, along(parents), kept.__contains__)))
    for term in kept & parents.keys():
        for gone in set(parents[term]) - kept:
            yield from ((term, ancestor) for ancestor in beyond(gone) - {term})
