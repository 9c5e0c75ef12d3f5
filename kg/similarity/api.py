"""Semantic similarity as tables.

A list of names may also be one name, a file of them, or a DataFrame with their column. A table's
`attrs` say which releases and settings made it.
"""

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
    """A matrix of `terms` by themselves or by `against`; for `pairs`, `term1 term2 similarity`.

    `measure` is lin, resnik, jiang-conrath, simrel, wang or jaccard, and `ic` is annotations or
    descendants. `plot` names a file for a clustered heat map.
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
    """A matrix of `genes` by themselves or by `against`; for `pairs`, `gene1 gene2 similarity`.

    `combine` is bma, max, average, simgic or reciprocal. Without an `aspect`, all are pooled.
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
    """Each gene's `top` neighbours among all genes, or among `against`, in bounded memory."""
    return _frame(compare(graph, "gene", genes, against=against, top=top, **settings))


def similar_terms(
    graph: KnowledgeGraph,
    terms: Names | None = None,
    *,
    top: int = 10,
    against: Names | None = None,
    **settings: Unpack[TermSettings],
) -> "pd.DataFrame":
    """Each term's `top` neighbours among all terms, or among `against`."""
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
    """A matrix of gene sets, each taken as its genes' pooled terms; with `top`, neighbours.

    `sets` maps names to genes, or names GMT and list files. With `of_terms` they hold terms.
    """
    return _frame(
        compare_named_sets(
            graph, sets, against=against, of_terms=of_terms, top=top, plot=plot, **settings
        )
    )


def information_content(
    graph: KnowledgeGraph, terms: Names | None = None, **settings: Unpack[ContentSettings]
) -> "pd.DataFrame":
    """`term label aspect genes ic`, where `ic` is missing for a term without genes."""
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
