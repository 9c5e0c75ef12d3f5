"""Imports that were not found. Whatever is reasoned without them may lack parents and faults."""

from kg.formats.owl.imports import HOW_TO_SUPPLY
from kg.graph.dataset import Dataset
from kg.graph.shacl.finding import Finding
from kg.graph.view import View
from kg.vocab import OWL, RDF

MISSING_IMPORT = "missing_import"


def missing_imports(view: View, dataset: Dataset) -> list[Finding]:
    stated = view.solve("statements_about", [dataset], property=[OWL.imports]).rows
    if not (absent := [row for row in stated if row[2] not in dataset.imports]):
        return []
    # A file may hold several ontologies, of which one imports the others.
    typed = view.solve("statements_about", [dataset], property=[RDF.type], value=[OWL.Ontology])
    held = {ontology for ontology, _, _ in typed.rows}
    problem = "The import {} was not found, so what follows from it is missing."
    return [
        Finding("ERROR", MISSING_IMPORT, home, key, "", problem.format(iri[1:-1]), HOW_TO_SUPPLY)
        for home, key, iri in absent
        if iri not in held
    ]
