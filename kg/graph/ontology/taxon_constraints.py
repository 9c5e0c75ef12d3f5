"""The terms that a taxon cannot have, by the constraints and taxonomy in any loaded ontology."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from scipy import sparse

from kg.formats.identifiers import USUAL
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.graph.view import View
from kg.progress import log
from kg.reachability import along, reachable
from kg.vocab import OL

_ONLY = ("only_in_taxon", "in_taxon", "RO:0002160", "RO:0002162")
_NEVER = ("never_in_taxon", "RO:0002161")


def forbidden_terms(view: View, hierarchy: Hierarchy, taxa: Sequence[str]) -> sparse.csr_array:
    """Taxon by term, for taxa given as CURIEs. A constraint holds for all terms below its own.

    "Only in" forbids nothing unless the taxonomy shows that the taxon lies outside.
    """

    def build() -> dict[str, Any]:
        pairs, unplaced = _violations(view, taxa)
        places = [(row, place) for row, term in pairs for place in hierarchy.live(term)]
        shape = len(taxa), len(hierarchy)
        stated = ones([row for row, _ in places], [place for _, place in places], shape)
        return {"terms": binary(stated @ hierarchy.descendants), "unplaced": unplaced}

    ontologies = sorted(dataset.key for dataset in view.of_kind("ontology"))
    found = view.cached(("forbidden terms", ontologies, hierarchy.key, list(taxa)), build)
    if found["unplaced"]:
        log.warning(
            "Taxon constraints are loaded, but not the lineage of %s. Load a taxonomy, such as "
            "NCBITaxon's slim, to apply them.",
            ", ".join(found["unplaced"][:5]),
        )
    return found["terms"]


def _violations(view: View, taxa: Sequence[str]) -> tuple[list[tuple[int, str]], list[str]]:
    """(taxon's row, term) for each broken constraint; and the taxa without a lineage."""
    ontologies = view.of_kind("ontology")
    stated = [tuple(row) for row in view.select("taxon_constraints", ontologies)]
    for dataset in ontologies:
        stated += (tuple(row) for row in view.ontology(dataset.name).links())
    rules = {
        (term, rule in _NEVER, taxon) for term, rule, taxon in stated if rule in _ONLY + _NEVER
    }
    if not rules:
        return [], []
    members = defaultdict(list)
    for group, member in view.select("union_members", ontologies):
        members[group].append(member)

    @cache
    def lineage(taxon: str) -> set[str]:
        above = view.select("ancestors", ontologies, relations=[OL.is_a], start=USUAL.expand(taxon))
        return {taxon, *above.column("term")}

    def breaks(taxon: str, never: bool, group: str) -> bool:
        clades = reachable([group], along(members))
        is_inside = not lineage(taxon).isdisjoint(clades)
        if never:
            return is_inside
        # A taxon is known to lie outside a clade only if one taxonomy holds them both.
        leaves = clades - members.keys()
        return not is_inside and all(lineage(taxon) & lineage(clade) for clade in leaves)

    named = [(row, taxon) for row, taxon in enumerate(taxa) if taxon]
    pairs = [
        (row, term)
        for row, taxon in named
        for term, never, group in rules
        if breaks(taxon, never, group)
    ]
    return pairs, [taxon for _, taxon in named if len(lineage(taxon)) == 1]
