"""Lists of genes and terms as callers give them."""

import os
from collections.abc import Iterable, Mapping, Sequence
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
from kg.graph.annotations.gene_ids import BY_OTHER_CASE, GeneIndex, Match
from kg.learning.term_sets import Places
from kg.progress import log

# The names, one name, a file of them, or a DataFrame with their column.
Names = Iterable[str] | File
NamePairs = Iterable[Sequence[str]] | File

LIST_EXTENSIONS = (".txt", ".list", ".tsv", ".csv", ".xlsx")
# Fewer names than this were probably typed by hand, in any letter case.
FEWEST_RECASED = 10


class Pairs(NamedTuple):
    first: Sequence[str]
    second: Sequence[str]


class Found(NamedTuple):
    """The rows of the genes, each once and in the order given, and the names that had none."""

    rows: Places
    unknown: list[str]


def is_file(names: object) -> bool:
    """A string is a file if there is one of that name, or if it ends like a list's name."""
    if isinstance(names, str):
        return extension(names) in LIST_EXTENSIONS or os.path.isfile(names)  # noqa: PTH113
    return isinstance(names, os.PathLike)


def listed(names: Names, headings: Sequence[str] = GENE_COLUMN) -> list[str]:
    """A string that is no file is one name."""
    if isinstance(names, str) and not is_file(names):
        return [names]
    if isinstance(names, str | os.PathLike):
        return read_list(names, headings)
    return list(map(str, _column(names, headings) if hasattr(names, "columns") else names))


def listed_terms(terms: Names) -> list[str]:
    """As `listed`; a string may also have several ids, with commas."""
    if isinstance(terms, str) and not is_file(terms):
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
    """Names that fit no gene, or several, are left out and counted.

    If most do, that is an error, unless `skip_unknown`. A gene that an id table knows and the
    annotations lack does not count towards it. `unannotated` says what becomes of such genes.
    """
    matches = {name: index.resolve(name) for name in dict.fromkeys(names)}
    unknown = [name for name, match in matches.items() if not match.places]
    ambiguous = [name for name, match in matches.items() if len(match.places) > 1]
    unfit = [name for name in unknown if not matches[name].listed]
    where, total = f" of {source}" if source else "", f"of {len(matches):,} names"
    rows = dict.fromkeys(match.place for match in matches.values() if match.place is not None)
    if not skip_unknown and (not rows or 2 * len(unfit + ambiguous) > len(matches)):
        try:
            index.locate(ambiguous if len(ambiguous) > len(unfit) else unfit or unknown)
        except (NotFoundError, AmbiguousError) as error:
            if not rows:
                raise
            raise type(error)(
                f"Only {len(matches) - len(unknown + ambiguous):,} {total}{where} fit one gene. "
                f"{error} To go on with those, give --skip-unknown."
            ) from None
    for left_out, fate, cause in (
        (unknown, unannotated or "Left out", "that the annotations lack"),
        (ambiguous, "Left out", "that fit several genes"),
    ):
        if left_out:
            count = f"{len(left_out):,} {total}{where}"
            log.warning("%s: %s %s (%s).", fate, count, cause, examples(left_out))
    warn_of_other_species(index, matches)
    return Found(np.array(list(rows), np.intp), unknown)


def warn_of_other_species(index: GeneIndex, matches: Mapping[str, Match]) -> None:
    """Mouse's Pkm fits human PKM, so the wrong organism's annotations would pass unnoticed."""
    placed = {name: match.place for name, match in matches.items() if match.place is not None}
    recased = [name for name in placed if matches[name].how.startswith(BY_OTHER_CASE)]
    if len(recased) >= FEWEST_RECASED and 2 * len(recased) > len(placed):
        log.warning(
            "Most names fit only in another letter case, as %s fits %s. If they are another "
            "organism's genes, use that organism's annotations.",
            recased[0],
            index.symbols[placed[recased[0]]],
        )
