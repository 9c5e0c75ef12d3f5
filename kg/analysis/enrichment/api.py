"""An enrichment, from the genes as they were given to its table and figures."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from kg.analysis.enrichment.gene_sets import GeneSets, plain_sets
from kg.analysis.enrichment.lists import Genes, choose_lists, choose_rankings, gene_names, table_of
from kg.analysis.enrichment.options import Choices, Options
from kg.analysis.enrichment.overlaps import list_tables
from kg.analysis.enrichment.rankings import Ranking, ranking_tables
from kg.analysis.enrichment.tables import fold_rows
from kg.analysis.figures.chosen_terms import check_kind, chosen_rows
from kg.analysis.figures.dots import dot_plot
from kg.analysis.figures.running_sums import running_sum_plot
from kg.analysis.figures.term_graph import term_graph
from kg.analysis.slim_source import Slim, open_study, slim_name
from kg.errors import InputError
from kg.formats.files import File
from kg.graph.annotations.id_table import id_table
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import Names
from kg.learning.plots import check_plot_path, notice, save_figure
from kg.learning.study import Selection
from kg.progress import counted, log

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Enrichment:
    """`table` is what `enrich` returns, and `choices` say what was made of the input.

    `tested` has every term of every list, for the figures.
    """

    table: pd.DataFrame
    choices: Mapping[str, str]
    tested: pd.DataFrame
    sets: GeneSets
    rankings: Mapping[str, Ranking]

    def figure(self, kind: str = "dots", terms: Names | None = None) -> "Figure":
        check_kind(kind, is_ranked=bool(self.rankings), has_graph=self.sets.are_terms)
        hierarchy, options = self.sets.annotations.hierarchy, self.sets.options
        rows = chosen_rows(self.tested, kind, terms, hierarchy, fold=options.fold)
        if rows.empty:
            return notice(f"No {self.sets.noun} is enriched")
        if kind == "graph":
            return term_graph(rows, self.tested, hierarchy)
        if kind == "running-sum":
            return running_sum_plot(rows, self.rankings)
        return dot_plot(rows, self.tested, options.alpha)


def enrich(
    graph: KnowledgeGraph | None,
    genes: Genes,
    *,
    background: Names | None = None,
    sets: File | Mapping[str, Names] | None = None,
    slim: Slim | None = None,
    ranked: bool | None = None,
    cutoff: float = 0.05,
    min_change: float = 0,
    direction: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    unannotated: bool | None = None,
    alpha: float = 0.05,
    alternative: str = "two-sided",
    all_terms: bool = False,
    fold: bool = True,
    skip_unknown: bool = False,
    plot: File | None = None,
    plot_kind: str = "dots",
    plot_terms: Names | None = None,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """Find the terms that stand out in a list of genes, a table of results or a ranking.

    A list gets Fisher's exact test for each term, and a ranking the running sum of GSEA. Each
    list's p-values are adjusted by Benjamini and Hochberg's method.

    Args:
        graph: The graph that holds the ontology and the annotations. With `sets` it may be None.
        genes: Names; a dict of named lists; a Series or dict of scores; or a file or DataFrame,
            such as a result of DESeq2, edgeR, limma, Seurat or Scanpy.
        background: The genes that could have been listed, or `all`. By default they are the genes
            that a table tested, or else all that are annotated.
        sets: A GMT file, or a dict of sets, to test in place of the ontology's terms.
        slim: Test only this slim's terms. It is given as for `kg.slim`.
        ranked: Whether to test the ranking of all genes, as for a `.rnk` file and for scores.
        cutoff: The adjusted p under which a table's gene is listed.
        min_change: The least log fold change, up or down, of a listed gene.
        direction: `both` for the lists `up` and `down`, one of those, or `either` for one list.
            Clusters have `up` by default, and other tables `both`.
        columns: The heading or number of the column that holds the `gene`, `padj`, `p`, `change`,
            `score` or `list`, or `none`.
        sheet: The name or number of a workbook's sheet.
        min_size: The fewest genes of the background that a term needs (5, for a ranking 10).
        max_size: The most that it may have (500), or 0 for no limit.
        unannotated: Whether genes count that have no annotation in a term's aspect.
        alpha: The false discovery rate up to which terms are listed.
        alternative: `two-sided`, `greater` or `less`.
        all_terms: Whether to list every term that was tested.
        fold: Whether to fold redundant terms into the one that explains them.
        skip_unknown: Whether to go on even if most names fit no gene.
        plot: A PNG, SVG or PDF file for a figure.
        plot_kind: `dots`, `running-sum` or `graph`.
        plot_terms: The ids or labels of the terms to draw. By default they are the best.
        **selection: `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `term label aspect direction study study_size background background_size fold p
        fdr folded genes`, enriched terms first. A ranking has `size es nes p fdr folded
        leading_size leading_edge` after `direction`. Named lists add a first column `list`.
        Unfolded, the table has `folded_into` for `folded`. Its `attrs` name the releases and
        settings that were used, and under `choices` what was made of the input.

    Raises:
        InputError: None of the genes is annotated, or in the background.

    Examples:
        >>> kg.enrich(graph, "sample-genes.txt", aspect="BP")[["term", "label", "study"]].head(2)
                 term              label  study
        0  GO:0006281         DNA repair     30
        1  GO:0006310  DNA recombination     13
    """
    check_plot_path(plot)
    check_kind(plot_kind)
    if plot is None and (plot_terms is not None or plot_kind != "dots"):
        raise InputError("Name a file for the figure with --plot.")
    options = Options(
        background=background,
        sets=sets,
        slim=slim,
        ranked=ranked,
        cutoff=cutoff,
        min_change=min_change,
        direction=direction,
        columns=columns,
        sheet=sheet,
        min_size=min_size,
        max_size=max_size,
        unannotated=unannotated,
        alpha=alpha,
        alternative=alternative,
        all_terms=all_terms,
        fold=fold,
        skip_unknown=skip_unknown,
    )
    result = run_enrichment(graph, genes, options, **selection)
    if plot is not None:
        save_figure(result.figure(plot_kind, plot_terms), plot)
    return result.table


def run_enrichment(
    graph: KnowledgeGraph | None, genes: Genes, options: Options, **selection: Unpack[Selection]
) -> Enrichment:
    given, is_ranked = table_of(genes, options)
    sets, settings = _gene_sets(graph, options, selection)
    choices, rankings = Choices(), dict[str, Ranking]()
    names = gene_names(given, sets.annotations.index, choices)
    if is_ranked:
        ordered = choose_rankings(given, names, options, choices)
        tables, rankings = ranking_tables(sets, ordered, choices)
    else:
        tables = list_tables(sets, choose_lists(given, names, options, choices), choices)
    shown = {name: _shown(name, table, sets) for name, table in tables.items()}
    table = _stacked(shown).drop(columns=["place", "significant", *["list"] * ("" in tables)])
    table.attrs.update(settings, choices=dict(choices))
    return Enrichment(table, choices, _stacked(tables), sets, rankings)


def _gene_sets(
    graph: KnowledgeGraph | None, options: Options, selection: Selection
) -> tuple[GeneSets, dict[str, Any]]:
    settings = {"alternative": options.alternative, "alpha": options.alpha}
    if options.sets is not None:
        if given := [name for name, value in selection.items() if value and name != "relations"]:
            raise InputError(f"--sets takes the place of the ontology. Leave out --{given[0]}.")
        view = (graph or KnowledgeGraph()).view()
        tables = [id_table(view, table) for table in view.of_kind("gene_ids")]
        name = "listed sets" if isinstance(options.sets, Mapping) else os.fspath(options.sets)
        return plain_sets(options.sets, tables, options), {"sets": name, **settings}
    if graph is None:
        raise InputError("Give a graph that holds an ontology and annotations, or `sets`.")
    study, terms = open_study(graph, options.slim, selection)
    taxon_of = {gene: taxon for gene, _, taxon in study.annotation_set.all_genes()}
    taxa = [taxon_of[gene] for gene in study.annotations.genes]
    sets = GeneSets(study.annotations, terms, options, taxa)
    return sets, study.record({"slim": slim_name(options.slim), **settings})


def _shown(name: str, tested: pd.DataFrame, sets: GeneSets) -> pd.DataFrame:
    significant = tested[tested.significant]
    table = fold_rows(significant) if sets.options.fold else significant
    size = counted(tested.study_size.max(), "gene") if len(tested) and "study" in tested else ""
    folded = f", and fold into {len(table):,}" if len(table) < len(significant) else ""
    log.info(
        "%s%s of %s are significant%s.",
        f"{subject}: " if (subject := ", ".join(filter(None, (name, size)))) else "",
        *(f"{len(significant):,}", counted(len(tested), sets.noun), folded),
    )
    return tested if sets.options.all_terms else table


def _stacked(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    filled = {name: table for name, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=["list"]).reset_index(level=0).reset_index(drop=True)
