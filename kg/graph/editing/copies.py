"""Saving what was edited in rdflib or owlready2, and merging new statements into an ontology.

Only the difference is written, so the gate judges the edit and not the faults that were loaded.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from kg.errors import ConflictError, InputError
from kg.formats.owl.imports import Imported
from kg.formats.owl.model import OwlGraph
from kg.formats.rdf.blank_nodes import referrers, stable_labels
from kg.formats.rdf.statements import by_subject
from kg.formats.triples import AXIOM_PARTS, Triple, apart, iri, literal, parse_literal, text
from kg.graph.change import Change
from kg.graph.dataset import Dataset, check_name
from kg.graph.default_graph import visible
from kg.graph.editing.statements import Statements, around, built_of
from kg.graph.exporting import as_owl
from kg.graph.kinds import kind_named
from kg.graph.updates.graph_edits import GraphEdits
from kg.graph.updates.orphaned_axioms import match_listed, without_orphans
from kg.graph.view import View
from kg.vocab import DEFINITION, OL, OWL, RDF, RDFS, XSD

T = TypeVar("T")

# The attribute in which a copy holds the key of each dataset that it was made from.
_ORIGIN = "_ontoloom_origin"
# owlready2's own ontologies: for what has no home, and for what its reasoners infer.
_ANONYMOUS, _INFERRED = "http://anonymous/", "http://inferrences/"


class Copy(NamedTuple):
    triples: list[Triple]
    origin: Mapping[str, str]
    library: str


def marked(copy: T, view: View, names: Sequence[str]) -> T:
    datasets = [view.dataset(name) for name in names] or visible(view.datasets.values())
    setattr(copy, _ORIGIN, {dataset.name: dataset.key for dataset in datasets})
    return copy


def remark(edited: Any, saved: Dataset) -> None:
    """After a save, so that the same copy can be edited and saved again."""
    if saved.name in (origin := getattr(getattr(edited, "world", edited), _ORIGIN, {})):
        origin[saved.name] = saved.key


def read_copy(edited: Any) -> Copy | None:
    """None if it is neither library's. A library that was never imported made no such object."""
    rdflib, owlready2 = sys.modules.get("rdflib"), sys.modules.get("owlready2")
    if rdflib and isinstance(edited, rdflib.Graph):
        found = edited.quads() if edited.context_aware else edited
        triples = [(_term(s), _term(p), _term(o)) for s, p, o, *_ in found]
        return Copy(_tidied(triples), getattr(edited, _ORIGIN, {}), "rdflib")
    if owlready2 and isinstance(edited, owlready2.World | owlready2.Ontology):
        world = getattr(edited, "world", None) or edited
        origin = getattr(world, _ORIGIN, {})
        ontologies = set(world.ontologies.values()) if origin or world is edited else {edited}
        return Copy(_tidied(_world_triples(world, ontologies)), origin, "owlready2")
    return None


def _term(node: Any) -> str:
    import rdflib

    if isinstance(node, rdflib.Literal):
        if node.language:
            return f"{text(node)}@{node.language.lower()}"
        datatype = iri(str(node.datatype)) if node.datatype else ""
        return literal(str(node), "" if datatype == XSD.string else datatype)
    if isinstance(node, rdflib.BNode):
        return f"_:b{node.encode().hex()}"
    if not isinstance(node, rdflib.URIRef) or ":" not in node:
        raise InputError(f"{node!r} is neither a whole IRI, a blank node nor a literal.")
    return iri(str(node))


def _world_triples(world: Any, ontologies: Iterable[Any]) -> list[Triple]:
    triples: list[Triple] = []
    graph = world.as_rdflib_graph()
    for ontology in ontologies:
        if ontology.base_iri != _INFERRED:
            triples += [(_term(s), _term(p), _term(o)) for s, p, o in graph.get_context(ontology)]
    made_up = (f"<{_ANONYMOUS[:-1]}", f"<{OL.base}graph/")
    return [t for t in triples if not (t[2] == OWL.Ontology and t[0].startswith(made_up))]


def _tidied(triples: list[Triple]) -> list[Triple]:
    """Without the expressions that nothing uses, as removing a link to a restriction leaves."""
    for subject, predicate, _ in triples:
        if subject[0] == '"' or predicate[0] != "<":
            raise InputError(f"RDF has no statement that starts {subject} {predicate}.")
    blank = [triple for triple in triples if triple[0][0] == "_"]
    owl, match, used = OwlGraph(blank), match_listed(blank), {o for _, _, o in triples}
    unused = {
        node
        for node in owl.statements.keys() - used
        if owl.parts(node) and not any(owl.axioms(node))
    }
    loose = {s for node in unused for s, _, _ in built_of(match, node)}
    shared = {o for s, _, o in triples if o in loose and s not in loose}
    loose -= {s for node in shared for s, _, _ in built_of(match, node)}
    return [triple for triple in triples if triple[0] not in loose]


@lru_cache(4096)
def _by_value(term: str) -> str:
    """Each library respells numbers and dates in a way of its own."""
    import rdflib

    value, datatype, _ = parse_literal(term)
    if datatype == XSD.string:
        return text(value)
    known = rdflib.term.XSDToPython.get(rdflib.URIRef(datatype[1:-1]))
    if datatype == XSD.boolean:
        return literal(value.lower() in ("true", "1"))
    try:
        parsed = known(value) if known else None
    except (ValueError, ArithmeticError):
        return term
    if isinstance(parsed, int):
        return literal(parsed)
    spelling = repr(float(value)) if datatype in (XSD.decimal, XSD.double, XSD.float) else parsed
    return literal(str(spelling), datatype) if parsed is not None else term


def _keyed(triples: Sequence[Triple]) -> dict[Triple, list[Triple]]:
    """The triples under keys that are equal in any copy. Equal nodes are numbered in order."""

    def plain(value: str) -> str:
        if value[0] != '"':
            return value
        if value[-1] == ">":
            return _by_value(value)
        words, _, language = parse_literal(value)
        return text(words) + f"@{language.lower()}" * bool(language)

    usual = [(s, p, plain(o)) for s, p, o in triples]
    blank = [triple for triple in usual if "_" in (triple[0][0], triple[2][0])]
    statements = by_subject(blank)
    nodes = dict.fromkeys(end for s, _, o in blank for end in (s, o) if end[0] == "_")
    label = stable_labels(nodes, statements, referrers(statements)).get
    keyed = defaultdict(list)
    for (s, p, o), triple in zip(usual, triples, strict=True):
        keyed[label(s, s), p, label(o, o)].append(triple)
    return keyed


def _lacking(
    these: Mapping[Triple, list[Triple]], those: Mapping[Triple, list[Triple]]
) -> list[Triple]:
    return [triple for key, triples in these.items() if key not in those for triple in triples]


def save_copy(edits: GraphEdits, copy: Copy, name: str, *, replace: bool) -> None:
    change = edits.change
    check_name(name)
    if not copy.triples:
        raise InputError(f"There is nothing to save. To remove {name}, drop it.")
    sources = [change.datasets[source] for source in copy.origin if source in change.datasets]
    if name in copy.origin and name in change.datasets:
        if change.datasets[name].key != copy.origin[name] and not replace:
            raise ConflictError(
                f"{name} has changed since it was copied, and saving would undo that. Edit a new "
                "copy, or overwrite it with replace=True."
            )
        return _save_difference(edits, copy, change.datasets[name], sources)
    change.check_new_name(name, replace=replace)
    if facts := [source for source in sources if not kind_named(source.kind).is_owl]:
        raise InputError(
            f"The copy holds the {facts[0].kind} {facts[0].name}, which can be saved only under "
            "that name."
        )
    if len(sources) == 1:
        return _save_difference(edits, copy, _duplicate(change, sources[0], name), [])
    if (old := change.datasets.get(name)) and old.kind == "ontology" and not sources:
        return _save_difference(edits, copy, old, [])
    change.make_room(name, replace=True)
    return edits.add(OL[f"graph/{name}"], copy.triples)


def _duplicate(change: Change, source: Dataset, name: str) -> Dataset:
    own = list(change.own_triples(source))
    imported = Imported(list(change.imported_triples(source)), list(source.imports))
    change.make_room(name, replace=True)
    details: dict[str, Any] = {"source": source.source, "summary": source.summary}
    return change.write(
        name, source.kind, own, prefixes=source.prefixes, imported=imported, **details
    )


def _save_difference(
    edits: GraphEdits, copy: Copy, dataset: Dataset, sources: list[Dataset]
) -> None:
    change, statements = edits.change, Statements(edits, dataset)
    own = statements.all_own()

    def as_copied(source: Dataset) -> Iterable[Triple]:
        return as_owl(change, source) if copy.library == "owlready2" else change.triples(source)

    beside = list(change.imported_triples(dataset))
    if dataset.kind != "ontology":
        beside += set(as_copied(dataset)).difference(own)
    for place, other in enumerate(sources):
        if other.name != dataset.name:
            beside += apart(as_copied(other), f"o{place}")
    before, after = _keyed(beside + own), _keyed(copy.triples)
    mine, lost = set(own), _lacking(before, after)
    # A copy has its imports merged, and so never had the statements that name them.
    hidden = {
        t
        for t in lost
        if t[1] == OWL.imports and (t[2] in dataset.imports or copy.library == "owlready2")
    }
    foreign = set(lost) - mine - hidden
    if foreign and copy.origin:
        shown = " ".join(
            term if term[0] != "<" else change.prefixes.contract(term) for term in min(foreign)
        )
        raise ConflictError(
            f"The copy no longer says {shown}, which is not {dataset.name}'s own statement. It "
            "comes from an import or another dataset, and must be changed there."
        )
    statements.removed += [triple for triple in lost if triple in mine and triple not in hidden]
    stated = set(_without_stale_notes(copy.triples) if copy.origin else copy.triples)
    statements.add_new(triple for triple in _lacking(after, before) if triple in stated)
    statements.apply()


def _without_stale_notes(triples: list[Triple]) -> Sequence[Triple]:
    """A copy keeps the annotations of what was removed from it, and they would state it again."""
    parts: dict[str, dict[str, str]] = defaultdict(dict)
    for axiom, predicate, value in triples:
        if predicate in AXIOM_PARTS:
            parts[axiom][predicate] = value
    whole = ([said[part] for part in AXIOM_PARTS] for said in parts.values() if len(said) == 3)
    return without_orphans([*triples, *((s, p, o) for s, p, o in whole)], triples)


def merge(edits: GraphEdits, triples: Iterable[Triple], name: str, *, replace: bool) -> None:
    """Add what the ontology does not say yet. A label or definition is one to a term."""
    statements = Statements(edits, edits.change.pick("ontology", name))
    given = list(triples)
    headers = [s for s, p, o in given if (p, o) == (RDF.type, OWL.Ontology)]
    header = set(around(match_listed(given), headers))
    given = [triple for triple in given if triple not in header]
    terms = dict.fromkeys(s for s, _, _ in given if s[0] == "<")
    held = around(statements.imported, terms) + (own := around(statements.own, terms))
    new = _lacking(_keyed(given), _keyed(held))
    worded = {key: triple for triple in new if (key := _wording(triple))}
    mine, kept = set(own), set(given)
    for triple in held:
        if (key := _wording(triple)) in worded and triple not in kept:
            if not replace or triple not in mine:
                noun = "label" if triple[1] == RDFS.label else "definition"
                remedy = "overwrite it with --replace" if triple in mine else "change the import"
                raise ConflictError(
                    f"{edits.change.prefixes.contract(triple[0])} has the {noun} {triple[2]}, and "
                    f"would get {worded[key][2]} too. Choose another id, or {remedy}."
                )
            statements.removed.append(triple)
    statements.add_new(new)
    statements.apply()


def _wording(triple: Triple) -> tuple[str, str, str] | None:
    subject, predicate, value = triple
    if predicate not in (RDFS.label, DEFINITION) or subject[0] != "<" or value[0] != '"':
        return None
    return subject, predicate, parse_literal(value).language.lower() or "en"
