"""What each name of a gene list became, and why."""

import os
from typing import TYPE_CHECKING

from kg.formats.annotations.evidence import Choice
from kg.formats.annotations.gene_record import kind_of
from kg.formats.tables.experiments import read_experiment
from kg.formats.tables.reader import MISSING
from kg.formats.tables.rows import Rows
from kg.graph.annotations.gene_ids import GeneIndex, Match
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.learning.names import Names, is_file, listed
from kg.progress import log

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = ("name", "gene", "symbol", "kind", "status", "why")
CHOICES_SHOWN = 5


def resolve_genes(
    graph: KnowledgeGraph, genes: Names, *, annotations: str | None = None, taxon: Choice = None
) -> "pd.DataFrame":
    """Show which gene each name stands for, as every job would read it.

    Args:
        graph: The graph that holds the annotations, and perhaps id tables.
        genes: Names, a file that lists them, or a table with their column.
        annotations: The annotations' dataset, if the store has several.
        taxon: NCBI taxa to keep, such as 9606. By default, all.

    Returns:
        The columns `name gene symbol kind status why`, with a row for each distinct name. The
        status is `found`, `ambiguous`, `unannotated` or `unknown`.

    Examples:
        >>> kg.resolve_genes(graph, ["FANCD1", "P04637-2", "nonsense"])[["symbol", "status", "why"]]
          symbol   status                      why
        0  BRCA2    found                  synonym
        1   TP53    found              isoform: id
        2         unknown  no gene has this name
    """
    return gene_rows(graph, genes, annotations, taxon).frame()


def gene_rows(graph: KnowledgeGraph, genes: Names, annotations: str | None, taxon: Choice) -> Rows:
    index = graph.view().annotations(annotations).index(taxon)
    names = dict.fromkeys(_names(genes, index))
    rows = Rows(COLUMNS, [(name, *_outcome(index, index.resolve(name))) for name in names])
    statuses = rows.column("status")
    counts = (f"{statuses.count(status):,} {status}" for status in sorted(set(statuses)))
    log.info("Of %s names: %s.", f"{len(rows):,}", ", ".join(counts))
    if 2 * statuses.count("unknown") > len(rows):
        example = rows.column("name")[statuses.index("unknown")]
        log.warning("The annotations lack most of the names. %s", index.advice(example))
    return rows


def _names(genes: Names, index: GeneIndex) -> list[str]:
    """Of a file, the column that an enrichment would use."""
    if not (isinstance(genes, str | os.PathLike) and is_file(genes)):
        return listed(genes)
    table = read_experiment(genes)
    return [name for name in table.columns[table.gene_column(index.has)] if name not in MISSING]


def _outcome(index: GeneIndex, match: Match) -> tuple[str, ...]:
    if (place := match.place) is not None:
        return index.genes[place], index.symbols[place], index.kinds[place], "found", match.how
    if match.places:
        genes = (
            f"{index.genes[p]} {index.symbols[p]}".strip() for p in match.places[:CHOICES_SHOWN]
        )
        why = f"{match.how}, of {len(match.places)} genes: {', '.join(genes)}"
        return "", "", "", "ambiguous", why
    if entry := match.listed:
        return "", entry.symbol, kind_of(entry.type), "unannotated", match.how
    return "", "", "", "unknown", "no gene has this name"
