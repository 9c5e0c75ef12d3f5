"""Semantic similarity as tables."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.matrix_writer import Matrix
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import NamePairs, Names
from kg.similarity.comparer import ContentSettings, Settings, TermSettings
from kg.similarity.jobs import Result, Sets, compare, compare_named_sets, content_table

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS = 1 << 30


def term_similarity(
    graph: KnowledgeGraph,
    terms: Names | None = None,
    *,
    against: Names | None = None,
    pairs: NamePairs | None = None,
    plot: File | None = None,
    **settings: Unpack[TermSettings],
) -> "pd.DataFrame":
    """Compare terms: all with all, one list with another, or in listed pairs.

    Args:
        graph: The graph that holds the ontology and the annotations.
        terms: The terms, as a list, one name, a file or a DataFrame with their column. By default
            all that have information content are compared.
        against: Other terms, for the columns.
        pairs: Pairs to compare in place of a matrix, as tuples, a file or a DataFrame of two
            columns.
        plot: A PNG, SVG or PDF file for a clustered heat map of the matrix.
        **settings: `measure` is lin (the default), resnik, jiang-conrath, simrel, wang or jaccard,
            and `weights` maps relations to their weights in Wang's measure. `ic` says what
            information content counts: annotations (the default) or descendants. `ontology` and
            `annotations` name datasets, where the graph has several. `relations` are the edges to
            follow (is_a and part_of). `aspect` keeps the terms of BP, MF or CC, and `evidence` and
            `taxon` filter the annotations.

    Returns:
        A matrix of terms by terms, or for `pairs` the columns `term1 term2 similarity`. Its `attrs`
        name the releases and settings that were used.

    Examples:
        >>> kg.term_similarity(graph, ["GO:0006281", "GO:0006302"]).round(2)
                    GO:0006281  GO:0006302
        term
        GO:0006281        1.00        0.81
        GO:0006302        0.81        1.00
    """
    _refuse_others("term_similarity", settings, TermSettings.__optional_keys__)
    return _frame(
        compare(graph, "term", terms, against=against, pairs=pairs, plot=plot, **settings)
    )


def gene_similarity(
    graph: KnowledgeGraph,
    genes: Names | None = None,
    *,
    against: Names | None = None,
    pairs: NamePairs | None = None,
    plot: File | None = None,
    **settings: Unpack[Settings],
) -> "pd.DataFrame":
    """Compare genes by their terms: all with all, one list with another, or in listed pairs.

    Without an `aspect`, a gene's terms of all aspects are pooled.

    Args:
        graph: The graph that holds the ontology and the annotations.
        genes: The genes' ids or symbols, as a list, one name, a file or a DataFrame with their
            column. By default all annotated genes are compared.
        against: Other genes, for the columns.
        pairs: Pairs to compare in place of a matrix, as tuples, a file or a DataFrame of two
            columns.
        plot: A PNG, SVG or PDF file for a clustered heat map of the matrix.
        **settings: `combine` is bma (the default), max, average, simgic or reciprocal, and
            `threshold` (0.7) is the least similarity of a reciprocal pair. `skip_unknown` leaves
            out names that fit no gene or several. `measure` is lin (the default), resnik,
            jiang-conrath, simrel, wang or jaccard, and `weights` maps relations to their weights in
            Wang's measure. `ic` says what information content counts: annotations (the default) or
            descendants. `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        A matrix of genes by genes, or for `pairs` the columns `gene1 gene2 similarity`. Its `attrs`
        name the releases and settings that were used.

    Raises:
        InputError: The matrix would take over 4 GB. `similar_genes` has no such limit.

    Examples:
        >>> kg.gene_similarity(graph, pairs=[("BRCA1", "BRCA2")], aspect="BP").round(2)
                      gene1             gene2  similarity
        0  UniProtKB:P38398  UniProtKB:P51587        0.53
    """
    return _frame(
        compare(graph, "gene", genes, against=against, pairs=pairs, plot=plot, **settings)
    )


def similar_genes(
    graph: KnowledgeGraph,
    genes: Names | None = None,
    *,
    top: int = 10,
    against: Names | None = None,
    **settings: Unpack[Settings],
) -> "pd.DataFrame":
    """List each gene's nearest neighbours, in bounded memory.

    Args:
        graph: The graph that holds the ontology and the annotations.
        genes: The genes' ids or symbols, as a list, one name, a file or a DataFrame with their
            column. By default every annotated gene gets neighbours.
        top: How many neighbours to list for each.
        against: The genes to choose neighbours from. By default they are all annotated genes.
        **settings: `combine` is bma (the default), max, average, simgic or reciprocal, and
            `threshold` (0.7) is the least similarity of a reciprocal pair. `skip_unknown` leaves
            out names that fit no gene or several. `measure` is lin (the default), resnik,
            jiang-conrath, simrel, wang or jaccard, and `weights` maps relations to their weights in
            Wang's measure. `ic` says what information content counts: annotations (the default) or
            descendants. `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `gene symbol rank neighbour neighbour_symbol similarity`. Its `attrs` name the
        releases and settings that were used.

    Examples:
        >>> kg.similar_genes(graph, "BRCA2", top=2)[["neighbour_symbol", "similarity"]].round(2)
          neighbour_symbol  similarity
        0            RAD51        0.64
        1             HUS1        0.58
    """
    return _frame(compare(graph, "gene", genes, against=against, top=top, **settings))


def similar_terms(
    graph: KnowledgeGraph,
    terms: Names | None = None,
    *,
    top: int = 10,
    against: Names | None = None,
    **settings: Unpack[TermSettings],
) -> "pd.DataFrame":
    """List each term's nearest neighbours.

    Args:
        graph: The graph that holds the ontology and the annotations.
        terms: The terms, as a list, one name, a file or a DataFrame with their column. By default
            all that have information content get neighbours.
        top: How many neighbours to list for each.
        against: The terms to choose neighbours from. By default they are all that have information
            content.
        **settings: `measure` is lin (the default), resnik, jiang-conrath, simrel, wang or jaccard,
            and `weights` maps relations to their weights in Wang's measure. `ic` says what
            information content counts: annotations (the default) or descendants. `ontology` and
            `annotations` name datasets, where the graph has several. `relations` are the edges to
            follow (is_a and part_of). `aspect` keeps the terms of BP, MF or CC, and `evidence` and
            `taxon` filter the annotations.

    Returns:
        The columns `term label rank neighbour neighbour_label similarity`. Its `attrs` name the
        releases and settings that were used.

    Examples:
        >>> kg.similar_terms(graph, "GO:0006281", top=2)[["neighbour", "neighbour_label"]]
            neighbour                           neighbour_label
        0  GO:0006259                     DNA metabolic process
        1  GO:0006974  cellular response to DNA damage stimulus
    """
    _refuse_others("similar_terms", settings, TermSettings.__optional_keys__)
    return _frame(compare(graph, "term", terms, against=against, top=top, **settings))


def gene_set_similarity(
    graph: KnowledgeGraph,
    sets: Sets,
    *,
    against: Sets | None = None,
    of_terms: bool = False,
    top: int | None = None,
    plot: File | None = None,
    **settings: Unpack[Settings],
) -> "pd.DataFrame":
    """Compare gene sets, each taken as one gene that has all its members' terms.

    Args:
        graph: The graph that holds the ontology and the annotations.
        sets: A mapping of names to genes, or GMT files, or files with one list each.
        against: Other sets, to compare the first with.
        of_terms: Whether the sets hold terms in place of genes.
        top: List this many neighbours of each set, in place of a matrix.
        plot: A PNG, SVG or PDF file for a clustered heat map of the matrix.
        **settings: `combine` is bma (the default), max, average, simgic or reciprocal, and
            `threshold` (0.7) is the least similarity of a reciprocal pair. `skip_unknown` leaves
            out names that fit no gene or several. `measure` is lin (the default), resnik,
            jiang-conrath, simrel, wang or jaccard, and `weights` maps relations to their weights in
            Wang's measure. `ic` says what information content counts: annotations (the default) or
            descendants. `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        A matrix of sets by sets, or with `top` the columns `set label rank neighbour
        neighbour_label similarity`. Its `attrs` name the releases and settings that were used.

    Examples:
        >>> sets = {"repair": ["BRCA1", "BRCA2"], "guard": ["TP53"]}
        >>> kg.gene_set_similarity(graph, sets).round(2)
                repair  guard
        set
        repair    1.00   0.64
        guard     0.64   1.00
    """
    return _frame(
        compare_named_sets(
            graph, sets, against=against, of_terms=of_terms, top=top, plot=plot, **settings
        )
    )


def information_content(
    graph: KnowledgeGraph, terms: Names | None = None, **settings: Unpack[ContentSettings]
) -> "pd.DataFrame":
    """List how informative terms are: -ln of the share of genes, or terms, at or below each.

    Args:
        graph: The graph that holds the ontology and the annotations.
        terms: The terms, as a list, one name, a file or a DataFrame with their column. By default
            all are listed.
        **settings: `ic` says what information content counts: annotations (the default) or
            descendants. `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `term label aspect genes ic`, with `terms` for `genes` if descendants are
        counted. `ic` is missing for a term without genes.

    Examples:
        >>> kg.information_content(graph, "GO:0006281").round(2)
                 term       label aspect  genes    ic
        0  GO:0006281  DNA repair     BP     66  1.87
    """
    _refuse_others("information_content", settings, ContentSettings.__optional_keys__)
    return _frame(content_table(graph, terms, **settings)).astype({"ic": float})


def _refuse_others(function: str, given: Iterable[str], known: frozenset[str]) -> None:
    """The comparer takes every function's settings, and would ignore those that do not apply."""
    if others := sorted(set(given) - known):
        raise TypeError(f"{function}() got an unexpected keyword argument {others[0]!r}")


def _frame(result: Result) -> "pd.DataFrame":
    table = result.table
    if isinstance(table, Matrix) and len(table.rows) * len(table.columns) > MOST_CELLS:
        raise InputError(
            f"A table of {len(table.rows):,} by {len(table.columns):,} takes over 4 GB. Ask for "
            "neighbours instead, or write it to a file with `kg similarity ... -o FILE`."
        )
    frame = table.frame()
    frame.attrs.update(result.settings)
    return frame
