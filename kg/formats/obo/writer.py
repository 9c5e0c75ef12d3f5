"""Writing OWL as OBO 1.4. What no clause can say goes into the `owl-axioms` header."""

import re
from collections.abc import Iterable, Iterator

from kg.formats.files import File, write_text
from kg.formats.obo import syntax, tags
from kg.formats.obo.document import STUB
from kg.formats.obo.from_owl import Clause
from kg.formats.obo.ids import RELATION_PREFIXES, UNNAMED, Ids, data_version, ontology_name
from kg.formats.obo.stanzas import Stanzas
from kg.formats.owl.functional_writer import FunctionalWriter
from kg.formats.owl.model import Axiom, OwlGraph, shorten
from kg.formats.owl.skos import concepts_as_classes
from kg.formats.rdf.terms import usable_prefixes
from kg.formats.report import Report
from kg.formats.triples import Triple, value_of
from kg.vocab import OBO, OIO, OWL, RDF, RDFS

_HEADER_ORDER = (
    *("format-version", "data-version", "date", "saved-by", "auto-generated-by", "subsetdef"),
    *("synonymtypedef", "default-namespace", "namespace-id-rule", "idspace", "", "remark"),
    *("import", "ontology", "property_value", "owl-axioms"),
)
_STANZA_ORDER = (
    *("is_anonymous", "name", "namespace", "alt_id", "def", "comment", "subset", "synonym"),
    *("xref", "property_value", "instance_of", "domain", "range", "builtin", "holds_over_chain"),
    *("is_anti_symmetric", "is_cyclic", *tags.CHARACTERISTICS, "is_a", "intersection_of"),
    *("union_of", "equivalent_to", "disjoint_from", "inverse_of", "transitive_over"),
    *("equivalent_to_chain", "disjoint_over", "relationship", "is_obsolete", "replaced_by"),
    *("consider", "created_by", "creation_date", "expand_assertion_to", "expand_expression_to"),
    *("is_metadata_tag", "is_class_level"),
)
_RANKS = {tag: rank for rank, tag in enumerate(_STANZA_ORDER)}
_TERM_RANKS = {**_RANKS, "property_value": _RANKS["relationship"] + 0.5}
_HEADINGS = {"Term": "Term", "Typedef": "Typedef", "Metadata": "Typedef", "Instance": "Instance"}
_HEADER_TAGS = {predicate: tag for tag, predicate in tags.HEADER_PROPERTIES.items()}
_STRUCTURED_TAGS = {"import", "ontology", "idspace", "owl-axioms", "property_value", "version"}
_STRUCTURED_TAGS |= {"data-version", "subsetdef", "synonymtypedef", *tags.HEADER_PROPERTIES}
_ONCE = {"format-version", "date", "saved-by", "auto-generated-by", "default-namespace"}
_HEADER_DATE = re.compile(r"[0-3]\d:[01]\d:\d{4} [0-2]\d:[0-5]\d")


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    graph = OwlGraph(concepts_as_classes(triples, report))
    ontology = graph.ontology()
    name = ontology_name(ontology) if ontology[:1] == "<" else UNNAMED
    idspaces = {
        prefix: base
        for prefix, base in usable_prefixes(report.prefixes.items()).items()
        if (prefix, base) != ("obo", OBO.base)
    }
    stanzas = Stanzas(graph, Ids(name, idspaces), report, ontology)
    stanzas.fill()
    header = [Clause("idspace", f"{prefix} {base}") for prefix, base in idspaces.items()]
    header += [Clause("ontology", syntax.write_text(name))] * (name != UNNAMED)
    header += _ontology_clauses(stanzas, ontology, name)
    header += _declarations(stanzas)
    _add_bare_stanzas(stanzas)
    header += _owl_axioms(stanzas, report)
    with write_text(path) as out:
        out.writelines(f"{tag}: {value}\n" for tag, value in sorted(set(header), key=_in_header))
        out.writelines(_render(stanzas, dict(header).get("default-namespace", "")))


def _in_header(clause: Clause) -> tuple[int, str, str, str]:
    rank = _HEADER_ORDER.index(clause.tag if clause.tag in _HEADER_ORDER else "")
    return rank, clause.tag, clause.value.lower(), clause.value


def _ontology_clauses(stanzas: Stanzas, ontology: str, name: str) -> list[Clause]:
    clauses, found = stanzas.clauses, list[Clause]()
    for axiom in stanzas.graph.axioms(ontology) if ontology else ():
        _, predicate, value, notes = axiom
        tag = _HEADER_TAGS.get(predicate) or _header_tag(predicate, value)
        if predicate == OWL.versionIRI and value[0] == "<" and "data-version" not in dict(found):
            found.append(Clause("data-version", syntax.write_text(data_version(name, value))))
        elif predicate == OWL.imports and value[0] == "<":
            found.append(Clause("import", re.sub("^file:(?!/)", "", value[1:-1])))
        elif tag and value[0] == '"' and value_of(value).strip():
            if tag in _ONCE and tag in dict(found):
                found += filter(None, [clauses.property_value(axiom, "")])
            else:
                write = syntax.write_id if tag == "default-namespace" else syntax.write_text
                qualifiers = syntax.write_qualifiers(clauses.qualifiers(notes))
                found.append(Clause(tag, write(clauses.text(value)) + qualifiers))
        elif clause := clauses.property_value(axiom, ""):
            found.append(clause)
        elif value != OWL.Ontology:
            stanzas.leftover.append(axiom)
    return found + [Clause("format-version", "1.2")] * ("format-version" not in dict(found))


def _header_tag(predicate: str, value: str) -> str:
    tag = predicate[1:-1].removeprefix(OIO.base)
    if not re.fullmatch(r"[a-z][a-z_-]*", tag) or tag in _STRUCTURED_TAGS or tag in tags.OLD_TAGS:
        return ""
    return "" if tag == "date" and not _HEADER_DATE.fullmatch(value_of(value)) else tag


def _declarations(stanzas: Stanzas) -> Iterator[Clause]:
    """A `subsetdef` or `synonymtypedef` for each one that is declared or used."""
    graph, clauses = stanzas.graph, stanzas.clauses
    placed: set[Axiom] = set()
    for tag, parent, describes, used in (
        ("subsetdef", OIO.SubsetProperty, RDFS.comment, clauses.subsets),
        ("synonymtypedef", OIO.SynonymTypeProperty, RDFS.label, clauses.synonym_types),
    ):
        declared = [s for s in stanzas.in_header if parent in graph.values(s, RDFS.subPropertyOf)]
        for subject in {*declared, *used}:
            texts = [value for value in graph.values(subject, describes) if value[0] == '"'][:1]
            scopes = [
                value for value in graph.values(subject, OIO.hasScope) if value in tags.SCOPE_OF
            ]
            scopes = scopes[:1] if tag == "synonymtypedef" else []
            words = [clauses.id(subject), syntax.write_quoted("".join(map(clauses.text, texts)))]
            shown = " ".join(words + [tags.SCOPE_OF[scope] for scope in scopes])
            links = [a for a in graph.axioms(subject) if a[1:3] == (RDFS.subPropertyOf, parent)]
            for link in links:
                yield Clause(tag, shown + syntax.write_qualifiers(clauses.qualifiers(link.notes)))
            if not links:
                yield Clause(tag, shown + STUB)
            said = [(describes, t) for t in texts] + [(OIO.hasScope, s) for s in scopes]
            said.append((RDF.type, OWL.AnnotationProperty))
            placed.update(links, (Axiom(subject, *pair) for pair in said))
    others = [a for s in stanzas.in_header if s not in stanzas.kinds for a in graph.axioms(s)]
    stanzas.leftover = [axiom for axiom in stanzas.leftover + others if axiom not in placed]


def _add_bare_stanzas(stanzas: Stanzas) -> None:
    """An entity that is only declared needs a stanza unless a clause implies it."""
    graph, clauses = stanzas.graph, stanzas.clauses
    implied = {*clauses.mentioned, *graph.predicates}
    for subject, kind in stanzas.kinds.items():
        needed = subject not in implied or (kind == "Metadata" and subject in clauses.required)
        if needed and subject not in stanzas.stanzas:
            stanzas.stanzas[subject] = [Clause("is_metadata_tag", "true")] * (kind == "Metadata")


def _owl_axioms(stanzas: Stanzas, report: Report) -> list[Clause]:
    lines = FunctionalWriter(stanzas.graph, report).lines(stanzas.leftover)
    for line in lines:
        problem = "put axioms that OBO has no clause for into the owl-axioms header"
        report.warn(problem, shorten(line))
    document = "\n".join(["Ontology(", *lines, ")"])
    return [Clause("owl-axioms", syntax.write_text(document))] if lines else []


def _render(stanzas: Stanzas, default_namespace: str) -> Iterator[str]:
    ids = stanzas.clauses
    sections = ["Term", "Typedef", "Instance"]
    kinds = ids.required | {subject: stanzas.kinds[subject] for subject in stanzas.stanzas}
    order = sorted(
        (sections.index(_HEADINGS[kind]), ids.id(subject), subject)
        for subject, kind in kinds.items()
    )
    for section, identifier, subject in order:
        if subject not in stanzas.stanzas:
            yield f"\n[{sections[section]}]\nid: {identifier}{STUB}\n"
            continue
        ranks = _RANKS if section else _TERM_RANKS
        keyed = []
        for tag, value in stanzas.stanzas[subject]:
            if tag == "namespace" and value == default_namespace:
                continue
            # A text sorts before those that it is the start of, as in the OWLAPI's files.
            key = value.lower().replace('"', "\0")
            if tag == "intersection_of" and " " not in re.split(r" [{!]", value)[0]:
                key = "\0" + key
            elif tag == "xref" and section == 1 and stanzas.ids[value.split(" ")[0]] == subject:
                key = ("\uffff" if value.startswith(RELATION_PREFIXES) else "\0") + key
            keyed.append((ranks[tag], key, tag, value))
        lines = [f"{tag}: {value}\n" for _, _, tag, value in sorted(set(keyed))]
        yield f"\n[{sections[section]}]\nid: {identifier}\n{''.join(lines)}"
