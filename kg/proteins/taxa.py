"""The taxon whose constraints hold for each protein, and how it is known."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.formats.sequences.protein import Protein
from kg.graph.ontology.taxonomy import Taxonomy
from kg.progress import counted, log
from kg.proteins.reference import Reference

BACTERIA, ARCHAEA, EUKARYOTA = "NCBITaxon:2", "NCBITaxon:2157", "NCBITaxon:2759"
METAZOA = "NCBITaxon:33208"
MITOCHONDRION, PLASTID = "GO:0005739", "GO:0009536"

# Broad clades, the narrower first, with the identity from which a homolog speaks for each.
CLADES = {
    METAZOA: 0.7,
    "NCBITaxon:33090": 0.7,  # Viridiplantae
    "NCBITaxon:4751": 0.7,  # Fungi
    EUKARYOTA: 0.5,
    BACTERIA: 0.5,
    ARCHAEA: 0.5,
}
# Of the proteins with a homolog, this share must have such a close one, and of those most agree.
CLOSE_SHARE, AGREEMENT = 0.2, 0.9
# An organelle's protein is nearer to a bacterium's than to its host's, unless it is this close.
SAME_ORGANELLE = 0.85
FEWEST_ORGANELLAR, ORGANELLAR_SHARE, TRANSIT_PEPTIDE = 10, 0.4, 20

_MOST_TOLD = 5


def placed(
    taxonomy: Taxonomy,
    proteins: Sequence[Protein],
    subjects: Sequence[Protein],
    hits: pd.DataFrame,
    given: str,
    organellar: Callable[[], NDArray[np.bool_]],
) -> list[str]:
    """Each protein's own taxon, its organism's name or the `given` taxon; else its homologs tell.

    `organellar` gives the subjects that are known from a mitochondrion or a plastid.
    """
    groups, organellar = defaultdict(list), cache(organellar)
    for place, protein in enumerate(proteins):
        groups[protein.taxon, protein.organism].append(place)
    best = _best_hits(taxonomy, proteins, subjects, hits)
    taxa, counts, unplaced = np.full(len(proteins), "", object), Counter[str](), 0
    for (stated, organism), places in groups.items():
        if taxonomy.is_placed(stated):
            taxon, source = stated, "as given" if stated == given else "by the definition lines"
        elif organism and (taxon := taxonomy.holding(organism)):
            source = f"by the name {organism}"
        else:
            own = best[best["query"].isin(places)]
            taxon, source = _by_homologs(taxonomy, own, organellar)
            if taxon and (unknown := stated or organism):
                source += f", since the lineage of {unknown} is not at hand"
        # A loaded constraint may name a taxon that has no lineage.
        taxa[places] = taxon or stated
        if taxon:
            counts[f"{taxonomy.name(taxon)}, {source}"] += len(places)
        elif not stated:
            unplaced += len(places)
    notes = [f"{how}, for {counted(n, 'protein')}" for how, n in counts.most_common(_MOST_TOLD)]
    if len(counts) > _MOST_TOLD:
        notes.append(f"and {len(counts) - _MOST_TOLD:,} more")
    if notes:
        log.info("Taxon: %s.", "; ".join(notes))
    if unplaced:
        log.warning(
            "The taxon of %s could not be told, so no term is ruled out. Give --taxon with a "
            "number or a clade, such as Bacteria.",
            counted(unplaced, "protein"),
        )
    return taxa.tolist()


def in_organelles(reference: Reference) -> NDArray[np.bool_]:
    """Which proteins are annotated to a mitochondrion or a plastid."""
    hierarchy, rows = reference.hierarchy, reference.rows
    terms = [hierarchy.index[term] for term in (MITOCHONDRION, PLASTID) if term in hierarchy.index]
    inside = rows.protein[rows.term.isin(hierarchy.descendants[terms].indices)]
    return np.isin(np.arange(len(reference.entries)), inside)


def _best_hits(
    taxonomy: Taxonomy, proteins: Sequence[Protein], subjects: Sequence[Protein], hits: pd.DataFrame
) -> pd.DataFrame:
    """With the `identity` over the protein's whole length, and the homolog's `extra` residues."""
    best, holding = hits.drop_duplicates("query"), cache(taxonomy.holding)
    homologs = [subjects[place] for place in best.subject]
    lengths = np.array([len(proteins[place].sequence) for place in best["query"]])
    return best.assign(
        identity=best.identity / 100 * np.minimum(best.length / lengths, 1),
        extra=np.array([len(homolog.sequence) for homolog in homologs]) - lengths,
        taxon=[h.taxon or (h.organism and holding(h.organism)) for h in homologs],
    )


def _by_homologs(
    taxonomy: Taxonomy, best: pd.DataFrame, organellar: Callable[[], NDArray[np.bool_]]
) -> tuple[str, str]:
    """A broad clade and the reason for it, or nothing.

    Mitochondria and plastids were bacteria. So among eukaryotes, a bacterium's proteins find
    mostly those of organelles, which are longer by the peptide that takes them there.
    """
    if best.empty:
        return "", ""
    distant = organellar()[best.subject] & (best.identity < SAME_ORGANELLE)
    if (
        distant.sum() >= max(FEWEST_ORGANELLAR, ORGANELLAR_SHARE * len(best))
        and best.extra[distant].median() >= TRANSIT_PEPTIDE
    ):
        return BACTERIA, "by homologs that are mostly from mitochondria and plastids"
    for clade, identity in CLADES.items():
        close = best.taxon[~distant & (best.identity >= identity)]
        inside = sum(clade in taxonomy.lineage(taxon) for taxon in close if taxon)
        if inside >= max(CLOSE_SHARE * len(best), AGREEMENT * len(close)):
            return clade, "by the closest homologs"
    return "", ""
