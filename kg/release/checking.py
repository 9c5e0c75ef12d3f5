"""Quality control of a dataset or a file: shapes, logic, and on request HermiT."""

from collections.abc import Iterable
from itertools import chain

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File
from kg.graph.dataset import Dataset
from kg.graph.exporting import as_owl
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.shacl import validation
from kg.graph.shacl.project_checks import with_profile_of
from kg.graph.shacl.validation import ValidationReport
from kg.graph.view import View
from kg.release.hermit import hermit_findings, require_java
from kg.release.inputs import dataset_or_release


def validate(
    graph: KnowledgeGraph,
    source: File,
    *,
    shapes: File | Iterable[File] = (),
    ontology: File | None = None,
    ignore: Choice = None,
    reason: bool = False,
) -> ValidationReport:
    """Check a dataset or a file against the shapes of its kind, and an ontology's logic too.

    Args:
        graph: The graph in which a dataset's name is looked up.
        source: A dataset's name, a file or a release's folder.
        shapes: Checks of your own: SHACL files, SPARQL files whose rows are violations, a folder
            of `*-violation.sparql`, or a ROBOT `profile.txt`. One beside an edit file is found.
        ontology: An ontology to read beside it, such as the one that annotations use.
        ignore: The names of rules to leave out.
        reason: Whether HermiT also reasons over the axioms outside OWL 2 EL. It needs Java.

    Returns:
        The findings. Faults in the data are reported there, and raise nothing.

    Examples:
        >>> report = kg.validate(graph, "microrna.ttl")
        >>> report.conforms, report.summary
        (True, '0 errors, 0 warnings, 1 note')
    """
    if reason:
        require_java()
    view, dataset = dataset_or_release(graph, source)
    shapes = with_profile_of(source, shapes)
    if ontology is None and graph.view().datasets.get(dataset.name) != dataset:
        ontology = _stored_ontology(graph.view(), view, dataset)
    beside = None
    if ontology is not None:
        home, other = dataset_or_release(graph, ontology)
        if home is view:
            beside = other.name
        else:
            view, beside = _together((view, dataset), (home, home.pick("ontology", other.name)))
    if reason and dataset.kind == "annotations":
        raise InputError("Annotations hold no logical axioms to reason over. Leave out --reason.")
    report = validation.validate(view, dataset.name, shapes=shapes, ontology=beside, ignore=ignore)
    if reason:
        datasets = [report.dataset, *report.context]
        known = {(found.rule, found.focus) for found in report.findings}
        report.findings[:0] = (
            found
            for found in hermit_findings(chain(*(as_owl(view, d) for d in datasets)))
            if (found.rule, found.focus) not in known and found.rule not in choices(ignore)
        )
    return report


def _stored_ontology(store: View, view: View, dataset: Dataset) -> str | None:
    """The ontology of the store to read beside a file of annotations or predictions."""
    held = store.of_kind("ontology")
    if dataset.kind == "predictions":
        terms = sorted(set(view.select("predictions", [dataset]).column("term")))
    elif dataset.kind == "annotations" and held:
        terms = view.annotations(dataset.name).terms()
    else:
        return None
    if not held:
        raise InputError("Predictions are checked against an ontology. Name one with --ontology.")
    return store.ontology_of(terms, newest=True).dataset.name


def _together(checked: tuple[View, Dataset], ontology: tuple[View, Dataset]) -> tuple[View, str]:
    """Copies in one store in memory, as a query reads only one; and the ontology's name there."""
    scratch, (view, dataset), (home, other) = KnowledgeGraph(), checked, ontology
    name = f"{dataset.name}.ontology"
    with scratch.edit("validate") as change:
        change.write(dataset.name, dataset.kind, view.triples(dataset), prefixes=dataset.prefixes)
        change.write(name, "ontology", home.triples(other), prefixes=other.prefixes)
    return scratch.view(), name
