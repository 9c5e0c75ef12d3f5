"""The terms that GO's constraints leave open to a clade, though nothing shows that it has them.

GO constrains a nucleus, but not actin, vernalization or NF-kappaB. Two kinds of record fill the
gaps: the reference's own annotations, and the terms that GO's curators marked for prokaryotes.
"""

import re
from collections.abc import Collection
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary, ones, row_of
from kg.graph.ontology.taxon_constraints import MISPLACED, PROKARYOTES
from kg.graph.ontology.taxonomy import Taxonomy, shipped
from kg.proteins.reference import Reference

# The narrower first. Between closer relatives, a missing term only shows what has been studied.
BROAD_CLADES = (
    "NCBITaxon:7742",  # Vertebrata
    "NCBITaxon:33208",  # Metazoa
    "NCBITaxon:33090",  # Viridiplantae
    "NCBITaxon:4751",  # Fungi
    "NCBITaxon:2759",  # Eukaryota
    "NCBITaxon:2",  # Bacteria
    "NCBITaxon:2157",  # Archaea
)
# A term is missing for a reason if chance would have given it to this many proteins.
EXPECTED_BY_CHANCE = 20
# The same for a metabolic process that the prokaryotes' subset lacks too.
EXPECTED_IN_PATHWAY = 5
# Metabolism, catalysis, transport across membranes and the binding of small molecules. Their genes
# are lost and passed between clades so often that one clade's lack tells little of another.
_CHEMISTRY = "GO:0008152", "GO:0003824", "GO:0055085", "GO:0005215", "GO:0036094"
_BOUNDED_ORGANELLE, _COMPLEX = "GO:0043227", "GO:0032991"


def broad_clade(taxonomy: Taxonomy, taxon: str) -> int:
    """The place in `BROAD_CLADES` of the narrowest that holds the taxon, or the one after them."""
    lineage = taxonomy.lineage(taxon) if taxon else ()
    return next((at for at, c in enumerate(BROAD_CLADES) if c in lineage), len(BROAD_CLADES))


def foreign_terms(
    reference: Reference, taxonomy: Taxonomy, forbidden: sparse.csr_array
) -> NDArray[np.bool_]:
    """Broad clade by term, with an empty last row for any other taxon.

    `forbidden` is what GO denies each broad clade. A term of GO can only be foreign if the
    reference has it, and none of its proteins from that clade does.
    """
    hierarchy, census = reference.hierarchy, _Census(reference, taxonomy)
    used = census.counts.any(axis=0) & (hierarchy.aspects != "")
    names = {at: phrases(hierarchy.labels[at]) for at in np.flatnonzero(used).tolist()}
    is_component = hierarchy.aspects == "CC"
    chemistry = _below(hierarchy, _marked(hierarchy, _CHEMISTRY))

    def naming(avoided: set[str]) -> NDArray[np.bool_]:
        found = [at for at, some in names.items() if not avoided.isdisjoint(some)]
        return np.isin(np.arange(len(hierarchy)), found)

    foreign = np.zeros(census.counts.shape, bool)
    for row, clade in enumerate(BROAD_CLADES):
        unseen = used & ~census.counts[census.within(clade)].any(axis=0)
        denied = row_of(forbidden, row)
        suspect = naming({hierarchy.labels[at].lower() for at in denied[is_component[denied]]})
        least = np.where(chemistry, np.inf, EXPECTED_BY_CHANCE)
        if clade in PROKARYOTES:
            unseen &= ~_marked(hierarchy, MISPLACED)
            # The subset is not believed where it names an organelle, except as one of two choices.
            organelles = _below(hierarchy, _marked(hierarchy, [_BOUNDED_ORGANELLE]))
            foreign[row] = unseen & (organelles | (suspect & ~naming({"or"})))
            unseen &= ~_prokaryotic(hierarchy)
            # It has the few places of such a cell, though not all of its complexes.
            complexes = _below(hierarchy, _marked(hierarchy, [_COMPLEX]))
            foreign[row] |= unseen & is_component & ~complexes
            suspect |= naming(set(shipped()["eukaryotic phrases"]))
            # It confirms a lack, so that fewer proteins need to have the term elsewhere.
            is_pathway = hierarchy.aspects == "BP"
            least = np.where(chemistry, np.where(is_pathway, EXPECTED_IN_PATHWAY, np.inf), 0)
        suspect |= census.expected(clade) > least
        foreign[row] |= unseen & _below(hierarchy, suspect & unseen)
    return foreign


def phrases(label: str) -> set[str]:
    """A name's runs of one to three words."""
    words = re.findall(r"[a-z0-9]+", label.lower())
    return {" ".join(words[at : at + n]) for at in range(len(words)) for n in (1, 2, 3)}


class _Census:
    """`counts` is broad clade by term, and `sizes` has each clade's annotated proteins.

    A protein counts only for its narrowest broad clade, or else in the last row.
    """

    def __init__(self, reference: Reference, taxonomy: Taxonomy) -> None:
        @cache
        def row(taxon: str, organism: str) -> int:
            is_named = organism and not taxonomy.is_placed(taxon)
            return broad_clade(taxonomy, taxonomy.holding(organism) if is_named else taxon)

        rows = [row(protein.taxon, protein.organism) for protein in reference.entries]
        members = ones(rows, range(len(rows)), (len(BROAD_CLADES) + 1, len(rows)))
        terms = binary(reference.direct() @ reference.hierarchy.ancestors)
        self.counts, self.sizes = (members @ terms).toarray(), members @ (np.diff(terms.indptr) > 0)
        self._taxonomy = taxonomy

    def within(self, clade: str) -> NDArray[np.bool_]:
        return np.array([*(clade in self._taxonomy.lineage(c) for c in BROAD_CLADES), False])

    def expected(self, clade: str) -> NDArray:
        """For each term that only one other clade has, how many more proteins should have it.

        Had the two clades' last ancestor had the term, its other descendants would have it too.
        """
        expected = np.zeros(self.counts.shape[1])
        for other in BROAD_CLADES:
            inside, ancestor = self.within(other), self._taxonomy.common_clade([clade, other])
            if ancestor not in (clade, other) and (size := self.sizes[inside].sum()):
                relatives = self.sizes[self.within(ancestor) & ~inside].sum()
                confined = self.counts[inside].sum(axis=0) * ~self.counts[~inside].any(axis=0)
                expected = np.maximum(expected, confined * relatives / size)
        return expected


def _prokaryotic(hierarchy: Hierarchy) -> NDArray[np.bool_]:
    """GO's subset and the terms that its members are kinds of. They may be parts of anything."""
    listed = _marked(hierarchy, shipped()["prokaryotic terms"])
    is_a = hierarchy.edges.get("is_a", hierarchy.parents)
    while (wider := listed | (listed @ is_a > 0)).sum() > listed.sum():
        listed = wider
    return listed


def _marked(hierarchy: Hierarchy, terms: Collection[str]) -> NDArray[np.bool_]:
    marked = np.zeros(len(hierarchy), bool)
    marked[[place for term in terms for place in hierarchy.live(term)]] = True
    return marked


def _below(hierarchy: Hierarchy, terms: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return terms @ hierarchy.descendants > 0
