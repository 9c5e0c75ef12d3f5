"""A dataset against the shapes of its kind: the findings as a table or as a SHACL report."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.files import File, extension
from kg.formats.identifiers import Prefixes
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple, literal, text, value_of
from kg.graph.dataset import Dataset
from kg.graph.kinds import kind_named, shape_files, shapes_for
from kg.graph.ontology.logic import logical_statements
from kg.graph.ontology.ontology import Ontology
from kg.graph.proposal import ShownAsTable
from kg.graph.reader import prefixes_of
from kg.graph.shacl.engine import check
from kg.graph.shacl.finding import Finding
from kg.graph.shacl.logical_faults import LOGICAL_RULES, logical_faults
from kg.graph.shacl.missing_imports import MISSING_IMPORT, missing_imports
from kg.graph.shacl.own_findings import outdated_copies, own_findings, own_logical_faults
from kg.graph.shacl.project_checks import read_checks, violations
from kg.graph.shacl.shapes import LEVELS, read_shapes
from kg.graph.view import View
from kg.progress import counted, log
from kg.reasoning.reasoner import Reasoner
from kg.store.backend import Snapshot
from kg.store.local.oxigraph import Database, quads_of
from kg.vocab import OL, RDF, SH

if TYPE_CHECKING:
    import pandas as pd

REPORT_EXTENSIONS = (".ttl", ".nt", ".jsonld", ".rdf")
# Only an edit can break these, and it clears the checksum. They would read every row twice.
_MET_BY_EVERY_LOAD = {"annotation_gene", "annotation_term"}
# A profile of ROBOT's cannot have named these, so it does not switch them off.
_NOT_ROBOTS = {
    *("is_a_cycle", "text_as_class", "incomplete_restriction", "incomplete_axiom"),
    *("dangling_reference", "imported_duplicate", "broader_cycle", "undefined_term"),
}
_SEVERITIES = {level: severity for severity, level in LEVELS.items()}


@dataclass(repr=False)
class ValidationReport(ShownAsTable):
    """What a validation found. It displays as its table.

    Attributes:
        dataset: The dataset that was checked.
        context: The ontologies that were read beside it.
        conforms: Whether there is no error. Warnings do not count.
        counts: The number of findings at each level: ERROR, WARN and INFO.
        summary: Those numbers in words.
        table: A row for each finding, errors first, with the columns `level rule term label
            property value problem remedy`, and for annotations `gene`.
        rows: The same table without pandas.
    """

    view: View
    dataset: Dataset
    context: Sequence[Dataset]
    findings: list[Finding]

    @property
    def conforms(self) -> bool:
        """Whether there is no error. Warnings do not count."""
        return not self.counts["ERROR"]

    @property
    def counts(self) -> Counter[str]:
        return Counter(finding.level for finding in self.findings)

    @property
    def summary(self) -> str:
        names = {"ERROR": "error", "WARN": "warning", "INFO": "note"}
        return ", ".join(counted(self.counts[level], name) for level, name in names.items())

    @cached_property
    def table(self) -> "pd.DataFrame":
        return self.rows.frame()

    @cached_property
    def rows(self) -> Rows:
        """`level rule term label property value problem remedy`; for annotations also `gene`."""
        datasets = [self.dataset, *self.context]
        contract = Prefixes(prefixes_of(datasets)).contract

        def shown(term: str) -> str:
            return contract(term) if term[:1] == "<" else value_of(term) if term[:1] == '"' else ""

        genes, terms = self._subjects()
        named = sorted({term for term in terms.values() if term[0] == "<"})
        labels: dict[str, str] = {}
        for dataset in datasets:
            labels |= {t: n for t, n in Ontology(self.view, dataset).labels(named).items() if n}
        has_genes = self.dataset.kind == "annotations"
        rows = [
            (
                *(found.level, found.rule, *[shown(genes.get(found.focus, ""))] * has_genes),
                *(shown(term := terms[found.focus]), labels.get(term, ""), shown(found.path)),
                *("" if found.value == found.focus else shown(found.value), found.problem),
                found.remedy,
            )
            for found in self.findings
        ]
        levels = list(_SEVERITIES)
        columns = "term", "label", "property", "value", "problem", "remedy"
        return Rows(
            ("level", "rule", *["gene"] * has_genes, *columns),
            sorted(rows, key=lambda row: (levels.index(row[0]), row)),
        )

    def _subjects(self) -> tuple[dict[str, str], dict[str, str]]:
        """The gene and the term that each focus node is about."""
        genes, terms = {}, {finding.focus: finding.focus for finding in self.findings}
        named = [node for node in terms if node[0] == "<"]
        if len(named) < len(terms):
            owners = self.view.solve("anonymous_owners", [self.dataset]).rows
            terms |= {node: term for node, term in sorted(owners) if node in terms}
        if named and self.dataset.kind == "annotations":
            rows = self.view.solve("annotation_subjects", [self.dataset], node=named).rows
            for node, gene, term in sorted(rows):
                genes[node], terms[node] = gene, term
        return genes, terms

    def _shacl(self) -> Iterator[Triple]:
        """The standard report, in which a warning too makes `sh:conforms` false."""
        report = "_:report"
        yield report, RDF.type, SH.ValidationReport
        yield report, SH.conforms, literal(not self.findings)
        for number, found in enumerate(self.findings):
            yield report, SH.result, (result := f"_:result{number}")
            said = {
                RDF.type: SH.ValidationResult,
                SH.resultSeverity: _SEVERITIES[found.level],
                SH.focusNode: found.focus,
                SH.resultPath: found.path,
                SH.value: found.value,
                SH.sourceShape: found.shape or OL[f"shapes/{found.rule}"],
                SH.sourceConstraintComponent: found.component or OL.ReasonerComponent,
                SH.resultMessage: text(found.problem),
                OL.remedy: found.remedy and text(found.remedy),
            }
            yield from ((result, predicate, value) for predicate, value in said.items() if value)

    def write(self, path: File) -> None:
        """Write the findings to a file.

        Args:
            path: A table, or with an RDF extension such as `.ttl` the standard SHACL report.

        Examples:
            >>> graph.validate("human").write("findings.tsv")
        """
        check_report_path(path)
        if extension(path) in REPORT_EXTENSIONS:
            report = Report(str(path), prefixes={"sh": SH.base, "ol": OL.base})
            writer_for(path, "report").write(self._shacl(), path, report)
        else:
            write_table(self.rows, path)


def check_report_path(path: File) -> None:
    if (suffix := extension(path)) and suffix not in (*TABLE_EXTENSIONS, *REPORT_EXTENSIONS):
        raise InputError(
            f"A report cannot be written as {suffix}. Use {' '.join(TABLE_EXTENSIONS)} for a "
            f"table, or {' '.join(REPORT_EXTENSIONS)} for SHACL."
        )


def validate(
    view: View,
    name: str,
    *,
    shapes: File | Iterable[File] = (),
    ontology: str | None = None,
    ignore: Choice = None,
) -> ValidationReport:
    """`shapes` are shapes, queries and profiles of your own, and `ignore` names rules.

    Results are read beside the ontologies they came from; annotations beside `ontology`, by default
    the newest that has their terms.
    """
    dataset = view.dataset(name)
    built_in = [*shapes_for(dataset.kind), *(shape_files("provenance") if dataset.method else ())]
    is_owl = kind_named(dataset.kind).is_owl
    rules = read_shapes(built_in).rules() | (LOGICAL_RULES if is_owl else set())
    is_ontology = dataset.kind == "ontology"
    rules |= {MISSING_IMPORT} if is_ontology else set()
    own = read_checks(shapes, rules)
    files = [*built_in, *own.shapes]
    if not files and not own.queries:
        log.warning("There are no shapes for %s. Give your own with --shapes.", dataset.kind)
    context = _context(view, dataset, ontology)
    # An ontology's derived edges are ours, not the maintainer's.
    graphs = (replace(dataset, derived="") if is_ontology else dataset).graphs
    beside = [graph for other in context for graph in other.graphs]
    ignored = set(choices(ignore))
    # A shape without a name goes by its constraint's.
    unnamed = {rule for rule in ignored if rule.endswith("ConstraintComponent")}
    if unknown := ignored - unnamed - rules - read_shapes(files).rules() - own.query_rules():
        raise InputError(f"No rule for {dataset.kind} is named {', '.join(sorted(unknown))}.")
    if dataset.checksum:
        ignored |= _MET_BY_EVERY_LOAD
    if own.levels is not None:
        if not is_ontology:
            raise InputError(f"A profile is for ontologies, and {name} holds {dataset.kind}.")
        ignored |= robots_rules() - own.levels.keys()
    snapshot = view.snapshot.exact([*graphs, *beside])
    if is_ontology:
        implied = [(s, p, o) for s, p, o in view.solve("unstated_axioms", [dataset]).rows]
        outdated = outdated_copies(view, dataset)
        if implied or outdated:
            snapshot = _copy_with(snapshot, [*graphs, *beside], implied, outdated)
    findings = check(snapshot, files, graphs, context=beside, ignore=ignored)
    logical = []
    if is_owl and not ignored >= LOGICAL_RULES:
        logical = _reasoned(view, dataset, context)
    levels = own.levels or {}
    findings, logical = (
        [found._replace(level=levels.get(found.rule, found.level)) for found in some]
        for some in (findings, logical)
    )
    for file, level in own.queries.items():
        if file.stem not in ignored:
            findings += dict.fromkeys(violations(view, snapshot, [*graphs, *beside], file, level))
    if is_ontology:
        findings = [*missing_imports(view, dataset), *own_findings(view, dataset, findings)]
        logical = own_logical_faults(view, dataset, logical)
    kept = [found for found in (*logical, *findings) if found.rule not in ignored]
    return ValidationReport(view, dataset, context, kept)


def robots_rules() -> set[str]:
    """The rules that ROBOT's report has too."""
    return read_shapes(shapes_for("ontology")).rules() - _NOT_ROBOTS


def _reasoned(view: View, dataset: Dataset, context: Sequence[Dataset]) -> list[Finding]:
    reasoner = Reasoner(logical_statements(view, [dataset, *context]))
    if reasoner.left_out:
        outside = counted(len(reasoner.left_out), "axiom")
        log.info("Reasoned in OWL 2 EL, without all or part of %s outside it.", outside)
    return logical_faults(reasoner, dataset.ontology)


def _copy_with(
    snapshot: Snapshot, graphs: Sequence[str], more: Sequence[Triple], without: Container[Triple]
) -> Snapshot:
    """The graphs in memory, with `more` in the first."""
    copy = Database(ox.Store())
    for graph in graphs:
        kept = (triple for triple in snapshot.triples(graph) if triple not in without)
        copy.change(quads_of(kept, graph, new_blanks=False), [])
    copy.edit(graphs[0], more, [])
    return copy


def _context(view: View, dataset: Dataset, ontology: str | None) -> list[Dataset]:
    if ontology is not None:
        return [view.pick("ontology", ontology)]
    if dataset.kind != "annotations":
        return view.ontologies_behind(dataset)
    try:
        newest = view.annotations(dataset.name).ontology(newest=True).dataset
    except (AmbiguousError, NotFoundError) as error:
        log.warning("The rules that read GO were left out. %s", error)
        return []
    log.info("Reading %s beside %s.", dataset.name, newest.release)
    return [newest]
