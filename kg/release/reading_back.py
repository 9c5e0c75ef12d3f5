"""A release's files, read again to see that they hold what was validated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from kg.errors import KgError
from kg.formats.obo import tags
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.graph.shacl.validation import ValidationReport
from kg.vocab import OBO, OWL, RDF, RDFS

_TEXTS = {RDFS.label: "names", OBO.IAO_0000115: "definitions"}


def read_owl_back(file: Path, triples: Sequence[Triple]) -> list[Triple]:
    """All that the file holds if that is not what it was written from, and otherwise nothing."""
    _reload(file, triples)
    found = list(dict.fromkeys(_read(file)))
    return [] if _unlabelled(found).items() == _unlabelled(triples).items() else found


def check_texts(files: Iterable[Path], report: ValidationReport) -> None:
    """OBO and JSON say less than OWL, but must give no term a name or definition more."""
    for file in files:
        triples = _read(file, needs_sources=False)
        # Reading OBO names the properties behind its tags, whatever else they are called.
        counts = _count_texts({t for t in triples if t[1] in _TEXTS and t[0] not in tags.LABELS})
        several = {text: count for text, count in counts.items() if count > 1}
        validated = _validated_texts(report) if several else Counter()
        for (term, predicate), count in several.items():
            if count > validated[term, predicate]:
                raise KgError(
                    f"{file.name} reads back with {count} {_TEXTS[predicate]} of {term}, which "
                    "are not those that were validated, so it was not released."
                )


def _validated_texts(report: ValidationReport) -> Counter[tuple[str, str]]:
    view, datasets = report.view, [report.dataset]
    stated = view.solve("statements_about", datasets, property=list(_TEXTS)).rows
    return _count_texts([*stated, *view.solve("unstated_axioms", datasets).rows])


def _count_texts(triples: Iterable[Sequence[str]]) -> Counter[tuple[str, str]]:
    return Counter((term, predicate) for term, predicate, _ in triples)


def _read(file: Path, *, needs_sources: bool = True) -> Iterable[Triple]:
    return detect(file).read(file, Report(file.name, needs_sources=needs_sources))


def _unlabelled(triples: Iterable[Triple]) -> Counter[Triple]:
    """Blank nodes get other labels in a file."""
    return Counter(("" if s[0] == "_" else s, p, "" if o[0] == "_" else o) for s, p, o in triples)


def _reload(file: Path, triples: Sequence[Triple]) -> None:
    """A parser that is not ours must find the classes that were written."""
    import owlready2

    world = owlready2.World()
    ontology = world.get_ontology(file.as_uri())
    try:
        # Unlike `load`, this neither downloads imports nor runs what `python_module` names.
        with file.open("rb") as stream:
            ontology.graph.parse(stream, format="rdfxml")
        classes = ontology.get_triples(None, owlready2.rdf_type, owlready2.owl_class)
        found = len({subject for subject, _, _ in classes if subject > 0})
    except owlready2.OwlReadyOntologyParsingError as error:
        raise KgError(f"owlready2 cannot read {file.name}, so it was not released.") from error
    finally:
        world.close()
    written = sum(o == OWL.Class and p == RDF.type and s[0] == "<" for s, p, o in triples)
    if found != written:
        raise KgError(f"{file.name} reads back with {found:,} of its {written:,} classes.")
