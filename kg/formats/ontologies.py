"""Every ontology format as triples: one `read` and one `write`."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from types import ModuleType

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import Triple, without_collection

_READERS = {
    "obo": "obo.reader",
    "rdfxml": "rdf.reader",
    "turtle": "rdf.reader",
    "ntriples": "rdf.reader",
    "jsonld": "rdf.reader",
    "obographs": "obographs.reader",
    "owlxml": "owl.syntaxes",
    "functional": "owl.syntaxes",
    "manchester": "owl.syntaxes",
}
_WRITERS = {
    "obo": "obo.writer",
    "rdfxml": "rdf.rdfxml_writer",
    "turtle": "rdf.turtle_writer",
    "ntriples": "rdf.flat_writers",
    "jsonld": "rdf.flat_writers",
    "obographs": "obographs.writer",
    "owlxml": "owl.syntaxes",
    "functional": "owl.syntaxes",
}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    """The triples of a file. One whose first lines show that it is something else is refused."""
    module = _module(_READERS, format)
    detect(path, format)
    return module.read(path, format, report)


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    """Write triples, in any order and with any blank-node labels, to a sorted file."""
    with without_collection():
        _module(_WRITERS, format).write(triples, path, format, report)


def _module(modules: dict[str, str], format: str) -> ModuleType:
    if format not in modules:
        raise InputError(f"{format!r} is not one of the ontology formats {', '.join(modules)}.")
    return import_module(f"kg.formats.{modules[format]}")
