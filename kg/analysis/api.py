"""Enrichment, slims and chromosome distribution as tables.

A list of genes or terms may also be one name, a file of them, or a DataFrame with their column. A
table's `attrs` say which releases and settings made it.
"""

import os
from typing import Any, Unpack

import numpy as np
import pandas as pd

from kg.analysis import plots
from kg.analysis.distribution import distribution
from kg.analysis.enrichment import enrichment_table, fold_rows, significant_rows
from kg.analysis.gene_lists import chosen_genes, study_and_background
from kg.analysis.genome import place_genes
from kg.analysis.runs import neighbour_runs
from kg.analysis.slim_annotations import write_slim_gaf
from kg.analysis.slim_source import Slim, ontology_of, slim_terms
from kg.analysis.slims import major_terms, slim_counts, slim_mapping
from kg.analysis.statistics import check_level
from kg.analysis.term_table import without_roots
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.report import Report
from kg.formats.tables.positions import read_positions
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import Names
from kg.learning.plots import check_plot_path, save_figure
from kg.learning.study import Selection, Study
from kg.learning.term_sets import Places, sizes
from kg.progress import counted, log


def enrich(
    graph: KnowledgeGraph,
    genes: Names,
    *,
    background: Names | None = None,
    slim: Slim | None = None,
    alpha: float = 0.05,
    alternative: str = "two-sided",
    all_terms: bool = False,
    fold: bool = True,
    skip_unknown: bool = False,
    plot: File | None = None,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """The terms that `genes` have more or less often than the background, by Fisher's exact test.

    Lists those with a false discovery rate up to `alpha`, redundant ones folded into the best.
    `fold=False` keeps those as rows, and `all_terms` lists every test. `plot` is a dot plot.
    """
    check_plot_path(plot)
    check_level(alpha)
    study, terms = _open(graph, slim, selection)
    chosen, population = study_and_background(study, genes, background, skip_unknown)
    tested = enrichment_table(
        study.annotations, chosen, population, terms, alternative=alternative, alpha=alpha
    )
    significant = significant_rows(tested, alpha)
    table = fold_rows(significant) if fold else significant
    settings = study.record({"slim": _slim_name(slim), "alternative": alternative, "alpha": alpha})
    folded = f", and fold into {len(table):,}" if len(table) < len(significant) else ""
    log.info(
        f"{counted(chosen.size, 'gene')} against {population.size:,}: {len(significant):,} of "
        f"{counted(len(tested), 'term')} are significant{folded}."
    )
    if plot is not None:
        save_figure(plots.dot_plot(table), plot)
    return _finished(tested if all_terms else table, settings)


def slim(
    graph: KnowledgeGraph,
    slim: Slim | None = None,
    *,
    genes: Names | None = None,
    depth: int | None = None,
    min_genes: int = 0,
    by_gene: bool = False,
    gaf: File | None = None,
    skip_unknown: bool = False,
    plot: File | None = None,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """How many genes are at or below each term of a slim; with `by_gene`, each gene's terms.

    `slim` is a subset's name, a topic, a dataset, an OBO, OWL or list file, or the terms.
    Without it the slim is the terms `depth` steps (one) below the roots. `gaf` names a file for the
    annotations mapped to the slim, and `plot` one for a bar chart.
    """
    check_plot_path(plot)
    if depth is not None and (slim is not None or depth < 1):
        raise InputError("Give either a slim or a depth of at least 1.")
    study, places = _open(graph, slim, selection)
    if slim is None:
        depth = depth or 1
        places = np.intersect1d(places, major_terms(study.hierarchy, depth))
    annotations, rows = study.annotations, chosen_genes(study, genes, skip_unknown)
    held = annotations.propagated[rows]
    places = places[np.bincount(held.indices, minlength=held.shape[1])[places] >= min_genes]
    counts = slim_counts(annotations, rows, places)
    informative = places[without_roots(counts).index]
    settings = study.record({"slim": _slim_name(slim), "depth": depth})
    log.info(
        f"{np.count_nonzero(sizes(held[:, informative])):,} of {counted(len(rows), 'gene')} "
        f"are under the slim's {counted(len(informative), 'term')}, roots aside."
    )
    if gaf is not None:
        note = "Mapped to a slim: " + "; ".join(f"{key} {value}" for key, value in settings.items())
        write_slim_gaf(study, rows, places, gaf, note)
    if plot is not None:
        save_figure(plots.slim_bars(counts), plot)
    return _finished(slim_mapping(annotations, rows, places) if by_gene else counts, settings)


def chromosomes(
    graph: KnowledgeGraph,
    positions: File,
    *,
    runs: bool = False,
    slim: Slim | None = None,
    min_genes: int | None = None,
    gap: int = 0,
    alpha: float = 0.05,
    plot: File | None = None,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """Chi-square tests of how each term's genes spread over the chromosomes, least even first.

    `positions` is a BED, GFF3 or GTF file, or a table with `gene` and `chromosome`. Terms need
    `min_genes` (50). With `runs`, lists runs of at least `min_genes` (3) neighbours that share a
    term, with at most `gap` other genes between two, and a p up to `alpha`.
    """
    check_plot_path(plot)
    check_level(alpha)
    least = (3 if runs else 50) if min_genes is None else min_genes
    if least < 2 or gap < 0:
        raise InputError("Ask for at least 2 genes, and a gap of 0 or more.")
    if runs and plot is not None:
        raise InputError("The heat map shows the chi-square tests. Leave out --plot or --runs.")
    if gap and not runs:
        raise InputError("A gap applies to runs of neighbours. Add --runs.")
    loci, report = read_positions(positions), Report(str(positions))
    if runs and (unplaced := next((locus for locus in loci if not locus.end), None)):
        raise InputError(
            f"Runs need each gene's position, and {positions} has none for {unplaced.names[0]}. "
            "Give BED, GFF, or a table with the columns gene, chromosome, start and end."
        )
    study, terms = _open(graph, slim, selection)
    annotations = study.annotations
    genome = place_genes(loci, annotations, report)
    report.tell()
    counts = sizes(annotations.propagated[genome.genes][:, terms].T.tocsr())
    if counts.max() < least:
        raise InputError(
            f"No term has {least} genes in {positions}; the most is {counts.max()}. "
            "Lower --min-genes."
        )
    terms = terms[counts >= least]
    settings = study.record({"slim": _slim_name(slim), "min_genes": least, "gap": gap or None})
    placed = counted(len(genome.genes), "annotated gene")
    log.info(f"{placed} on {counted(len(genome.names), 'chromosome')}.")
    if runs:
        table = neighbour_runs(annotations, genome, terms, length=least, gap=gap, alpha=alpha)
        return _finished(table, settings)
    result = distribution(annotations, genome, terms)
    uneven = (result.table.fdr <= alpha).sum()
    log.info(f"{uneven:,} of {counted(len(terms), 'term')} spread unevenly.")
    if plot is not None:
        save_figure(plots.chromosome_heat_map(result, genome.names), plot)
    return _finished(result.table, settings)


def _open(graph: KnowledgeGraph, slim: Slim | None, selection: Selection) -> tuple[Study, Places]:
    """The data, and the terms to analyse: the slim's, or else all of the aspect."""
    view = graph.view()
    selection["ontology"] = selection.get("ontology") or ontology_of(view, slim)
    study = Study(view, **selection)
    if slim is None:
        return study, np.flatnonzero(study.in_aspect)
    return study, slim_terms(graph, study, slim)


def _slim_name(slim: Slim | None) -> str | None:
    if slim is None:
        return None
    return os.fspath(slim) if isinstance(slim, str | os.PathLike) else "listed terms"


def _finished(table: pd.DataFrame, settings: dict[str, Any]) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table.attrs.update(settings)
    return table
