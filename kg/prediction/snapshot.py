"""What an annotation set knows at one moment, arranged for the default predictor."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import keep, rows_of, without
from kg.prediction.evidence.borrowed import EXPERIMENT, Lent
from kg.prediction.evidence.record import Evidence
from kg.prediction.records import ELECTRONIC, EVIDENCE_FAMILIES, Records, Tags, tags, words

# A paper, source or word that more genes share says little about any one of them.
_WIDEST_CUE = 500
_RARE_SHARE, _RARE_GENES = 0.05, 50
_RECENT = 0.25
_FAMILIES = len(EVIDENCE_FAMILIES) + 1

# The last traits of a term say how it was annotated: directly, lately, and by what evidence.
USAGE_TRAITS = 2 + _FAMILIES


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Matrices by gene and by predictable term; `terms` gives those terms' places.

    A cue is something that genes share: a term, a paper, a with/from source, a word of their
    names or a domain; `shared` has all kinds but the first. Only `voters` are counted in
    statistics: the best annotated accession of each symbol.
    """

    terms: NDArray
    aspects: NDArray
    voters: NDArray
    direct: sparse.csr_array
    propagated: sparse.csr_array
    shared: dict[str, sparse.csr_array]
    partners: sparse.csr_array
    networks: dict[str, sparse.csr_array]
    lent: Lent | None
    ancestors: sparse.csr_array
    parents: sparse.csr_array
    links: sparse.csr_array
    label_words: sparse.csr_array
    accretion: NDArray
    gene_traits: NDArray
    term_traits: NDArray

    @cached_property
    def votes(self) -> sparse.csr_array:
        """`propagated`, with empty rows for the genes that do not vote."""
        return only_rows(self.propagated, self.voters)

    @cached_property
    def holders(self) -> sparse.csr_array:
        return self.votes.T.tocsr()

    @cached_property
    def frequency(self) -> NDArray:
        return (np.diff(self.holders.indptr) / max(self.voters.sum(), 1)).astype(np.float32)

    @cached_property
    def is_rare(self) -> NDArray[np.bool_]:
        return np.diff(self.holders.indptr) <= max(_RARE_SHARE * self.voters.sum(), _RARE_GENES)

    @cached_property
    def transfer(self) -> NDArray:
        """For each term: of the genes whose orthologue has it by experiment, the share that do."""
        assert self.lent is not None
        offered = binary(only_rows(self.lent.links, self.voters) @ self.lent.terms[EXPERIMENT])
        taken = offered.multiply(self.propagated).sum(axis=0)
        return ((taken + 1) / (offered.sum(axis=0) + 1)).astype(np.float32)

    @cached_property
    def reach(self) -> sparse.csr_array:
        """The terms that each term links to, and all above them."""
        return binary(self.links @ self.ancestors)

    @cached_property
    def profiles(self) -> sparse.csr_array:
        """Each gene's rarer terms, weighted by rarity, as a unit vector."""
        counts = np.diff(self.holders.indptr)
        weights = np.log((self.voters.sum() + 1) / (counts + 1)) * np.sqrt(self.accretion + 0.25)
        return unit_rows(keep(self.propagated, self.is_rare[self.propagated.indices]), weights)

    @cached_property
    def voter_profiles(self) -> sparse.csr_array:
        return only_rows(self.profiles, self.voters).T.tocsr()


def only_rows(matrix: sparse.csr_array, wanted: NDArray) -> sparse.csr_array:
    return keep(matrix, np.repeat(wanted, np.diff(matrix.indptr)))


def unit_rows(matrix: sparse.csr_array, weights: NDArray) -> sparse.csr_array:
    """The matrix with its columns weighted and its rows scaled to length 1."""
    values, rows = matrix.data * weights[matrix.indices], rows_of(matrix)
    values = values / np.sqrt(np.bincount(rows, values**2) + 1e-12)[rows]
    return sparse.csr_array(
        (values.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape
    )


def take_snapshot(
    records: Records,
    visible: NDArray[np.bool_],
    lent: Lent | None,
    evidence: Evidence,
    genes: Sequence[str],
    hierarchy: Hierarchy,
    links: sparse.csr_array,
) -> Snapshot:
    """What the visible rows say. `links` holds the edges that the hierarchy does not follow."""
    shape = len(genes), len(hierarchy)

    def pairs(rows: NDArray) -> sparse.csr_array:
        return ones(records.gene[visible & rows], records.term[visible & rows], shape)

    direct = pairs(visible)
    propagated = binary(direct @ hierarchy.ancestors)
    voters = _voters(np.diff(direct.indptr), records.namesakes)
    held = np.bincount(propagated.indices, minlength=shape[1])
    if lent is not None:
        held = held + sum(part.sum(axis=0) for part in lent.terms)
    terms = np.flatnonzero((held + held @ links) @ hierarchy.ancestors)
    rows = np.flatnonzero(visible)
    owners = ones(records.gene[rows], rows, (len(genes), len(visible)))
    papers, sources = (binary(owners @ t.matrix) for t in (records.references, records.sources))
    partners = _partners(sources, records.sources, genes)

    kinds = [pairs(records.family == family) for family in range(_FAMILIES)]
    dated = visible & (records.day > 0)
    since = np.quantile(records.day[dated], 1 - _RECENT) if dated.any() else 0
    kinds += [direct, pairs(records.day > since)]
    curated = binary(pairs(records.family != ELECTRONIC) @ hierarchy.ancestors)
    older = binary(pairs(records.day <= since) @ hierarchy.ancestors)
    by_aspect = [direct @ (hierarchy.aspects == aspect) for aspect in ("BP", "MF", "CC")]
    gene_counts = [np.diff(m.indptr) for m in (*kinds, propagated, papers, partners)] + by_aspect

    count = voters @ propagated
    accretion = information_accretion(only_rows(propagated, voters), hierarchy)
    term_traits = [
        np.log((count + 0.5) / (voters.sum() + 1)),
        np.log1p(count),
        accretion,
        np.log(np.diff(hierarchy.ancestors.indptr)),
        np.log(np.diff(hierarchy.descendants.indptr)),
        *(hierarchy.aspects == aspect for aspect in ("BP", "MF", "CC")),
        *(voters @ m / (count + 1) for m in (curated, direct, without(propagated, older))),
        *(voters @ binary(m @ hierarchy.ancestors) / (count + 1) for m in kinds[:_FAMILIES]),
    ]
    labels = tags(words(hierarchy.labels[term]) for term in terms.tolist()).matrix
    shared = {"paper": papers, "source": sources, "name": records.words.matrix}
    shared = {kind: _informative(cues, voters) for kind, cues in shared.items()}
    if evidence.domains is not None:
        # One annotated gene with a domain is enough to speak for those without annotations.
        bare = np.diff(direct.indptr) == 0
        shared["domain"] = _informative(evidence.domains.matrix, voters | bare)
    return Snapshot(
        terms=terms,
        aspects=np.unique(hierarchy.aspects, return_inverse=True)[1][terms].astype(np.int8),
        voters=voters,
        direct=direct[:, terms],
        propagated=propagated[:, terms],
        shared=shared,
        partners=partners,
        networks={
            kind: keep(network, np.diff(direct.indptr)[network.indices] > 0)
            for kind, network in evidence.networks.items()
        },
        lent=lent and lent.within(terms),
        ancestors=hierarchy.ancestors[terms][:, terms],
        parents=hierarchy.parents[terms][:, terms],
        links=links[terms][:, terms],
        label_words=unit_rows(labels, np.log((len(terms) + 1) / np.maximum(labels.sum(axis=0), 1))),
        accretion=accretion[terms].astype(np.float32),
        gene_traits=np.column_stack([*np.log1p(gene_counts), voters]).astype(np.float32),
        term_traits=np.column_stack(term_traits)[terms].astype(np.float32),
    )


def _voters(sizes: NDArray, namesakes: NDArray) -> NDArray[np.bool_]:
    order = np.argsort(-sizes, kind="stable")
    voters = np.zeros(len(sizes), bool)
    voters[order[np.unique(namesakes[order], return_index=True)[1]]] = True
    return voters & (sizes > 0)


def _informative(cues: sparse.csr_array, voters: NDArray) -> sparse.csr_array:
    """Without the cues that no other gene has, or that very many have."""
    shared = (voters @ cues)[cues.indices]
    return keep(cues, (shared > voters[rows_of(cues)]) & (shared <= _WIDEST_CUE))


def _partners(cited: sparse.csr_array, sources: Tags, genes: Sequence[str]) -> sparse.csr_array:
    """Gene by gene: one names the other, or an isoform of it, under with/from."""
    places = {gene: place for place, gene in enumerate(genes)}
    named = np.array([places.get(s, places.get(s.rpartition("-")[0], -1)) for s in sources.names])
    found = np.flatnonzero(named >= 0)
    links = cited @ ones(found, named[found], (len(named), len(genes)))
    links = binary(links + links.T)
    return keep(links, rows_of(links) != links.indices)
