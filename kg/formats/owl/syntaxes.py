"""OWL/XML, functional and Manchester syntax, parsed by Horned-OWL."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import accumulate

import pyhornedowl

from kg.errors import InputError
from kg.formats.files import File, open_text, write_text
from kg.formats.obo.axioms import Axioms
from kg.formats.obo.tags import BUILT_IN_ANNOTATIONS, is_reserved
from kg.formats.owl.functional_layout import Layout, spelling_of
from kg.formats.owl.functional_writer import FunctionalWriter
from kg.formats.owl.horned_triples import TripleBuilder
from kg.formats.owl.masked_iris import masked, unmasked
from kg.formats.owl.model import Note, OwlGraph
from kg.formats.rdf.rdfxml_writer import legal_in_xml
from kg.formats.rdf.reader import tallied
from kg.formats.rdf.terms import BUILT_IN_PREFIXES, own_prefixes, usable_prefixes
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.formats.xml_input import MAX_DEPTH, plain_xml
from kg.vocab import OWL

_SYNTAXES = {"functional": "ofn", "manchester": "omn"}
_NAMES = {"ofn": "OWL functional syntax", "owx": "OWL/XML", "omn": "OWL Manchester syntax"}
_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"|<[^<>\s]*+>|#.*|([()])', re.ASCII)
_XML_PREFIX = {"xml": "http://www.w3.org/XML/1998/namespace"}
_STEPS = {"(": 1, ")": -1, "": 0}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    if format == "owlxml":
        with plain_xml(path) as stream:
            ontology = _open(stream.read().decode(), "owx", str(path))
    else:
        with open_text(path) as text:
            ontology = _open_text(document := text.read(), _SYNTAXES[format], str(path))
    report.prefixes.update(
        own_prefixes((name, unmasked(base)) for name, base in ontology.prefix_mapping)
    )
    axioms = Axioms("b")
    builder = TripleBuilder(axioms)
    if components := ontology.get_components():
        builder.add(components, builder.header(ontology))
    stated = axioms.take()
    implied = list(axioms.declarations(builder.declared))
    if format == "functional":
        report.spelling = spelling_of(document, {s for s, _, _ in implied} - builder.declared)
    yield from tallied(iter(stated + implied), path, report)


def add_axioms(document: str, place: str, axioms: Axioms, ontology: str) -> set[str]:
    """Add those of a document in functional syntax. Returns the entities that it declares."""
    builder = TripleBuilder(axioms)
    builder.add(_open_text(document, "ofn", place).get_components(), ontology)
    return builder.declared - BUILT_IN_ANNOTATIONS


def _open_text(document: str, syntax: str, place: str) -> pyhornedowl.PyIndexedOntology:
    depths = list(accumulate(map(_STEPS.__getitem__, _BRACKETS.findall(document)), initial=0))
    # The parser recurses, and a stack overflow would end the process.
    if max(depths) > MAX_DEPTH:
        raise InputError(f"{place} nests more than {MAX_DEPTH} deep, which no ontology needs.")
    if depths[-1] > 0:
        raise InputError(f"{place} is cut off: a bracket is never closed. Get the whole of it.")
    if syntax == "omn":
        return _open(document, syntax, place)
    usual = "".join(
        f"Prefix({prefix}:=<{base}>)"
        for prefix, base in BUILT_IN_PREFIXES.items()
        if not re.search(rf"Prefix\s*\(\s*{prefix}:", document)
    )
    return _open(usual + document, "ofn", place)


def _open(document: str, syntax: str, place: str) -> pyhornedowl.PyIndexedOntology:
    if syntax != "owx":
        document = masked(document)
    try:
        return pyhornedowl.open_ontology_from_string(document, syntax)  # type: ignore[arg-type]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A Rust panic is no Exception.
        raise InputError(_explain(str(error), document, syntax, place)) from error


def _explain(error: str, document: str, syntax: str, place: str) -> str:
    if found := re.search(r"Pos\((\d+)\)|ByteSpan\((\d+)|BytePosition\((\d+)", error):
        before = document.encode()[: int(found[found.lastindex or 0])]
        line = before.count(b"\n") + 1
        place += f", line {line}"
    reason = re.search(r'ValidityError\("(.*?)",', error)
    return f"{place}: not readable as {_NAMES[syntax]}{f' ({reason[1]})' if reason else ''}."


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    graph = OwlGraph(triples)
    writer = FunctionalWriter(graph, report)
    ontology = graph.ontology()
    names = [ontology, *graph.values(ontology, OWL.versionIRI)[:1]] if ontology[:1] == "<" else []
    header = list(graph.axioms(ontology)) if ontology else []
    axioms = [a for s in graph.statements if s != ontology for a in graph.axioms(s)]
    structure = {OWL.imports, OWL.versionIRI}
    axioms += [
        a for a in header if is_reserved(a[1]) and a[1] not in structure and a[2] != OWL.Ontology
    ]
    opening = [
        "Ontology(" + "\n".join(names),
        *(f"Import({axiom.value})" for axiom in header if axiom.predicate == OWL.imports),
    ]
    notes = writer.annotations(
        Note(*axiom[1:]) for axiom in header if not is_reserved(axiom[1]) and axiom[2][0] != "_"
    )
    if format == "owlxml":
        for axiom in header:
            if axiom.notes:
                report.warn("dropped annotations on the ontology's annotations", axiom.sketch())
        # Given prefixes, Horned-OWL puts prefixed names where OWL/XML wants whole IRIs.
        document = "\n".join([*opening, *notes, *writer.lines(axioms), ")"])
        parsed = _open(legal_in_xml(document, report), "ofn", f"The OWL for {path}")
        document = unmasked(parsed.save_to_string("owx"), escape).replace("\r", "&#13;")
    else:
        prefixes = usable_prefixes(report.prefixes.items()) | BUILT_IN_PREFIXES | _XML_PREFIX
        layout = Layout(graph, prefixes, report.spelling)
        document = layout.document(opening, notes, writer.written(axioms))
    with write_text(path) as out:
        out.write(document + "\n")
