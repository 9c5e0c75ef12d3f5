"""Runs of neighbouring genes that share a term."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import gammaln

from kg.analysis.genome import Genome
from kg.analysis.statistics import false_discovery_rate
from kg.analysis.term_table import gene_names, term_table
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import Places, Scores, sizes


def neighbour_runs(
    annotations: AnnotationMatrix,
    genome: Genome,
    terms: Places,
    *,
    length: int = 3,
    gap: int = 0,
    alpha: float = 0.05,
) -> pd.DataFrame:
    """Runs of at least `length` genes with at most `gap` others between one and the next.

    `p` bounds the chance of so tight a run anywhere, were the term's genes placed at random.
    """
    members = annotations.propagated[genome.genes][:, terms].T.tocsr()
    ranks, term_of = members.indices, rows_of(members)
    opens = np.ones(len(ranks), bool)
    opens[1:] = (
        (np.diff(term_of) > 0)
        | (np.diff(ranks) > gap + 1)
        | (np.diff(genome.chromosomes[ranks]) != 0)
    )
    starts = np.flatnonzero(opens)
    counts = np.diff(starts, append=len(ranks))
    starts, counts = starts[counts >= length], counts[counts >= length]
    first, last = ranks[starts], ranks[starts + counts - 1]
    p = _chance(counts, last - first + 1, sizes(members)[term_of[starts]], len(genome.genes))
    fdr = false_discovery_rate(p, tests=len(terms))
    shared = terms[term_of[starts]]

    order = np.lexsort((first, -sizes(annotations.hierarchy.ancestors)[shared], p))
    runs = {run: ranks[starts[run] : starts[run] + counts[run]] for run in order[p[order] <= alpha]}
    runs = _distinct(runs, annotations.hierarchy.aspects[shared])
    order = np.array(list(runs), np.intp)
    names = np.array(gene_names(annotations), object)[genome.genes]
    return term_table(annotations.hierarchy, shared[order]).assign(
        chromosome=[genome.names[number] for number in genome.chromosomes[first[order]]],
        start=genome.starts[first[order]],
        end=np.array([genome.ends[genes].max() for genes in runs.values()], int),
        length=counts[order],
        p=p[order],
        fdr=fdr[order],
        genes=[",".join(names[genes]) for genes in runs.values()],
    )


def _distinct(runs: dict[int, Places], aspects: NDArray[np.str_]) -> dict[int, Places]:
    """Without the runs that have over half their genes in earlier runs of their aspect."""
    kept, taken = {}, defaultdict[str, set[int]](set)
    for run, genes in runs.items():
        if 2 * len(taken[aspects[run]].intersection(genes.tolist())) <= len(genes):
            kept[run] = genes
            taken[aspects[run]].update(genes.tolist())
    return kept


def _chance(count: Places, span: Places, marked: Places, total: int) -> Scores:
    """The expected number of places with `count` marked genes within `span`, capped at 1."""
    ways = _log_choose(span - 1, count - 1) + np.log(total - count + 1)
    all_marked = _log_choose(marked, count) - _log_choose(total, count)
    return np.exp(np.minimum(ways + all_marked, 0))


def _log_choose(whole: Places | int, part: Places) -> Scores:
    return gammaln(whole + 1) - gammaln(part + 1) - gammaln(whole - part + 1)
