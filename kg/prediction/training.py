"""What the predictors learn from: one ontology and one annotation set, read from the graph."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.cache import fingerprint
from kg.graph.dataset import Dataset
from kg.graph.ontology.hierarchy import ones
from kg.graph.ontology.taxon_constraints import forbidden_terms
from kg.graph.proposal import Provenance
from kg.learning.listing import Listing
from kg.learning.metrics.scored_terms import without
from kg.learning.prediction_output import Product
from kg.learning.short_list import Stakes, term_bits
from kg.learning.storable import flatten, restore
from kg.learning.study import Study
from kg.prediction import stacking
from kg.prediction.evidence.choosing import chosen
from kg.prediction.evidence.gathering import Gathering
from kg.prediction.evidence.record import Evidence
from kg.prediction.itss import lin
from kg.prediction.records import Records
from kg.progress import log, working
from kg.similarity.terms import TermSimilarity

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = (
    "gene", "term", "negated", "evidence", "date", "references", "with_from", "name", "taxon",
)  # fmt: skip
# So that in a short list a long shot does not beat a sure call.
_BITS_OF_BEING_RIGHT = 7
# With less of a lead, a broad term only repeats the listed one below it.
_LEAST_LEAD = 0.1


class Training:
    """`before` (YYYY-MM-DD) leaves out the annotations of that day and later.

    `also` names datasets of further evidence. Genes that only they name end the `matrix`.
    """

    def __init__(self, study: Study, before: str | None = None, also: Choice = None) -> None:
        self.study, self._before = study, before
        self.also = chosen(study, also)
        self.view, self.ontology, self.hierarchy = study.view, study.ontology, study.hierarchy
        self.annotations, self.matrix = study.annotation_set, study.annotations
        if before is not None:
            self.matrix = self._rolled_back(before)
        self.evidence, self._added, self._bridges = Evidence(), list[list[str]](), list[Dataset]()
        if self.also:
            self._gather()

    def _gather(self) -> None:
        def gathered() -> dict[str, Any]:
            gathering = Gathering(self.study, self.also, self._before)
            with working("Gathering the evidence"):
                parts = flatten(gathering.evidence())
            added = [[gene, symbol] for gene, (_, symbol) in gathering.added.items()]
            return parts | {"added": added, "notes": gathering.notes, "bridges": gathering.bridges}

        # Tables and sequences find orthologues, and STRING's names may be in another dataset.
        kinds = "gene_ids", "orthologues", "sequences", "interactions"
        helping = [dataset for kind in kinds for dataset in self.view.of_kind(kind)]
        named = ([(d.name, d.key) for d in some] for some in (self.also, helping))
        key = fingerprint("evidence", self.matrix.key, self.annotations.dataset.name, *named)
        parts = self.view.cached(key, gathered)
        for note in parts["notes"]:
            log.info("%s", note)
        self.evidence, self._added = restore(Evidence, parts), parts["added"]
        self._bridges = [self.view.dataset(name) for name in parts["bridges"]]
        self.matrix = self.view.remembered(
            (key, "matrix"), lambda: replace(self._with_added(self.matrix), key=key)
        )

    def _with_added(self, matrix: AnnotationMatrix) -> AnnotationMatrix:
        if len(matrix.genes) == len(self.study.annotations.genes) + len(self._added):
            return matrix
        index = matrix.index.extended(*zip(*self._added, strict=True))
        empty = sparse.csr_array((len(self._added), len(self.hierarchy)), dtype=np.float32)
        direct, negated = (
            sparse.vstack([m, empty], "csr") for m in (matrix.direct, matrix.negated)
        )
        return AnnotationMatrix(
            self.hierarchy, index.genes, index.symbols, direct, negated, matrix.key, index
        )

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
        genes, links = self.matrix.genes, self._links()
        return stacking.fit(records, genes, self.hierarchy, links, self.evidence, estimator)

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
        self,
        min_score: float,
        limit: int | None = None,
        *,
        known: AnnotationMatrix | None = None,
        sure_score: float | None = None,
    ) -> Listing:
        """`known` has the annotations not to repeat: by default those of any evidence.

        Below the `sure_score`, a short list takes a term only if it would tell much.
        """
        risk = _BITS_OF_BEING_RIGHT * (sure_score or min_score)
        known = known or self.annotations.matrix(self.hierarchy, taxon=self.study.taxon)
        known, (taxa, places) = self._with_added(known), self._taxa
        forbidden = forbidden_terms(self.view, self.hierarchy, taxa)
        bits = None if limit is None else term_bits(self.view, self.matrix)
        given = self.hierarchy, forbidden, places, known.negated, min_score, limit, known.direct
        stakes = Stakes(_BITS_OF_BEING_RIGHT, risk, least_lead=_LEAST_LEAD)
        return Listing(*given, bits=bits, stakes=stakes)

    @property
    def _taxa(self) -> tuple[Sequence[str], NDArray]:
        """The distinct taxa, and each gene's place among them."""
        assumed = self.study.assumed_taxon

        def build() -> tuple[Sequence[str], NDArray]:
            taxon_of = {gene: taxon for gene, _, taxon in self.annotations.all_genes()}
            [(usual, _)] = Counter(map(taxon_of.get, self.study.annotations.genes)).most_common(1)
            own = [assumed or taxon_of.get(gene, usual or "") for gene in self.matrix.genes]
            taxa, places = np.unique(own, return_inverse=True)
            return taxa.tolist(), places

        return self.view.remembered(("taxa of genes", self.matrix.key, assumed), build)

    def products(self, genes: NDArray) -> list[Product]:
        matrix, (taxa, places) = self.matrix, self._taxa
        return [Product(matrix.genes[g], matrix.symbols[g], taxa[places[g]]) for g in genes]

    def provenance(self, method: str, settings: dict[str, Any]) -> Provenance:
        settings = self.study.settings() | settings
        given = {name: value for name, value in settings.items() if value not in (None, [])}
        inputs = self.ontology.dataset, self.annotations.dataset, *self.also, *self._bridges
        return Provenance(method, list({d.name: d for d in inputs}.values()), given)
