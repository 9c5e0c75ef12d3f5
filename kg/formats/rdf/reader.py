"""Reading RDF/XML, Turtle, N-Triples and JSON-LD with Oxigraph's parsers."""

import codecs
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import quote

import pyoxigraph
from pyoxigraph import RdfFormat

from kg.errors import InputError
from kg.formats.files import File, open_bytes
from kg.formats.json_input import read_json
from kg.formats.owl.vocabulary import CLASS_TYPES
from kg.formats.rdf.terms import own_prefixes, valid_language
from kg.formats.report import Report
from kg.formats.triples import Triple, iri, text, value_of
from kg.formats.xml_input import plain_xml
from kg.vocab import OWL, RDF

_SYNTAXES = {
    "rdfxml": RdfFormat.RDF_XML,
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "jsonld": RdfFormat.JSON_LD,
}
_OBO_SITE = re.compile(r"https?://purl\.(obolibrary\.)?org/obo/")
COUNTED_AS = {
    **dict.fromkeys(CLASS_TYPES, "terms"),
    OWL.ObjectProperty: "relations",
    OWL.NamedIndividual: "instances",
}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    with _source(path, format, report) as stream:
        yield from tallied(_parse(stream, format, path, report), path, report)


def tallied(triples: Iterator[Triple], path: File, report: Report) -> Iterator[Triple]:
    """The triples, with their entities and version noted in the report. None is an error."""
    triple, ontologies, versions = None, [], {}
    entities: dict[str, set[str]] = defaultdict(set)
    a, describing = RDF.type, {RDF.type, OWL.versionIRI, OWL.versionInfo}
    for triple in triples:
        yield triple
        if triple[1] in describing:
            subject, predicate, value = triple
            if predicate != a:
                versions[subject, predicate] = value_of(value)
            elif value == OWL.Ontology:
                ontologies.append(subject)
            elif value in COUNTED_AS and subject[0] == "<":
                entities[COUNTED_AS[value]].add(subject)
    report.read.update({noun: len(names) for noun, names in entities.items()})
    if triple is None:
        raise InputError(f"{path} holds no statements. Check the file and its format.")
    for ontology in ontologies[:1]:
        version = versions.get((ontology, OWL.versionInfo))
        report.version = version or versions.get((ontology, OWL.versionIRI), "")


def _parse(stream: IO[bytes], format: str, path: File, report: Report) -> Iterator[Triple]:
    # Relative IRIs must not bring the user's folder names into the data.
    base = "file:///" + quote(Path(path).name)
    terms, is_first = _Terms(report), format == "rdfxml"
    try:
        quads = pyoxigraph.parse(stream, _SYNTAXES[format], base_iri=base, lenient=True)
        for subject, predicate, value, _ in quads:
            if is_first:  # XML's prefixes are gone once its root element has ended.
                is_first = False
                report.prefixes.update(_prefix_for_terms(quads.prefixes, str(subject)[1:-1]))
            if isinstance(value, pyoxigraph.Literal):
                target = str(value)
                if (language := value.language) is not None:
                    target = text(value.value) + terms["@" + language]
                elif target[-1] != '"':
                    target = text(value.value) + terms[f"^^{value.datatype}"]
            elif isinstance(value, pyoxigraph.Triple):
                report.warn("skipped an RDF 1.2 triple term, which OWL lacks", str(value))
                continue
            else:
                target = terms[str(value)]
            yield terms[str(subject)], terms[str(predicate)], target
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        reason = error.msg.partition(": ")[2] if error.lineno else error.msg
        advice = "If it is cut off, download it again."
        if "remote context" in error.msg.lower() or "LoadDocumentCallback" in error.msg:
            reason, advice = "its @context is a URL", "Put the context itself in the file."
        raise InputError(
            f"{path}{line}: not readable as {_SYNTAXES[format].name} "
            f"({(reason or error.msg)[:200]}). {advice}"
        ) from error
    report.prefixes.update(own_prefixes(quads.prefixes.items()))


def _prefix_for_terms(declared: dict[str, str], ontology: str) -> dict[str, str]:
    """The prefix of the namespace of an ontology, which is the first thing that its file describes.

    XML's other prefixes are made up for writing properties, and may clash with OBO's id spaces.
    """
    home = ontology.rstrip("#/")
    return {
        prefix: base
        for prefix, base in own_prefixes(declared.items()).items()
        if base in (f"{home}#", f"{home}/") and not _OBO_SITE.match(base)
        if not re.fullmatch(r"ns\d+", prefix)
    }


class _Terms(dict[str, str]):
    """Checks each IRI, blank node and literal suffix once."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def __missing__(self, term: str) -> str:
        if term[0] == "_":
            checked = f"_:b{len(self)}"
        elif term[0] == "^":
            checked = "" if term[2:] == RDF.langString else "^^" + self[term[2:]]
        elif term[0] == "@":
            checked = self._language(term[1:])
        elif (checked := iri(term[1:-1])) != term:
            self.report.warn("percent-encoded an IRI that is not valid", term[1:-1])
        self[term] = checked
        return checked

    def _language(self, tag: str) -> str:
        if language := valid_language(tag):
            return "@" + language
        if tag:
            self.report.warn("dropped a language tag that is not valid", tag)
        return ""


@contextmanager
def _source(path: File, format: str, report: Report) -> Iterator[IO[bytes]]:
    if format == "rdfxml":
        with plain_xml(path, rdf=report) as document:
            yield document
    elif format == "jsonld":
        yield io.BytesIO(json.dumps(read_json(path)).encode())
    else:
        with open_bytes(path) as stream:
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            yield stream
