"""Sequence hits as a table, and BLAST's tabular format."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.report import Report
from kg.formats.sequences.protein import Protein, protein_id
from kg.formats.tables.reader import read_cells
from kg.progress import log

MAX_EVALUE = 0.01
MAX_HITS = 100

# From query sequences and subject sequences to their hits.
Finder = Callable[[Sequence[str], Sequence[str]], pd.DataFrame]

# `query` and `subject` are places in two lists of proteins; `identity` is in percent.
COLUMNS = {
    "query": np.int32,
    "subject": np.int32,
    "identity": np.float32,
    "length": np.int32,
    "evalue": np.float64,
    "bits": np.float32,
}
_THOUSANDS = re.compile(r"[1-9][,.]\d{3}")
_BLAST_COLUMNS = 12


def hit_table(rows: Any) -> pd.DataFrame:
    """Each query's best hits, best first, and one alignment a pair."""
    hits = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    hits = hits[(hits.evalue <= MAX_EVALUE) & (hits.bits > 0)]
    hits = hits.sort_values(["query", "bits", "subject"], ascending=[True, False, True])
    hits = hits.drop_duplicates(["query", "subject"])
    return hits[ranks(hits) < MAX_HITS].reset_index(drop=True)


def ranks(hits: pd.DataFrame) -> np.ndarray:
    """0 for each query's best hit, 1 for its second, and so on."""
    queries = hits["query"].to_numpy()
    return np.arange(len(queries)) - np.searchsorted(queries, queries)


def hits_of(hits: pd.DataFrame, start: int, stop: int) -> pd.DataFrame:
    """The hits of a run of queries, which are numbered from 0. Row labels stay."""
    first, last = np.searchsorted(hits["query"], [start, stop])
    part = hits.iloc[first:last]
    return part.assign(query=part["query"] - start)


def _numbers(cells: list[str]) -> list[float]:
    numbers = [float(cell.replace(",", ".")) for cell in cells]
    # No length or bit score is as small as 1,234 would be with a decimal comma.
    for place in (1, 9):
        if place < len(cells) and numbers[place] < 10 and _THOUSANDS.fullmatch(cells[place]):
            numbers[place] = round(numbers[place] * 1000)
    return numbers


def read_hits(path: File, queries: Sequence[Protein], subjects: Sequence[Protein]) -> pd.DataFrame:
    """The twelve columns that BLAST, DIAMOND and MMseqs2 write by default."""
    report, identify = Report(str(path)), cache(protein_id)
    query_places, subject_places = (
        {protein.id: place for place, protein in enumerate(side)} for side in (queries, subjects)
    )
    rows, started = [], False
    for line, cells in read_cells(path, spaces=True):
        if cells[0].startswith("#"):
            continue
        try:
            identity, length, _, _, _, _, _, _, evalue, bits = _numbers(cells[2:_BLAST_COLUMNS])
            if not (0 <= identity <= 100 and 0 < length < 1e7 and evalue >= 0 and 0 <= bits < 1e7):
                raise ValueError
        except ValueError:
            if not started and line <= 3 and not any(cell[:1].isdigit() for cell in cells[2:]):
                report.warn("skipped headings", " ".join(cells), line=line)
                continue
            raise InputError(
                f"{path}, line {line} is not in BLAST's tabular format: {' '.join(cells)[:120]}. "
                "It needs the 12 columns of `-outfmt 6`: two ids, and then ten numbers from the "
                "identity to the E-value and the bit score."
            ) from None
        started = True
        if (query := query_places.get(identify(cells[0]))) is None:
            report.warn(
                "skipped hits of proteins that are not being annotated", cells[0], line=line
            )
        elif (subject := subject_places.get(identify(cells[1]))) is None:
            report.warn("skipped hits to proteins that the reference lacks", cells[1], line=line)
        else:
            rows.append((query, subject, identity, length, evalue, bits))
    if report.problems and not rows:
        raise InputError(f"No hit in {path} can be used: {'; '.join(report.warnings())}.")
    report.tell()
    if (hits := hit_table(rows)).empty:
        log.warning(
            "%s has no hit with an E-value up to %s: no homology is used.", path, MAX_EVALUE
        )
    return in_percent(hits)


def in_percent(hits: pd.DataFrame) -> pd.DataFrame:
    """MMseqs2 writes identity as a fraction by default, and before release 12 even as `pident`."""
    return hits.assign(identity=hits.identity * 100) if hits.identity.max() <= 1 else hits
