"""The terms that a taxon cannot have, by GO's constraints and those of any loaded ontology."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.graph.ontology.taxonomy import Taxonomy, shipped
from kg.graph.view import View
from kg.progress import log

_ONLY = ("only_in_taxon", "in_taxon", "RO:0002160", "RO:0002162")
_NEVER = ("never_in_taxon", "RO:0002161")
# What is part of an impossible thing, needs it, happens in it or regulates it is impossible too.
_INHERITED_OVER = (
    "part_of", "has_part", "occurs_in", "happens_during",
    "regulates", "positively_regulates", "negatively_regulates",
)  # fmt: skip
# GO narrowed these terms before it constrained them. Where one still holds the other, it is free.
_ONCE_HELD = {
    "GO:0009887": "GO:0009965",  # Organ morphogenesis, and that of a leaf.
    "GO:0008544": "GO:0010374",  # Development of the epidermis, and of stomata.
    "GO:0043588": "GO:0035317",  # Development of the skin, and a fly's wing hairs.
    "GO:0044003": "GO:0009616",  # Changes by a symbiont, and a plant's silencing of viruses.
}
PROKARYOTES = frozenset({"NCBITaxon:2", "NCBITaxon:2157"})
# Releases of GO put these below a process of eukaryotes, yet prokaryotes are annotated to them.
MISPLACED = (
    "GO:0000917",  # Assembly of the division septum, once a part of mitosis,
    "GO:0000918",  # the choice of its site,
    "GO:0032955",  # and its regulation.
    "GO:0006614",  # Targeting by the signal recognition particle, as if always to the ER.
)


def forbidden_terms(view: View, hierarchy: Hierarchy, taxa: Sequence[str]) -> sparse.csr_array:
    """Taxon by term, for taxa given as CURIEs. A constraint holds for all terms below its own.

    "Only in" forbids nothing unless the taxonomy shows that the taxon lies outside. So a clade
    is denied only what none of its members can have.
    """

    def build() -> dict[str, Any]:
        rules = [
            (place, never, group)
            for term, never, group in stated_constraints(view)
            for place in hierarchy.live(term)
        ]
        rules += _shipped_rules(hierarchy)
        taxonomy = Taxonomy(view)
        named = [(row, taxon) for row, taxon in enumerate(taxa) if taxon and rules]
        breaks = cache(lambda *rule: _breaks(taxonomy, *rule))
        pairs = [(row, at) for row, taxon in named for at, *rule in rules if breaks(taxon, *rule)]
        rows, places = np.reshape(pairs, (-1, 2)).T
        stated = ones(rows, places, (len(taxa), len(hierarchy)))
        below = _inherited(view, hierarchy, stated)
        spared = [
            (row, hierarchy.index[term])
            for row, taxon in named
            for term in MISPLACED
            if term in hierarchy.index and taxonomy.lineage(taxon) & PROKARYOTES
        ]
        rows, places = np.reshape(spared, (-1, 2)).T
        return {
            "terms": binary(stated + below - ones(rows, places, stated.shape)),
            "unplaced": [taxon for _, taxon in named if not taxonomy.is_placed(taxon)],
        }

    ontologies = sorted(dataset.key for dataset in view.of_kind("ontology"))
    found = view.cached(("forbidden terms", ontologies, hierarchy.key, list(taxa)), build)
    if unplaced := found["unplaced"]:
        log.warning(
            "Taxon constraints need the lineage of %s. Get it with `kg fetch %s`.",
            ", ".join(unplaced[:5]) + (" and others" if unplaced[5:] else ""),
            " ".join(unplaced[:5]),
        )
    return found["terms"]


def stated_constraints(view: View) -> set[tuple[str, bool, str]]:
    """(term, whether "never in" and not "only in", taxon or group) in the loaded ontologies."""
    ontologies = view.of_kind("ontology")
    stated = [tuple(row) for row in view.select("taxon_constraints", ontologies)]
    for dataset in ontologies:
        stated += (tuple(row) for row in view.ontology(dataset.name).links())
    return {(term, rule in _NEVER, taxon) for term, rule, taxon in stated if rule in _ONLY + _NEVER}


def _shipped_rules(hierarchy: Hierarchy) -> Iterator[tuple[int, bool, str]]:
    index = hierarchy.index
    wider = {
        term
        for term, held in _ONCE_HELD.items()
        if term in index and held in index and hierarchy.ancestors[index[held], index[term]]
    }
    for term, never, group in shipped()["constraints"]:
        # Replacements are not followed, since a term may be merged into a wider one.
        if term in index and term not in wider:
            yield index[term], never, group


def _breaks(taxonomy: Taxonomy, taxon: str, never: bool, group: str) -> bool:
    lineage, clades = taxonomy.lineage(taxon), taxonomy.members(group)
    if not lineage.isdisjoint(clades):
        return never
    # A taxon is known to lie outside a clade only if one taxonomy holds them both.
    return not never and all(
        lineage & above and not lineage <= above for above in map(taxonomy.lineage, clades)
    )


def _inherited(view: View, hierarchy: Hierarchy, stated: sparse.csr_array) -> sparse.csr_array:
    """With all that depends on those terms, whichever relations the hierarchy follows."""
    index = hierarchy.index
    links = [
        (index[target], index[term])
        for dataset in view.of_kind("ontology")
        for term, relation, target in view.ontology(dataset.name).links()
        if relation in _INHERITED_OVER and term in index and target in index
    ]
    targets, terms = np.reshape(links, (-1, 2)).T
    step = hierarchy.descendants + ones(targets, terms, hierarchy.ancestors.shape)
    while (wider := binary(stated @ step)).nnz > stated.nnz:
        stated = wider
    return stated
