"""What the predictors learn from: one ontology and one annotation set, read from the graph."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.cache import fingerprint
from kg.graph.ontology.hierarchy import ones
from kg.graph.ontology.taxon_constraints import forbidden_terms
from kg.graph.proposal import Provenance
from kg.learning.listing import Listing
from kg.learning.metrics.scored_terms import without
from kg.learning.prediction_output import Product
from kg.learning.storable import flatten, restore
from kg.learning.study import Study
from kg.prediction import stacking
from kg.prediction.itss import lin
from kg.prediction.records import Records
from kg.progress import log
from kg.similarity.terms import TermSimilarity

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    "gene", "term", "negated", "evidence", "date", "references", "with_from", "name", "taxon",
)  # fmt: skip


class Training:
    """`before` (YYYY-MM-DD) leaves out the annotations of that day and later."""

    def __init__(self, study: Study, before: str | None = None) -> None:
        self.study, self._before = study, before
        self.view, self.ontology, self.hierarchy = study.view, study.ontology, study.hierarchy
        self.annotations, self.matrix = study.annotation_set, study.annotations
        if before is not None:
            self.matrix = self._rolled_back(before)

    def _rolled_back(self, before: str) -> AnnotationMatrix:
        name, shape = self.annotations.dataset.name, self.matrix.direct.shape
        rows = self.annotations.table(_COLUMNS, taxon=self.study.taxon)
        if (rows.date < before).all():
            raise InputError(f"{name} has no annotation dated {before} or later, to be foreseen.")
        direct = ones(self.rows.gene, self.rows.term, shape)
        if not direct.nnz:
            raise InputError(f"{name} has no annotation before {before}. Give a later date.")
        refuted = self._placed(rows[rows.negated])
        negated, key = ones(refuted.gene, refuted.term, shape), fingerprint(self.matrix.key, before)
        return replace(self.matrix, direct=direct, negated=negated, key=key)

    @cached_property
    def rows(self) -> "pd.DataFrame":
        """The positive rows, with genes and live terms as places."""
        rows = self.annotations.table(
            _COLUMNS, evidence=self.study.evidence, taxon=self.study.taxon
        )
        return self._placed(rows[~rows.negated & (rows.evidence != "ND")])

    def _placed(self, rows: "pd.DataFrame") -> "pd.DataFrame":
        if self._before is not None:
            rows = rows[rows.date < self._before]
        genes = {gene: place for place, gene in enumerate(self.matrix.genes)}
        terms = {term: self.hierarchy.live(term) for term in rows.term.unique()}
        rows = rows.assign(gene=rows.gene.map(genes), term=rows.term.astype(object).map(terms))
        return (
            rows.explode("term").dropna(subset=["gene", "term"]).astype({"gene": int, "term": int})
        )

    @property
    def similarity(self) -> TermSimilarity:
        is_a = self.ontology.hierarchy("is_a")
        return self.view.remembered(("ITSS term similarity", is_a.key), lambda: lin(is_a))

    @property
    def _model_key(self) -> tuple[str, str]:
        return "default predictor", self.matrix.key

    @property
    def is_fitted(self) -> bool:
        """Whether the default predictor can be had without fitting it."""
        return self.view.cache.holds(self._model_key)

    def model(self, estimator: Any = None) -> stacking.Model:
        """The default predictor, which is fitted once for the same inputs."""
        if estimator is not None:
            return self._fit(estimator)
        key = self._model_key

        def restored() -> stacking.Model:
            return restore(stacking.Model, self.view.cached(key, lambda: flatten(self._fit())))

        return self.view.remembered(key, restored)

    def _fit(self, estimator: Any = None) -> stacking.Model:
        log.info("Fitting the predictor to %s.", self.annotations.dataset.release)
        records = Records.from_table(self.rows, self.matrix.symbols)
        return stacking.fit(records, self.matrix.genes, self.hierarchy, self._links(), estimator)

    def _links(self) -> sparse.csr_array:
        """The ontology's edges that the hierarchy does not follow."""
        index, ancestors = self.hierarchy.index, self.hierarchy.ancestors
        edges = [
            (index[term], index[target])
            for term, relation, target in self.ontology.links()
            if term in index and target in index and "taxon" not in relation
        ]
        terms, targets = np.reshape(edges, (-1, 2)).T
        return without(ones(terms, targets, ancestors.shape), ancestors)

    def listing(
        self, min_score: float, limit: int | None = None, *, known: AnnotationMatrix | None = None
    ) -> Listing:
        """`known` has the annotations not to repeat: by default those of any evidence."""
        known = known or self.annotations.matrix(self.hierarchy, taxon=self.study.taxon)
        taxa, places = self._taxa
        forbidden = forbidden_terms(self.view, self.hierarchy, taxa)
        return Listing(
            self.hierarchy, forbidden, places, known.negated, min_score, limit, known.direct
        )

    @property
    def _taxa(self) -> tuple[Sequence[str], NDArray]:
        """The distinct taxa, and each gene's place among them."""

        def build() -> tuple[Sequence[str], NDArray]:
            taxon_of = {gene: taxon for gene, _, taxon in self.annotations.all_genes()}
            taxa, places = np.unique([taxon_of[g] for g in self.matrix.genes], return_inverse=True)
            return taxa.tolist(), places

        return self.view.remembered(("taxa of genes", self.matrix.key), build)

    def products(self, genes: NDArray) -> list[Product]:
        matrix, (taxa, places) = self.matrix, self._taxa
        return [Product(matrix.genes[g], matrix.symbols[g], taxa[places[g]]) for g in genes]

    def provenance(self, method: str, settings: dict[str, Any]) -> Provenance:
        chosen = self.study.settings() | settings
        given = {name: value for name, value in chosen.items() if value not in (None, [])}
        return Provenance(method, [self.ontology.dataset, self.annotations.dataset], given)
