"""The datasets that annotation reads, as arrays and tables. Only this module talks to the graph."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import AmbiguousError, InputError
from kg.formats.report import Report
from kg.formats.sequences.literature import Paper
from kg.formats.sequences.protein import Protein
from kg.formats.sequences.xrefs import DOMAIN_DATABASES, KEYWORD, is_paper, normalise_xref
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.annotations.gene_ids import BY_ID, GeneIndex
from kg.graph.annotations.go_rules import BINDING
from kg.graph.annotations.matrix import meanings, resolved
from kg.graph.dataset import Dataset
from kg.graph.ontology.taxon_constraints import forbidden_terms
from kg.graph.ontology.taxonomy import Taxonomy
from kg.learning.listing import Listing
from kg.learning.metrics.scored_terms import roots, too_general
from kg.learning.short_list import term_bits
from kg.learning.storable import flatten, restore
from kg.learning.study import Study
from kg.progress import counted, log, working
from kg.proteins.foreign_terms import BROAD_CLADES, broad_clade, foreign_terms
from kg.proteins.reference import Reference, Vocabularies, kinds_of
from kg.proteins.taxa import in_organelles
from kg.vocab import PROTEIN_BINDING

T = TypeVar("T")

# A paper on more proteins than this is a survey, and says little about any of them.
MAX_PROTEINS_A_PAPER = 20

_XREF_DATABASES = tuple(f"{name}:" for name in (*DOMAIN_DATABASES.values(), "EC", KEYWORD))
_COLUMNS = ("gene", "term", "negated", "evidence", "references", "with_from", "date")


class Sources:
    """A reference, its annotations, and all loaded cross-references, mappings and papers."""

    def __init__(self, study: Study, reference: str | None) -> None:
        view = study.view
        if reference is None and len(several := view.of_kind("sequences")) > 1:
            names = ", ".join(dataset.name for dataset in several)
            raise AmbiguousError(
                f"Several datasets hold sequences: {names}. Name one with --reference."
            )
        self.view, self.sequences = view, view.pick("sequences", reference)
        self.ontology, self.hierarchy = study.ontology, study.hierarchy
        self.annotations, self.evidence = study.annotation_set, sorted(study.evidence)
        self.taxonomy = Taxonomy(view)
        self._extras = {kind: view.of_kind(kind) for kind in ("xrefs", "external2go", "literature")}

    @property
    def datasets(self) -> list[Dataset]:
        extras = [dataset for some in self._extras.values() for dataset in some]
        return [self.ontology.dataset, self.annotations.dataset, self.sequences, *extras]

    def fitted(self, kind: type[T], setting: object, fit: Callable[[], T]) -> T:
        """A model of these datasets, fitted once."""
        contents = sorted(dataset.key for dataset in self.datasets)
        key = kind.__name__, contents, self.hierarchy.key, self.evidence, setting
        return restore(kind, self.view.cached(key, lambda: flatten(fit())))

    def _rows(self, query: str, datasets: Sequence[Dataset]) -> list[list[Any]]:
        def build() -> dict[str, Any]:
            rows = self.view.select(query, datasets)
            return {"rows": sorted({tuple(cell or "" for cell in row) for row in rows})}

        key = query, sorted(dataset.key for dataset in datasets)
        return self.view.cached(key, build)["rows"] if datasets else []

    @cached_property
    def subjects(self) -> list[Protein]:
        """The reference's proteins, sorted by id, without their links."""
        rows = {row[0]: row for row in self._rows("proteins", [self.sequences])}
        return [Protein(*row) for row in rows.values()]

    @cached_property
    def _links(self) -> dict[str, list[str]]:
        links = defaultdict(list)
        for protein, link in self._rows("protein_links", [self.sequences, *self._extras["xrefs"]]):
            links[protein].append(link)
        return links

    @cached_property
    def _translations(self) -> list[list[str]]:
        return self._rows("translations", self._extras["external2go"])

    def linked(
        self, proteins: Sequence[Protein], more: Iterable[Sequence[str]] = ()
    ) -> list[Protein]:
        """The proteins with the links that the graph has for them, and with `more`."""
        given = defaultdict(list)
        for name, link in more:
            given[name].append(link)
        # Flat files name their keywords, and only a mapping knows the ids.
        ids = {
            f"{KEYWORD}:{name}": xref
            for xref, name, _ in self._translations
            if xref.startswith(KEYWORD)
        }
        result = []
        for protein in proteins:
            found = (
                *protein.xrefs,
                *protein.papers,
                *self._links.get(protein.id, ()),
                *given[protein.id],
            )
            links = sorted({ids.get(link, link) for link in found})
            xrefs = tuple(link for link in links if not is_paper(link))
            result.append(protein._replace(xrefs=xrefs, papers=tuple(filter(is_paper, links))))
        return result

    def vocabularies(self, proteins: Sequence[Protein]) -> Vocabularies:
        """All mappings and papers. A GO id among the cross-references stands for itself."""
        pairs = [(xref, term) for xref, _, term in self._translations]
        pairs += {(xref, xref) for p in proteins for xref in p.xrefs if xref.startswith("GO:")}
        translations, live = defaultdict[str, list[int]](list), cache(self.hierarchy.live)
        for xref, term in pairs:
            if term != PROTEIN_BINDING:
                translations[xref] += live(term)
        papers = {}
        if records := self._rows("papers", self._extras["literature"]):
            cited = {p.id: p.papers for p in proteins}
            counts = Counter(link for links in {**self._links, **cited}.values() for link in links)
            papers = {
                name: Paper(title, abstract, tuple(sorted(filter(None, mesh.split("|")))))
                for name, title, abstract, mesh in records
                if counts[name] <= MAX_PROTEINS_A_PAPER
            }
        return Vocabularies(dict(translations), papers)

    def _join(self, proteins: Sequence[Protein], annotations: AnnotationSet) -> dict[str, int]:
        """The place among the proteins of each annotated gene, by id or unambiguous accession."""
        genes = annotations.all_genes().column("gene")
        index = GeneIndex(genes, [""] * len(genes))
        matches = enumerate(index.resolve(protein.id) for protein in proteins)
        return {genes[m.place]: at for at, m in matches if m.how == BY_ID and m.place is not None}

    def annotation_rows(self, proteins: Sequence[Protein], name: str | None = None) -> pd.DataFrame:
        """Positive annotations to live terms, as `protein term kind day with_from`."""
        annotations = self.view.annotations(name) if name else self.annotations
        rows = annotations.table(_COLUMNS, evidence=None if name else self.evidence)
        rows = rows[~rows.negated & (rows.evidence != "ND")]
        rows = rows.assign(
            kind=kinds_of(rows), protein=rows.gene.map(self._join(proteins, annotations))
        )
        rows = rows.dropna(subset="protein")
        codes, written = pd.factorize(rows.term)
        live = meanings(list(written), self.hierarchy, report := Report())[codes].tocoo()
        annotations.tell_outdated(self.hierarchy, report)
        rows = rows.iloc[live.row].assign(term=live.col).astype({"protein": np.int32})
        binding = rows.term == self.hierarchy.index.get(PROTEIN_BINDING, -1)
        rows = rows[~binding & ~roots(self.hierarchy)[rows.term]]
        if rows.empty:
            raise InputError(
                f"No protein, such as {proteins[0].id}, is annotated in {annotations.dataset.name} "
                f"with a term of {self.ontology.dataset.name}. Both must use the same protein ids."
            )
        days = pd.to_numeric(rows.date.str.replace("-", ""), errors="coerce").fillna(0)
        rows = rows.assign(day=days.astype(np.int32)).reset_index(drop=True)
        return rows[["protein", "term", "kind", "day", "with_from"]]

    @cached_property
    def reference(self) -> Reference:
        with working(f"Reading {self.sequences.name}"):
            rows = self.annotation_rows(self.subjects)
            cited = rows.with_from[rows.with_from != ""].str.split(r"[|,]").explode()
            places = {protein.id: place for place, protein in enumerate(self.subjects)}
            origins = cited.map(places).dropna().astype(np.int32)
            # Electronic annotations name the domain or keyword that they were made from.
            xrefs = cited[cited.str.startswith(_XREF_DATABASES)].map(normalise_xref)
            proteins = self.linked(self.subjects)
        genes = self.annotations.all_genes()
        joined = self._join(proteins, self.annotations)
        for gene, symbol, taxon in genes:
            if (place := joined.get(gene)) is not None:
                known = proteins[place]
                proteins[place] = known._replace(
                    symbol=known.symbol or symbol, taxon=known.taxon or taxon
                )
        if bare := len(proteins) - rows.protein.nunique():
            total = counted(len(proteins), "reference protein")
            log.info("No annotation for %s of %s.", f"{bare:,}", total)
        sources = pd.DataFrame({"row": origins.index, "protein": origins.to_numpy()})
        rows = rows.drop(columns="with_from")
        links = pd.DataFrame({"row": xrefs.index, "xref": xrefs.to_numpy()})
        vocabularies = self.vocabularies(proteins)
        return Reference(self.hierarchy, proteins, rows, sources, links, vocabularies)

    def _trait(self, name: str, build: Callable[[], NDArray[np.bool_]]) -> NDArray[np.bool_]:
        # Any ontology may hold constraints or lineages.
        datasets = {dataset.key for dataset in (*self.datasets, *self.view.of_kind("ontology"))}
        key = name, sorted(datasets), self.hierarchy.key, self.evidence
        return self.view.cached(key, lambda: {"trait": build()})["trait"]

    def organellar(self) -> NDArray[np.bool_]:
        """Which of the subjects are annotated to a mitochondrion or a plastid."""
        return self._trait("in organelles", lambda: in_organelles(self.reference))

    def _forbidden(self, taxa: list[str]) -> sparse.csr_array:
        """Taxon by term: what GO's constraints deny, and what is foreign to the taxon's clade."""
        forbidden = forbidden_terms(self.view, self.hierarchy, taxa)
        if not taxa:
            return forbidden

        def build() -> NDArray[np.bool_]:
            broadly = forbidden_terms(self.view, self.hierarchy, BROAD_CLADES)
            return foreign_terms(self.reference, self.taxonomy, broadly)

        clades = [broad_clade(self.taxonomy, taxon) for taxon in taxa]
        return forbidden + sparse.csr_array(self._trait("foreign terms", build))[clades]

    @property
    def vague(self) -> NDArray[np.bool_]:
        """The terms that are not worth listing."""
        vague = too_general(self.hierarchy, self.ontology.subsets())
        return vague | np.isin(self.hierarchy.terms, [BINDING, PROTEIN_BINDING])

    def listing(
        self,
        proteins: Sequence[Protein],
        min_score: float,
        limit: int | None = None,
        *,
        taxa: Sequence[str] = (),
        negations: bool = True,
    ) -> Listing:
        """It bars the terms that taxon constraints and NOT rule out.

        `taxa` stand in for the proteins' own.
        """
        taxa = taxa or [protein.taxon for protein in proteins]
        places = {protein.id: place for place, protein in enumerate(proteins)}
        pairs = self._rows("negated", [self.annotations.dataset]) if negations else []
        negated = resolved(pairs, places, self.hierarchy, Report())
        row_of = {taxon: row for row, taxon in enumerate(sorted(set(taxa) - {""}))}
        constraints = self._forbidden(list(row_of))
        unconstrained = sparse.csr_array((1, len(self.hierarchy)))
        forbidden = sparse.vstack([constraints, unconstrained], format="csr")
        rows = np.array([row_of.get(taxon, len(row_of)) for taxon in taxa])
        given = self.hierarchy, forbidden, rows, negated, min_score, limit
        if limit is None:
            return Listing(*given)
        bits = term_bits(self.view, self.annotations.matrix(self.hierarchy))
        return Listing(*given, vague=self.vague, bits=bits)
