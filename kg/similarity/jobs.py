"""The similarity jobs, with results that need no pandas and matrices that can be streamed."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.gene_sets import read_sets
from kg.formats.tables.matrix_writer import Matrix
from kg.formats.tables.rows import Rows
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import NamePairs, Names, listed, listed_terms, paired
from kg.learning.plots import check_plot_path, save_figure
from kg.similarity.comparer import Comparer, Items, Settings
from kg.similarity.information import descendant_counts, gene_counts

# Sets by name, or GMT and list files.
Sets = Mapping[str, Iterable[str]] | File | Iterable[File]


class Result(NamedTuple):
    table: Matrix | Rows
    settings: dict[str, Any]


def compare(
    graph: KnowledgeGraph,
    kind: str,
    names: Names | None = None,
    *,
    against: Names | None = None,
    pairs: NamePairs | None = None,
    top: int | None = None,
    plot: File | None = None,
    **settings: Unpack[Settings],
) -> Result:
    """Terms or genes: given `pairs`, those; given `top`, each one's neighbours; else a matrix."""
    _check_plot(plot, pairs is None and top is None)
    if pairs is not None and any(given is not None for given in (names, against, top)):
        raise InputError(f"Pairs are compared on their own, without other {kind}s or --top.")
    read = listed_terms if kind == "term" else listed
    own, other = (None if side is None else read(side) for side in (names, against))
    both = None if pairs is None else paired(pairs, kind)
    named = both.first if both else own
    comparer = Comparer(graph, named[0] if named and kind == "term" else None, **settings)
    if both:
        table = comparer.term_pairs(both) if kind == "term" else comparer.gene_pairs(both)
        return Result(table, comparer.record(kind))
    items = comparer.terms if kind == "term" else comparer.genes
    rows = items(own)
    square = other is None and (top is None or own is None)
    return _result(comparer, rows, rows if square else items(other), top, plot)


def compare_named_sets(
    graph: KnowledgeGraph,
    sets: Sets,
    *,
    against: Sets | None = None,
    of_terms: bool = False,
    top: int | None = None,
    plot: File | None = None,
    **settings: Unpack[Settings],
) -> Result:
    _check_plot(plot, top is None)
    read = listed_terms if of_terms else listed
    comparer = Comparer(graph, **settings)

    def items(given: Sets) -> Items:
        if isinstance(given, Mapping):
            members = {str(name): read(names) for name, names in given.items()}
        else:
            members = read_sets([given] if isinstance(given, str | os.PathLike) else given, read)
        return comparer.term_sets(members) if of_terms else comparer.gene_sets(members)

    rows = items(sets)
    return _result(comparer, rows, rows if against is None else items(against), top, plot)


def content_table(
    graph: KnowledgeGraph, terms: Names | None = None, **settings: Unpack[Settings]
) -> Result:
    names = None if terms is None else listed_terms(terms)
    comparer = Comparer(graph, names[0] if names else None, **settings)
    study, content = comparer.study, comparer.content
    hierarchy, by_genes = study.hierarchy, comparer.ic == "annotations"
    counts = gene_counts(study.annotations) if by_genes else descendant_counts(hierarchy)
    places = np.flatnonzero(study.in_aspect) if names is None else study.locate(names)
    rows = [
        (hierarchy.terms[place], hierarchy.labels[place], aspect, count, value if count else None)
        for place, aspect, count, value in zip(
            places.tolist(),
            *(column[places].tolist() for column in (hierarchy.aspects, counts, content)),
            strict=True,
        )
    ]
    columns = ["term", "label", "aspect", "genes" if by_genes else "terms", "ic"]
    return Result(Rows(columns, rows), study.record({"ic": comparer.ic}))


def _check_plot(plot: File | None, is_matrix: bool) -> None:
    check_plot_path(plot)
    if plot is not None and not is_matrix:
        raise InputError("A heat map shows a matrix. Leave out --plot, or --pairs and --top.")


def _result(
    comparer: Comparer, rows: Items, columns: Items, top: int | None, plot: File | None
) -> Result:
    if top is not None:
        return Result(comparer.neighbours(rows, columns, top), comparer.record(rows.kind))
    table, settings = comparer.matrix(rows, columns), comparer.record(rows.kind)
    if plot is not None:
        from kg.similarity.heat_map import check_size, heat_map

        check_size((len(rows.ids), len(columns.ids)))
        scores = table.array()
        table = replace(table, blocks=lambda: [scores])
        shown = [settings[key] for key in ("measure", "combine", "aspect") if key in settings]
        title, square = f"Similarity ({', '.join(shown)})", rows is columns
        save_figure(heat_map(scores, rows.labels, columns.labels, square=square, title=title), plot)
    return Result(table, settings)
