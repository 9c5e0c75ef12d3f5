"""Lists of genes and terms as callers give them."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.annotations.evidence import choices
from kg.formats.files import File, extension
from kg.formats.tables.reader import (
    GENE_COLUMN,
    TERM_COLUMN,
    header_key,
    read_list,
    read_table,
    read_terms,
)
from kg.graph.annotations.gene_ids import GeneIndex
from kg.learning.term_sets import Places
from kg.progress import log

# The names, one name, a file of them, or a DataFrame with their column.
Names = Iterable[str] | File
NamePairs = Iterable[Sequence[str]] | File

LIST_EXTENSIONS = (".txt", ".list", ".tsv", ".csv", ".xlsx")


class Pairs(NamedTuple):
    first: Sequence[str]
    second: Sequence[str]


class Found(NamedTuple):
    """The rows of the genes, each once and in the order given, and the names that had none."""

    rows: Places
    unknown: list[str]


def listed(names: Names, headings: Sequence[str] = GENE_COLUMN) -> list[str]:
    """A string is a file if it ends like a list's name, and otherwise one name."""
    if isinstance(names, str) and extension(names) not in LIST_EXTENSIONS:
        return [names]
    if isinstance(names, str | os.PathLike):
        return read_list(names, headings)
    return list(map(str, _column(names, headings) if hasattr(names, "columns") else names))


def listed_terms(terms: Names) -> list[str]:
    """As `listed`; a string may also have several ids, with commas."""
    if isinstance(terms, str) and extension(terms) not in LIST_EXTENSIONS:
        return choices(terms)
    return read_terms(terms) if isinstance(terms, str | os.PathLike) else listed(terms, TERM_COLUMN)


def _column(table: Any, headings: Sequence[str]) -> Iterable[object]:
    columns = {header_key(str(name)): name for name in table.columns}
    for heading in map(header_key, headings):
        if heading in columns:
            return table[columns[heading]].dropna()
    raise InputError(f"The table has no column {headings[0]}. Pass the column that holds them.")


def paired(pairs: NamePairs, kind: str) -> Pairs:
    """Pairs of terms or genes, from a file of two columns, a DataFrame or tuples."""
    if isinstance(pairs, str | os.PathLike):
        stems = (kind, "id", "go", "go id") if kind == "term" else (kind, "id", "protein", "symbol")
        columns = {
            f"{kind}{number}": [stem + mark for stem in stems for mark in (number, letter)]
            for number, letter in ("1a", "2b")
        }
        table = read_table(pairs, columns)
        if not table:
            raise InputError(f"{pairs} lists no pair. Write two {kind}s a line.")
        if short := [line for *pair, line in table if not all(pair)]:
            raise InputError(f"{pairs}, line {short[0]}: a pair needs two {kind}s.")
        rows: list[Sequence[str]] = [row[:2] for row in table]
    else:
        rows = list(pairs.to_numpy() if hasattr(pairs, "columns") else pairs)  # type: ignore[attr-defined]
    if not rows or any(isinstance(row, str) or len(row) != 2 for row in rows):
        raise InputError(f"Give at least one pair, each of two {kind}s.")
    return Pairs([str(first) for first, _ in rows], [str(second) for _, second in rows])


def examples(names: Sequence[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(name[:40] for name in names[:5]) + more


def find_genes(
    index: GeneIndex,
    names: Iterable[str],
    *,
    skip_unknown: bool,
    source: str = "",
    unannotated: str = "",
) -> Found:
    """Names that fit no gene, or several, are errors unless `skip_unknown`.

    A job that expects genes without annotations says in `unannotated` what becomes of them.
    """
    matches = {name: index.matches(name) for name in names}
    unknown = [name for name, rows in matches.items() if not rows]
    ambiguous = [name for name, rows in matches.items() if len(rows) > 1]
    where = f" of {source}" if source else ""
    try:
        if not skip_unknown:
            index.locate(ambiguous if unannotated else unknown + ambiguous)
    except (NotFoundError, AmbiguousError) as error:
        raise type(error)(f"{error} To leave out such names{where}, give --skip-unknown.") from None
    if unknown:
        fate = unannotated or "Left out"
        log.warning("%s: names%s that the annotations lack (%s).", fate, where, examples(unknown))
    if ambiguous:
        log.warning("Left out: names%s that fit several genes (%s).", where, examples(ambiguous))
    rows = dict.fromkeys(rows[0] for rows in matches.values() if len(rows) == 1)
    return Found(np.array(list(rows), np.intp), unknown)
