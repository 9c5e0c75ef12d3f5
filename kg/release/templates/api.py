"""`template`: sheets in, checked terms out."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from kg.errors import InputError, ShapeError
from kg.formats.files import File
from kg.formats.identifiers import Prefixes, is_absolute
from kg.formats.owl.entity_names import NAMING, NOUNS, EntityNames
from kg.formats.owl.model import OwlGraph
from kg.formats.owl.vocabulary import LABELS, first_text
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, without_collection
from kg.formats.triples import iri as iri_term
from kg.graph.default_graph import visible
from kg.graph.editing.statements import around
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import Provenance
from kg.graph.reader import prefixes_of
from kg.graph.updates.graph_edits import editing
from kg.graph.updates.orphaned_axioms import match_listed
from kg.progress import counted, log
from kg.release.modules.axioms import ModuleCutter
from kg.release.modules.result import OntologyPart
from kg.release.modules.source import read_whole
from kg.release.templates.rows import Stated, state
from kg.release.templates.sheet import read_sheet
from kg.vocab import OL, OWL, RDF

NAMED_IN_WARNING = 5


@dataclass(repr=False)
class TemplateTerms(OntologyPart):
    """The terms of some templates. `template` makes them.

    Attributes:
        table: A DataFrame of `term label type new`, a row for each row of the sheets.
        header: The triple that names them as an ontology.
        body: The triples of the terms.
        provenance: The sheets, and the ontology that gave the labels.
    """


def template(
    graph: KnowledgeGraph,
    sheets: File | Sequence[File],
    *,
    ontology: File | None = None,
    prefixes: Mapping[str, str] | None = None,
    iri: str | None = None,
) -> TemplateTerms:
    """Make terms from spreadsheets in ROBOT's template format, and check them.

    Args:
        graph: The graph that holds the ontology, unless that is a file.
        sheets: One template or several, as TSV, CSV or xlsx.
        ontology: The dataset or file whose labels the sheets use. By default, the graph's.
        prefixes: Namespaces for ids that are neither OBO's nor the ontology's.
        iri: The IRI of the result as an ontology of its own.

    Returns:
        The terms, which can be written to a file, saved, or merged into the ontology.

    Raises:
        InputError: Some cells cannot be used. It names each one's row and column.
        ShapeError: The terms would not pass the gate, read beside the ontology.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("new.csv").write_text("ID,LABEL,SC %\\nGO:9000001,slow death,cell death\\n")
        >>> kg.template(graph, "new.csv").table
                 term       label   type   new
        0  GO:9000001  slow death  class  True
    """
    files = [sheets] if isinstance(sheets, str | PathLike) else list(sheets)
    if not files:
        raise InputError("Give at least one template.")
    for address in (*(prefixes or {}).values(), *filter(None, [iri])):
        if not is_absolute(address):
            raise InputError(f"A namespace or an IRI is a web address, and {address!r} is not.")
    read = list(map(read_sheet, files))
    held = [dataset.name for dataset in visible(graph.view().of_kind("ontology"))]
    with without_collection():
        owl, datasets = read_whole(graph, [ontology] if ontology else held)
    declared = prefixes_of(datasets) | dict(prefixes or {})
    naming = ((s, p, o) for s, pairs in owl.statements.items() for p, o in pairs if p in NAMING)
    names = EntityNames(naming, Prefixes(declared))
    stated = state(read, names, owl.statements)
    declarations = [(entity, RDF.type, kind) for entity, kind in stated.used.items()]
    body = list(dict.fromkeys(stated.triples + declarations))
    _check(stated, body, owl, declared)
    _warn(stated, owl, names)
    rows = [
        (
            names.prefixes.contract(term.entity),
            term.label or first_text(LABELS, partial(owl.values, term.entity)),
            NOUNS[term.kind],
            term.entity not in owl.statements,
        )
        for term in stated.terms
    ]
    new = sum(row[3] for row in rows)
    log.info("Read %s, %s of them new.", counted(len(rows), "term"), f"{new:,}")
    node = iri_term(iri or f"{OL.base}templates/{Path(files[0]).stem}.owl")
    settings = {"sheets": [Path(file).name for file in files]}
    return TemplateTerms(
        [(node, RDF.type, OWL.Ontology)],
        body,
        Rows(("term", "label", "type", "new"), rows),
        Provenance("template", datasets, settings),
        prefixes=declared,
    )


def _check(stated: Stated, body: list[Triple], owl: OwlGraph, prefixes: dict[str, str]) -> None:
    """The gate, in memory. Of the ontology it needs only the module that bears on the terms."""
    _, context = ModuleCutter(owl).cut({*stated.used, *(t.entity for t in stated.terms)}, "bot")
    with (scratch := KnowledgeGraph()).edit("load") as change:
        header = OL.template, RDF.type, OWL.Ontology
        dataset = change.write("template", "ontology", [header, *context], prefixes=prefixes)
    try:
        with editing(scratch, "add the terms") as edits:
            edits.add(dataset.graph, body)
    except ShapeError as error:
        contract = Prefixes(prefixes).contract
        places = {contract(t.entity): f"{t.sheet.path}, row {t.row}" for t in stated.terms}
        lines = ["The terms were refused:"]
        for line in str(error).splitlines()[1:]:
            place = next((f"{places[word]}: " for word in _words(line) if word in places), "")
            lines.append(f"  {place or _rows_using(line, stated, contract)}{line.strip()}")
        raise ShapeError("\n".join(lines)) from None


def _rows_using(finding: str, stated: Stated, contract: Callable[[str], str]) -> str:
    """For a finding at a term that no row is about: the first row that refers to that term."""
    words, match = set(_words(finding)), match_listed(stated.triples)
    for term in stated.terms:
        if any(o[0] == "<" and contract(o) in words for _, _, o in around(match, [term.entity])):
            return f"{term.sheet.path}, row {term.row}: "
    return ""


def _words(finding: str) -> list[str]:
    return [word.rstrip(".:") for word in re.findall(r"[^\s(),]+", finding)]


def _warn(stated: Stated, owl: OwlGraph, names: EntityNames) -> None:
    made = {term.entity for term in stated.terms}
    used = {entity for entity, kind in stated.used.items() if kind != OWL.AnnotationProperty}
    doubts = {
        "refer to %s that the ontology lacks": (
            used - made - owl.statements.keys() if owl.statements else set()
        ),
        "refer to %s that the ontology has made obsolete": used & names.obsolete,
        "give %s the label of another": {
            term.entity for term in stated.terms if len(names.bearers(term.label)) > 1
        },
    }
    for doubt, entities in doubts.items():
        if entities:
            shown = ", ".join(sorted(map(names.prefixes.contract, entities))[:NAMED_IN_WARNING])
            log.warning(f"The rows {doubt}: %s.", counted(len(entities), "term"), shown)
