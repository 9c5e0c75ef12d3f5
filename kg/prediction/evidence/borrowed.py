"""Other organisms' annotations, lent to the genes here through their orthologues."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.metrics.scored_terms import values_at
from kg.prediction.records import (
    ELECTRONIC,
    ENSEMBL_PREFIX,
    Records,
    curation_days,
    each_cell,
    families_of,
    is_copy,
)

# What a borrowed row rests on, as a reason words it.
SUPPORTS = (" by experiment", "", " electronically", " by similarity")
EXPERIMENT, STATEMENT, PIPELINE, COPY = range(len(SUPPORTS))

_LAST_EXPERIMENTAL_FAMILY = 1
_RECENT = 0.15


@dataclass(frozen=True, eq=False)
class Lent:
    """What the orthologues are seen to have. Matrices go by orthologue and term.

    `links` is gene by orthologue, and a gene's weights add up to 1 in each organism. `terms` has a
    matrix for each support, and then for experiments that are direct, repeated and recent.
    """

    links: sparse.csr_array
    names: list[str]
    terms: tuple[sparse.csr_array, ...]

    def within(self, terms: NDArray) -> "Lent":
        return Lent(self.links, self.names, tuple(part[:, terms] for part in self.terms))


@dataclass(frozen=True, eq=False)
class Borrowed:
    """The orthologues' rows, with an entry for each in every array. The rest is as in `Lent`."""

    links: sparse.csr_array
    names: list[str]
    owner: NDArray
    term: NDArray
    family: NDArray
    support: NDArray
    day: NDArray
    paper: NDArray
    papers: list[str]

    @classmethod
    def joined(
        cls, organisms: Sequence[tuple[sparse.csr_array, list[str], pd.DataFrame]]
    ) -> "Borrowed":
        """From each organism's links, genes' names, and rows whose `gene` is a place in those."""
        tables, names = [], list[str]()
        for _, own, rows in organisms:
            family = families_of(rows.evidence)
            day = curation_days(rows.date, family)
            tables.append(rows.assign(gene=rows.gene + len(names), family=family, day=day))
            names += own
        rows = pd.concat(tables, ignore_index=True)
        family = rows.family.to_numpy()
        cases = [family <= _LAST_EXPERIMENTAL_FAMILY, is_copy(rows), family == ELECTRONIC]
        paper, papers = pd.factorize(each_cell(rows.references, _paper))
        return cls(
            sparse.hstack([links for links, _, _ in organisms], format="csr"),
            names,
            rows.gene.to_numpy(),
            rows.term.to_numpy(),
            family,
            np.select(cases, [EXPERIMENT, COPY, PIPELINE], STATEMENT),
            rows.day.to_numpy(),
            paper,
            list(papers),
        )

    def betraying(self, records: Records, hidden: NDArray) -> NDArray[np.bool_]:
        """The rows that would give hidden ones away: they are of the same paper or inference."""
        genes = self.links.shape[0]
        owners = ones(records.gene[hidden], np.flatnonzero(hidden), (genes, len(hidden)))
        cited = self.links.T @ owners @ records.references.matrix
        paper = pd.Index(records.references.names).get_indexer(pd.Index(self.papers))[self.paper]
        found = paper >= 0
        found[found] = values_at(cited.tocsr(), self.owner[found], paper[found]) > 0
        shape = genes, max(records.term.max(), self.term.max(initial=0)) + 1
        for family in np.unique(self.family[self.support != EXPERIMENT]):
            ours, theirs = hidden & (records.family == family), self.family == family
            twins = self.links.T @ ones(records.gene[ours], records.term[ours], shape)
            found[theirs] |= values_at(twins.tocsr(), self.owner[theirs], self.term[theirs]) > 0
        return found

    def lent(self, visible: NDArray[np.bool_], hierarchy: Hierarchy) -> Lent:
        def stated(rows: NDArray) -> sparse.csr_array:
            shape = len(self.names), len(hierarchy)
            return ones(self.owner[visible & rows], self.term[visible & rows], shape)

        def implied(rows: NDArray) -> sparse.csr_array:
            return binary(stated(rows) @ hierarchy.ancestors)

        tested = self.support == EXPERIMENT
        days = self.day[visible & tested & (self.day > 0)]
        since = np.quantile(days, 1 - _RECENT) if len(days) else 0
        direct = stated(tested)
        repeated = direct @ hierarchy.ancestors
        repeated.data = np.log(repeated.data)
        supports = (implied(self.support == support) for support in range(len(SUPPORTS)))
        terms = *supports, direct, repeated, implied(tested & (self.day > since))
        return Lent(self.links, self.names, terms)


def _paper(references: str) -> str:
    return found[0] if (found := re.search(r"PMID:\d+", references)) else ""


def copied_from(
    rows: pd.DataFrame, ours: pd.DataFrame, is_ours: Callable[[str], bool]
) -> NDArray[np.bool_]:
    """Which of another organism's rows rest on this one's, or may, for they name no source.

    Ensembl's ids say the organism by their prefix. Ours is none of those that our rows copy from.
    """
    foreign = {
        p for cell in ours.with_from[is_copy(ours)].unique() for p in ENSEMBL_PREFIX.findall(cell)
    }

    def names_ours(cell: str) -> bool:
        return any(map(is_ours, filter(None, re.split(r"[|,\s]+", cell))))

    def may_be_ours(cell: str) -> bool:
        # A row that also gives an accession has said whose it is.
        return not cell or (
            "UniProtKB:" not in cell and not foreign >= set(ENSEMBL_PREFIX.findall(cell))
        )

    found = is_copy(rows) & each_cell(rows.with_from, may_be_ours).astype(bool)
    inferred = families_of(rows.evidence) > _LAST_EXPERIMENTAL_FAMILY
    found[inferred] |= each_cell(rows.with_from[inferred], names_ours).astype(bool)
    return found
