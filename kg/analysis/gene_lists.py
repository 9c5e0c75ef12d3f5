"""The genes of an analysis. Real lists hold names without annotations, which are reported."""

import numpy as np

from kg.analysis.enrichment import GeneList
from kg.errors import InputError
from kg.learning.names import Found, Names, examples, find_genes, listed
from kg.learning.study import Study
from kg.learning.term_sets import Places, sizes
from kg.progress import log


def chosen_genes(study: Study, genes: Names | None, skip_unknown: bool) -> Places:
    """The listed genes, or without a list all that have a term in the aspect."""
    if genes is None:
        return np.flatnonzero(sizes(study.direct))
    return _find(study, genes, "the list", skip_unknown, "Left out").rows


def study_and_background(
    study: Study, genes: Names, background: Names | None, skip_unknown: bool
) -> tuple[GeneList, GeneList]:
    """By default the background is every gene with an annotation, in any aspect.

    A given background counts in full, its unannotated genes too. The study is cut down to it.
    """
    annotations = study.annotations
    if background is None:
        chosen = Found(chosen_genes(study, genes, skip_unknown), [])
        population = Found(np.flatnonzero(sizes(annotations.direct)), [])
    else:
        fate = "Counted as unannotated"
        chosen = _find(study, genes, "the list", skip_unknown, fate)
        population = _find(study, background, "the background", skip_unknown, fate)
    unannotated = {name.casefold() for name in population.unknown}
    inside = np.isin(chosen.rows, population.rows)
    outside = [annotations.symbols[row] or annotations.genes[row] for row in chosen.rows[~inside]]
    outside += [name for name in chosen.unknown if name.casefold() not in unannotated]
    cause = "have no annotation" if background is None else "are not in the background"
    if not inside.any():
        raise InputError(f"The listed genes {cause} ({examples(outside)}). Nothing can be tested.")
    if outside:
        log.warning("Left out: genes that %s (%s).", cause, examples(outside))
    extra = len(unannotated & {name.casefold() for name in chosen.unknown})
    return (
        GeneList(chosen.rows[inside], int(inside.sum()) + extra),
        GeneList(population.rows, len(population.rows) + len(unannotated)),
    )


def _find(study: Study, genes: Names, role: str, skip_unknown: bool, fate: str) -> Found:
    annotations, names = study.annotations, listed(genes)
    if not any(map(annotations.index.matches, names)):
        raise InputError(
            f"The annotations have no gene of {role} ({examples(names) or 'it is empty'}). "
            f"They use ids like {annotations.genes[0]}; accessions and symbols work too."
        )
    index = annotations.index
    return find_genes(index, names, skip_unknown=skip_unknown, source=role, unannotated=fate)
