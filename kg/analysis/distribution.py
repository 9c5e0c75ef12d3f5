"""How evenly a term's genes spread over the chromosomes: Table 5 of Xie et al. (2002).

The paper's test is kept, with two additions: chromosomes too small to expect a gene are pooled,
and p-values are adjusted for the number of terms.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from kg.analysis.genome import Genome
from kg.analysis.statistics import chi_square, false_discovery_rate
from kg.analysis.term_table import term_table
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import ones
from kg.learning.term_sets import Places, Scores, aspect_members


class Distribution(NamedTuple):
    """The table, least even term first, and its counts as term by chromosome."""

    table: pd.DataFrame
    observed: Places
    expected: Scores


def distribution(annotations: AnnotationMatrix, genome: Genome, terms: Places) -> Distribution:
    """Each term's genes are expected to spread as all the genes of its aspect do."""
    count = len(genome.genes)
    holds = ones(genome.chromosomes, np.arange(count), (len(genome.names), count))
    observed = (holds @ annotations.propagated[genome.genes][:, terms]).toarray().T.astype(int)
    present, aspect = aspect_members(annotations)
    background = (holds @ present[genome.genes].astype(float)).T[aspect[terms]]
    totals = observed.sum(axis=1)
    expected = background * (totals / background.sum(axis=1))[:, None]
    statistic, freedom, p = np.array(list(map(chi_square, observed, expected))).T
    # By deviance, since a ratio or a residual would favour a stray gene on a tiny chromosome.
    excess = special.kl_div(observed, expected) * (observed > expected)
    top = np.arange(len(terms)), excess.argmax(axis=1)
    table = term_table(annotations.hierarchy, terms).assign(
        genes=totals,
        chi2=statistic,
        df=freedom.astype(int),
        p=p,
        fdr=false_discovery_rate(p),
        chromosome=np.where(excess[top] > 0, np.array(genome.names)[top[1]], ""),
        observed=observed[top],
        expected=expected[top],
    )
    counts = pd.DataFrame(observed, columns=[f"chr{name}" for name in genome.names])
    order = np.lexsort((-statistic, p))
    table = pd.concat([table, counts], axis=1).iloc[order]
    return Distribution(table, observed[order], expected[order])
