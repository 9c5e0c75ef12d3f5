"""Slims and chromosome distribution as tables."""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from kg.analysis.distribution import distribution
from kg.analysis.enrichment.lists import significant_genes
from kg.analysis.figures.counts import chromosome_heat_map, slim_bars
from kg.analysis.genome import place_genes
from kg.analysis.runs import neighbour_runs
from kg.analysis.slim_annotations import write_slim_gaf
from kg.analysis.slim_source import Slim, open_study, slim_name
from kg.analysis.slims import major_terms, slim_counts, slim_mapping
from kg.analysis.statistics import check_level
from kg.analysis.term_table import without_roots
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.report import Report
from kg.formats.tables.positions import read_positions
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import Names, examples, find_genes
from kg.learning.plots import check_plot_path, save_figure
from kg.learning.study import Selection, Study
from kg.learning.term_sets import Places, sizes
from kg.progress import counted, log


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
    """Count the genes at or below each of a few broad terms.

    Args:
        graph: The graph that holds the ontology and the annotations.
        slim: The name of a subset, a topic or a dataset; an OBO, OWL or list file; or the terms.
        genes: The genes to count, as a list, one name, a file or a DataFrame with their column. Of
            a table with p-values, the significant genes count. By default all are counted.
        depth: Without a slim, use the terms up to this many steps (one) below the roots.
        min_genes: Leave out the terms with fewer genes.
        by_gene: Whether to list each gene's slim terms in place of the counts.
        gaf: A GAF file to write the annotations to, moved up to the slim's terms.
        skip_unknown: Whether to go on even if most names fit no gene.
        plot: A PNG, SVG or PDF file for a bar chart.
        **selection: `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `term label aspect genes symbols share`, or with `by_gene` the columns `gene
        symbol term label aspect`. Its `attrs` name the releases and settings that were used.

    Examples:
        >>> counts = kg.slim(graph, "goslim_generic", genes="sample-genes.txt", aspect="MF")
        >>> counts[["term", "label", "genes"]].head(3)
                 term               label  genes
        0  GO:0003674  molecular_function     30
        1  GO:0003677         DNA binding     17
        2  GO:0043167         ion binding     14
    """
    check_plot_path(plot)
    if depth is not None and (slim is not None or depth < 1):
        raise InputError("Give either a slim or a depth of at least 1.")
    study, places = open_study(graph, slim, selection)
    if slim is None:
        depth = depth or 1
        places = np.intersect1d(places, major_terms(study.hierarchy, depth))
    annotations, rows = study.annotations, _chosen_genes(study, genes, skip_unknown)
    held = annotations.propagated[rows]
    places = places[np.bincount(held.indices, minlength=held.shape[1])[places] >= min_genes]
    counts = slim_counts(annotations, rows, places)
    informative = places[without_roots(counts).index]
    settings = study.record({"slim": slim_name(slim), "depth": depth})
    log.info(
        f"{np.count_nonzero(sizes(held[:, informative])):,} of {counted(len(rows), 'gene')} "
        f"are under the slim's {counted(len(informative), 'term')}, roots aside."
    )
    if gaf is not None:
        note = "Mapped to a slim: " + "; ".join(f"{key} {value}" for key, value in settings.items())
        write_slim_gaf(study, rows, places, gaf, note)
    if plot is not None:
        save_figure(slim_bars(counts), plot)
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
    """Test how evenly each term's genes spread over the chromosomes, or find their clusters.

    Args:
        graph: The graph that holds the ontology and the annotations.
        positions: A BED, GFF3 or GTF file, or a table with `gene` and `chromosome`. For runs, a
            table also needs `start` and `end`.
        runs: Whether to list runs of neighbours that share a term, in place of chi-square tests.
        slim: Test only this slim's terms. It is given as for `kg.slim`.
        min_genes: The fewest genes that a term needs (50), or that make a run (3).
        gap: The most other genes that may lie between two of a run.
        alpha: The p-value up to which runs are listed.
        plot: A PNG, SVG or PDF file for a heat map of the chi-square tests.
        **selection: `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `term label aspect genes chi2 df p fdr chromosome observed expected` and a count
        for each chromosome, least even term first. With `runs`, the columns `term label aspect
        chromosome start end length p fdr genes`. Its `attrs` name the releases and settings that
        were used.

    Examples:
        >>> import pandas as pd
        >>> places = {"gene": ["BRCA1", "TP53", "BRCA2"], "chromosome": [17, 17, 13]}
        >>> pd.DataFrame(places).to_csv("positions.csv", index=False)
        >>> tests = kg.chromosomes(graph, "positions.csv", slim="GO:0006281", min_genes=2)
        >>> tests[["label", "genes", "p", "chr13", "chr17"]]
                label  genes    p  chr13  chr17
        0  DNA repair      3  1.0      1      2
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
    study, terms = open_study(graph, slim, selection)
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
    settings = study.record({"slim": slim_name(slim), "min_genes": least, "gap": gap or None})
    placed = counted(len(genome.genes), "annotated gene")
    log.info(f"{placed} on {counted(len(genome.names), 'chromosome')}.")
    if runs:
        table = neighbour_runs(annotations, genome, terms, length=least, gap=gap, alpha=alpha)
        return _finished(table, settings)
    result = distribution(annotations, genome, terms)
    uneven = (result.table.fdr <= alpha).sum()
    log.info(f"{uneven:,} of {counted(len(terms), 'term')} spread unevenly.")
    if plot is not None:
        save_figure(chromosome_heat_map(result, genome.names), plot)
    return _finished(result.table, settings)


def _chosen_genes(study: Study, genes: Names | None, skip_unknown: bool) -> Places:
    """The listed genes, or without a list all that have a term in the aspect."""
    if genes is None:
        return np.flatnonzero(sizes(study.direct))
    index = study.annotations.index
    names = significant_genes(genes, index)
    rows = find_genes(index, names, skip_unknown=skip_unknown, source="the list").rows
    if not len(rows):
        raise InputError(f"The annotations have no gene of the list ({examples(names)}).")
    return rows


def _finished(table: pd.DataFrame, settings: dict[str, Any]) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table.attrs.update(settings)
    return table
