"""Comparing terms, genes and gene sets that are given by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np
from scipy import sparse

from kg.errors import InputError, NotFoundError
from kg.formats.tables.matrix_writer import Matrix
from kg.formats.tables.rows import Rows
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.blocks import Comparison, nearest, nearest_among, score_pairs, score_rows
from kg.learning.names import Pairs, examples, find_genes
from kg.learning.study import Selection, Study
from kg.learning.term_sets import Places, Scores, sizes
from kg.progress import log
from kg.similarity.information import annotation_content, descendant_content
from kg.similarity.reciprocal import THRESHOLD
from kg.similarity.sets import compare_sets
from kg.similarity.terms import CONTENT_MEASURES, TermSimilarity

CONTENT_SOURCES = ("annotations", "descendants")


class ContentSettings(Selection, total=False):
    """The keyword arguments of the similarity functions; see `Comparer` for the defaults."""

    ic: str


class TermSettings(ContentSettings, total=False):
    measure: str
    weights: Mapping[str, float] | None


class Settings(TermSettings, total=False):
    combine: str
    threshold: float | None
    skip_unknown: bool


@dataclass(frozen=True)
class Items:
    """Things of one kind (`term`, `gene` or `set`), each a set of terms with an id and a name."""

    kind: str
    ids: Sequence[str]
    names: Sequence[str]
    terms: sparse.csr_array

    @property
    def labels(self) -> list[str]:
        return [name or id for id, name in zip(self.ids, self.names, strict=True)]

    def places_of(self, other: "Items") -> Places:
        """Where each of the other's items is among these; -1 if it is not."""
        places = {id: place for place, id in enumerate(self.ids) if self.kind == other.kind}
        return np.array([places.get(id, -1) for id in other.ids], np.intp)


class Comparer:
    """`about` is one of the terms to compare, whose ontology is used if none is named."""

    def __init__(
        self,
        graph: KnowledgeGraph,
        about: str | None = None,
        /,
        *,
        measure: str = "lin",
        ic: str = "annotations",
        combine: str = "bma",
        threshold: float | None = None,
        weights: Mapping[str, float] | None = None,
        skip_unknown: bool = False,
        **selection: Unpack[Selection],
    ) -> None:
        self.measure, self.ic, self.combine = measure.lower(), ic.lower(), combine.lower()
        if self.ic not in CONTENT_SOURCES:
            raise InputError(
                f"Information content comes from annotations or descendants, not {ic}."
            )
        if threshold is not None and self.combine != "reciprocal":
            raise InputError("A threshold applies to reciprocal pairs. Add --combine reciprocal.")
        if weights and self.measure != "wang":
            raise InputError("Weights apply to Wang's measure. Add --measure wang.")
        self.threshold = THRESHOLD if threshold is None else threshold
        self.weights, self.skip_unknown = weights, skip_unknown
        self.study = Study(graph.view(), about=about, **selection)

    @cached_property
    def content(self) -> Scores:
        if self.ic == "descendants":
            return descendant_content(self.study.hierarchy)
        try:
            return annotation_content(self.study.annotations)
        except (NotFoundError, InputError) as error:
            advice = "To count terms instead of genes, give --ic descendants."
            raise type(error)(f"{error} {advice}") from None

    @property
    def _uses_content(self) -> bool:
        return self.measure in CONTENT_MEASURES or self.combine == "simgic"

    @cached_property
    def similarity(self) -> TermSimilarity:
        content = self.content if self._uses_content else None
        return TermSimilarity(self.study.hierarchy, content, self.measure, self.weights)

    def record(self, kind: str) -> dict[str, Any]:
        """Report and return the settings that bear on a comparison of that kind of item."""
        combine = None if kind == "term" else self.combine
        used = {
            "measure": None if combine == "simgic" else self.measure,
            "weights": self.weights,
            "ic": self.ic if self._uses_content else None,
            "combine": combine,
            "threshold": self.threshold if combine == "reciprocal" else None,
        }
        return self.study.record(used)

    def terms(self, names: Sequence[str] | None) -> Items:
        """Those terms, each once; without names, all that have information content."""
        hierarchy = self.study.hierarchy
        if names is None:
            usable = self.study.in_aspect & np.isfinite(self.similarity.content)
            places = np.flatnonzero(usable).tolist()
        else:
            places = list(dict.fromkeys(self._locate_terms(names).tolist()))
        ids, labels = [hierarchy.terms[p] for p in places], [hierarchy.labels[p] for p in places]
        members = ones(np.arange(len(places)), places, (len(places), len(hierarchy)))
        return Items("term", ids, labels, members)

    def genes(self, names: Sequence[str] | None) -> Items:
        """Those genes, each once; without names, all that have a term in the aspect."""
        if names is None:
            return self._genes_at(np.flatnonzero(sizes(self.study.direct)).tolist())
        return self._genes_at(self._find_genes(names).tolist())

    def _genes_at(self, rows: list[int]) -> Items:
        annotations = self.study.annotations
        ids, symbols = [annotations.genes[r] for r in rows], [annotations.symbols[r] for r in rows]
        return self._checked(Items("gene", ids, symbols, self.study.direct[rows]))

    def gene_sets(self, sets: Mapping[str, Sequence[str]]) -> Items:
        """Each set as the pooled terms of its genes."""
        self._find_genes([gene for genes in sets.values() for gene in genes])
        matches = self.study.annotations.index.matches
        found = [
            np.array([rows[0] for rows in map(matches, genes) if len(rows) == 1], np.intp)
            for genes in sets.values()
        ]
        members = _membership(found, len(self.study.annotations.genes))
        return self._checked(Items("set", [*sets], [*sets], binary(members @ self.study.direct)))

    def term_sets(self, sets: Mapping[str, Sequence[str]]) -> Items:
        found = [self._locate_terms(terms) for terms in sets.values()]
        members = _membership(found, len(self.study.hierarchy))
        return self._checked(Items("set", [*sets], [*sets], members))

    def matrix(self, rows: Items, columns: Items) -> Matrix:
        comparison = self._compare(rows, columns)(rows.terms, columns.terms)

        def blocks() -> Iterator[Scores]:
            own, done = columns.places_of(rows), 0
            for block in score_rows(comparison):
                places = np.flatnonzero(own[done : done + len(block)] >= 0)
                cells = places, own[done + places]
                block[cells] = self._with_itself(block[cells])
                done += len(block)
                yield block

        return Matrix(rows.kind, rows.ids, columns.ids, blocks)

    def neighbours(self, queries: Items, references: Items, top: int) -> Rows:
        """Each query's best references but itself. Ties go to the one that is listed first."""
        if top < 1:
            raise InputError(f"Cannot list {top} neighbours. Ask for at least 1.")
        compare, k = self._compare(queries, references), min(top, len(references.ids))
        # Reciprocal pairs spend their time on a table that all blocks share.
        if queries is references and self.combine != "reciprocal":
            places, scores = nearest_among(compare, queries.terms, k)
        else:
            own = references.places_of(queries)
            places, scores = nearest(compare(queries.terms, references.terms), k, query_groups=own)
        name = "symbol" if references.kind == "gene" else "label"
        columns = [queries.kind, name, "rank", "neighbour", f"neighbour_{name}", "similarity"]
        rows = [
            (id, own_name, rank, references.ids[place], references.names[place], round(score, 6))
            for id, own_name, *found in zip(queries.ids, queries.names, places, scores, strict=True)
            for rank, (place, score) in enumerate(zip(*(f.tolist() for f in found), strict=True), 1)
            if place >= 0
        ]
        return Rows(columns, rows)

    def term_pairs(self, pairs: Pairs) -> Rows:
        first, second = np.split(self._locate_terms([*pairs.first, *pairs.second]), 2)
        scores = self.similarity.pairs(first, second)
        return _pair_rows("term", self.study.hierarchy.terms, first, second, scores)

    def gene_pairs(self, pairs: Pairs) -> Rows:
        annotations = self.study.annotations
        listed = list(zip(pairs.first, pairs.second, strict=True))
        self._find_genes([*pairs.first, *pairs.second])
        listed = [p for p in listed if all(len(annotations.index.matches(g)) == 1 for g in p)]
        if not listed:
            raise InputError("No pair has two genes that the annotations know.")
        first, second = (np.array(annotations.index.locate(s)) for s in zip(*listed, strict=True))
        rows, places = np.unique(np.concatenate([first, second]), return_inverse=True)
        genes = self._genes_at(rows.tolist())
        scores = score_pairs(self._compare(genes, genes), genes.terms, *np.split(places, 2))
        scores[first == second] = self._with_itself(scores[first == second])
        return _pair_rows("gene", annotations.genes, first, second, scores)

    def _with_itself(self, scores: Scores) -> Scores:
        """With no informative term the score is 0 / 0, yet an item is like itself."""
        is_bounded = self.combine == "simgic" or self.measure not in ("resnik", "simrel")
        return np.where(scores > 0, scores, 1) if is_bounded else scores

    def _compare(self, rows: Items, columns: Items) -> Callable[..., Comparison]:
        if not rows.ids or not columns.ids:
            raise InputError(f"There is no {rows.kind} to compare. List at least one.")
        combine = "max" if rows.kind == "term" else self.combine
        return partial(compare_sets, self.similarity, combine=combine, threshold=self.threshold)

    def _find_genes(self, names: Sequence[str]) -> Places:
        return find_genes(self.study.annotations.index, names, skip_unknown=self.skip_unknown).rows

    def _locate_terms(self, names: Sequence[str]) -> Places:
        places = self.study.locate(names)
        if bare := np.unique(places[np.isinf(self.similarity.content[places])]).tolist():
            log.warning(
                "Terms without genes have no information content (%s). "
                "To compare them, give --ic descendants or --measure wang.",
                examples([self.study.hierarchy.terms[place] for place in bare]),
            )
        return places

    def _checked(self, items: Items) -> Items:
        if empty := np.flatnonzero(sizes(items.terms) == 0).tolist():
            labels = items.labels
            log.warning(
                "%ss without a term%s score 0 with all others (%s).",
                items.kind.capitalize(),
                f" in {self.study.aspect}" if self.study.aspect else "",
                examples([labels[place] for place in empty]),
            )
        return items


def _membership(sets: Sequence[Places], width: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
    return ones(rows, np.concatenate([np.empty(0, np.intp), *sets]), (len(sets), width))


def _pair_rows(
    kind: str, ids: Sequence[str], first: Places, second: Places, scores: Scores
) -> Rows:
    rounded = scores.astype(float).round(6).tolist()
    cells = zip(first.tolist(), second.tolist(), rounded, strict=True)
    return Rows([f"{kind}1", f"{kind}2", "similarity"], [(ids[a], ids[b], s) for a, b, s in cells])
