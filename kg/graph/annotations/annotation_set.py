"""Questions to one set of annotations. Ids are resolved against an ontology only here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices, evidence_filter, known_code
from kg.formats.annotations.record import taxon_filter, taxon_number
from kg.formats.identifiers import USUAL, gene_iri
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, value_of, without_collection
from kg.graph.annotations.gene_ids import GeneIndex
from kg.graph.annotations.id_table import id_table
from kg.graph.cache import fingerprint
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.ontology.ontology import Ontology, ontology_of
from kg.graph.reader import DatasetReader
from kg.progress import counted, log, working
from kg.store.local.oxigraph import Database
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.annotations.matrix import AnnotationMatrix
    from kg.graph.annotations.row_columns import RowColumns
    from kg.graph.ontology.hierarchy import Hierarchy

USUAL_COLUMNS = (
    "gene", "symbol", "term", "negated", "qualifier", "evidence", "references", "with_from",
    "taxon", "date", "assigned_by",
)  # fmt: skip


class AnnotationSet:
    def __init__(self, view: DatasetReader, dataset: Dataset) -> None:
        self.view, self.dataset = view, dataset
        self._rows_key = "rows", dataset.key

    def gene_names(self) -> list[list[Any]]:
        """The rows of the query `gene_names`, sorted by gene."""

        def build() -> dict[str, Any]:
            rows = self.view.select("gene_names", [self.dataset])
            return {"rows": sorted([*(c or "" for c in names), n or 0] for *names, n in rows)}

        return self.view.cached(("gene names", self.dataset.key), build)["rows"]

    def all_genes(self) -> Rows:
        """`gene symbol taxon`, sorted by gene."""
        return Rows(("gene", "symbol", "taxon"), [row[:3] for row in self.gene_names()])

    def index(self, taxon: Choice = None) -> GeneIndex:
        """The gene resolver for these annotations, with every id table of the store."""

        def build() -> GeneIndex:
            is_wanted = _among(taxon)
            rows = [row for row in self.gene_names() if is_wanted(row[2])]
            columns = list(map(list, zip(*rows, strict=True))) or [[], []]
            tables = [id_table(self.view, table) for table in self.view.of_kind("gene_ids")]
            return GeneIndex(*columns, tables=tables)

        key = "gene index", self.dataset.key, sorted(taxon_filter(taxon)), self._id_tables()
        return self.view.remembered(key, build)

    def _id_tables(self) -> list[tuple[str, str]]:
        return [(table.name, table.key) for table in self.view.of_kind("gene_ids")]

    def gene(self, name: str, *, taxon: Choice = None) -> str:
        """The CURIE of a gene given by any of its names."""
        index = self.index(taxon)
        return index.genes[index.locate([name])[0]]

    def ontology(self, name: str | None = None, *, newest: bool = False) -> Ontology:
        """The ontology that is named, or else the one that has most of the annotated terms."""
        if name is None and len(self.view.of_kind("ontology")) > 1:
            return ontology_of(self.view, self.terms(), newest=newest)
        return Ontology(self.view, self.view.pick("ontology", name))

    def terms(self) -> list[str]:
        """The annotated terms, with ids as written."""
        return self._rows().values("term")

    def genes(
        self,
        ontology: Ontology,
        term: str,
        relations: Choice = DEFAULT_RELATIONS,
        *,
        evidence: Choice = None,
        taxon: Choice = None,
    ) -> Rows:
        """`gene symbol` for the genes annotated to a term or below it."""
        start = ontology.resolve(term)
        if choices(evidence) or choices(taxon):
            hierarchy = ontology.hierarchy(relations)
            matrix = self.matrix(hierarchy, evidence=evidence, taxon=taxon)
            below = hierarchy.descendants[hierarchy.locate([ontology.prefixes.contract(start)])]
            places = (matrix.direct @ below.T).tocsr().nonzero()[0]
            rows = [(matrix.genes[place], matrix.symbols[place]) for place in places]
        else:
            datasets, path = [ontology.dataset, self.dataset], ontology.path(relations)
            found = self.view.solve("term_genes", datasets, relations=path, start=start).rows
            genes = [gene for [gene] in found]
            symbols = dict(self.view.solve("symbols", [self.dataset], gene=genes).rows)
            rows = [(USUAL.contract(gene), value_of(symbols.get(gene, '""'))) for gene in genes]
        return Rows(("gene", "symbol"), sorted(rows))

    def terms_of(
        self, ontology: Ontology, name: str, *, evidence: Choice = None, taxon: Choice = None
    ) -> Rows:
        """A gene's annotations, a row for each piece of evidence, under the terms' live ids."""
        gene, passes = self.gene(name, taxon=taxon), evidence_filter(evidence)
        found = self.view.select("gene_annotations", [self.dataset], gene=gene_iri(gene))
        replacements = ontology.terms()["replacements"]
        rows = {
            (gene, term, *ontology.summary(term)[:2], *(cell or "" for cell in rest))
            for written, *rest in found
            if passes(rest[1] or "")
            for term in replacements.get(written) or [written]
        }
        columns = ("gene", "term", "label", "aspect", *found.columns[1:])
        return Rows(columns, sorted(rows, key=lambda row: (row[3], row)))

    def row_triples(self) -> Iterator[Triple]:
        """What `decode` needs. On disk, a property at a time spares half of the lookups."""
        from kg.formats.annotations.triples import DECODED

        if isinstance(self.view.snapshot, Database):
            for predicate in DECODED:
                rows = self.view.solve("stated", [self.dataset], property=predicate).rows
                yield from ((subject, predicate, value) for subject, value in rows)
        else:  # A server may label a blank node anew in each answer.
            yield from self.view.triples(self.dataset)

    def _rows(self) -> "RowColumns":
        from kg.formats.annotations.triples import decode
        from kg.graph.annotations.row_columns import RowCoder, RowColumns

        def build() -> dict[str, Any]:
            with working(f"Reading the rows of {self.dataset.name}"), without_collection():
                (coder := RowCoder()).add(decode(self.row_triples()))
                return coder.parts()

        return RowColumns(self.view.cached(self._rows_key, build))

    def keep_rows(self, parts: Mapping[str, Any]) -> None:
        """Spare the first job reading back the rows that a load had in hand."""
        self.view.cached(self._rows_key, lambda: parts)

    def _chosen(self, evidence: Choice = None, taxon: Choice = None) -> tuple["RowColumns", list]:
        """Rows, with masks for the positive and for the NOT annotations among them."""
        negated = (rows := self._rows()).cells("negated")
        informative = rows.where("evidence", "ND".__ne__) & ~negated
        # A NOT holds whatever evidence the positives are limited to.
        return rows, [
            _kept(rows, evidence, taxon) & informative,
            _kept(rows, None, taxon) & negated,
        ]

    def table(
        self,
        columns: Sequence[str] = USUAL_COLUMNS,
        *,
        evidence: Choice = None,
        taxon: Choice = None,
    ) -> "pd.DataFrame":
        """Every row, NOT and ND too, with term ids as written.

        `date` is YYYY-MM-DD or empty, `taxon` a CURIE, and `references` are separated by `|`.
        """
        import pandas as pd

        from kg.graph.annotations.row_columns import COLUMNS

        if unknown := [name for name in columns if name not in COLUMNS]:
            raise InputError(f"Annotations have no column {unknown[0]}, only {', '.join(COLUMNS)}.")
        kept = _kept(rows := self._rows(), evidence, taxon)
        return pd.DataFrame({name: rows.cells(name)[kept] for name in columns})

    def matrix(
        self, hierarchy: "Hierarchy", *, evidence: Choice = None, taxon: Choice = None
    ) -> "AnnotationMatrix":
        """Genes by live terms. Says which ids it had to remap or leave out."""
        from kg.graph.annotations.matrix import AnnotationMatrix, from_rows

        filters = sorted(choices(evidence)), sorted(taxon_filter(taxon))
        key = fingerprint("matrix", self.dataset.key, hierarchy.key, filters)

        def arrays() -> dict[str, Any]:
            genes, report = self.index(taxon), Report()
            rows, masks = self._chosen(evidence, taxon)
            direct, negated = from_rows(rows, masks, genes.genes, hierarchy, report)
            if not direct.nnz:
                raise InputError(
                    f"No annotation of {self.dataset.name} is left to use: check the ontology, "
                    "the evidence codes and the taxon."
                )
            return {
                "genes": genes.genes,
                "symbols": genes.symbols,
                "direct": direct,
                "negated": negated,
                "report": [report.problems, report.examples],
            }

        def build() -> AnnotationMatrix:
            parts = dict(self.view.cached(key, arrays))
            problems, examples = parts.pop("report")
            self.tell_outdated(hierarchy, report := Report(problems=problems, examples=examples))
            return AnnotationMatrix(
                hierarchy, key=key, resolver=self.index(taxon), outdated=report.messages(), **parts
            )

        return self.view.remembered((key, self._id_tables()), build)

    def tell_outdated(self, hierarchy: "Hierarchy", report: Report) -> None:
        """Say what became of the terms that are not live, once however often a job reads them."""
        report.file = f"{self.dataset.release} against {hierarchy.release}"
        if report.problems:
            key = "told", self.dataset.key, report.file, sorted(report.problems)
            self.view.remembered(key, report.tell)

    def report_unknown(self, terms: Iterable[str], report: Report) -> None:
        """Warn of the IRI terms that no current ontology has."""
        ontologies = visible(self.view.of_kind("ontology"))
        unknown = set(terms) if ontologies else set()
        for query in ("live_terms", "retired_terms"):
            if unknown:
                unknown -= {row[0] for row in self.view.solve(query, ontologies).rows}
        releases = ", ".join(ontology.release for ontology in ontologies)
        dated = f" (the annotations are of {self.dataset.date})" if self.dataset.date else ""
        for term in sorted(unknown):
            report.warn(f"kept terms unknown to {releases}{dated}", USUAL.contract(term))


def _kept(rows: "RowColumns", evidence: Choice, taxon: Choice) -> Any:
    if choices(evidence) and (unknown := int((~rows.where("evidence", _is_known)).sum())):
        log.warning("Left out %s whose evidence code is unknown.", counted(unknown, "annotation"))
    return rows.where("evidence", evidence_filter(evidence)) & rows.where("taxon", _among(taxon))


def _is_known(code: str) -> bool:
    return bool(known_code(code))


def _among(taxon: Choice) -> Callable[[str], bool]:
    taxa = taxon_filter(taxon)
    return lambda name: not taxa or taxon_number(name) in taxa
