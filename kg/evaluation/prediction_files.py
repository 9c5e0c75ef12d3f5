"""Predictions from any tool, as scores over the genes and terms of an annotation matrix."""

import os

import numpy as np
import pandas as pd
from scipy import sparse

from kg.errors import InputError
from kg.formats.files import File, open_bytes
from kg.formats.identifiers import normalise_term
from kg.formats.report import Report
from kg.formats.sequences.protein import protein_id
from kg.formats.tables.reader import GENE_COLUMN, TERM_COLUMN, read_cells, read_table
from kg.graph.annotations.matrix import AnnotationMatrix, meanings
from kg.graph.proposal import Proposal
from kg.learning.metrics.scored_terms import score_matrix

_COLUMNS = {
    "gene": (*GENE_COLUMN, "target", "entry id", "query"),
    "term": TERM_COLUMN,
    "score": ("confidence", "probability", "prob"),
}
# The lines that frame a CAFA submission.
_FRAME = ("AUTHOR", "MODEL", "KEYWORDS", "ACCURACY", "END")


def read_scores(
    source: File | pd.DataFrame | Proposal, matrix: AnnotationMatrix
) -> sparse.csr_array:
    """A file, a table or a job's result with genes, terms and scores. Says what it left out."""
    table, name = _table(source)
    scores = pd.to_numeric(table.score, errors="coerce")
    if scores.isna().any():
        scores = pd.to_numeric(table.score.astype(str).str.replace(",", "."), errors="coerce")
    if (bad := table[~scores.between(0, 1)].head(1)).size:
        raise InputError(
            f"{name}, line {bad.line.iloc[0]}: the score '{bad.score.iloc[0]}' is not a number "
            "from 0 to 1. The columns should be gene, term and score."
        )
    report = Report(name)

    def gene_place(gene: str) -> int:
        places = matrix.index.matches(gene) or matrix.index.matches(protein_id(gene))
        if len(places) != 1:
            reason = "that name several" if places else "that the annotations lack"
            report.warn(f"left out genes {reason}", gene)
        return places[0] if len(places) == 1 else -1

    gene_codes, genes = pd.factorize(table.gene.astype(str), use_na_sentinel=False)
    term_codes, terms = pd.factorize(table.term.astype(str), use_na_sentinel=False)
    rows = np.array([gene_place(str(gene)) for gene in genes], np.intp)[gene_codes]
    live = meanings([normalise_term(str(term)) for term in terms], matrix.hierarchy, report)
    kept = np.flatnonzero((rows >= 0) & (scores > 0))
    meant = live[term_codes[kept]]
    kept = np.repeat(kept, np.diff(meant.indptr))
    report.tell()
    if not len(kept):
        raise InputError(
            f"{name} scores no gene of the annotations, such as {matrix.genes[0]}, with a term of "
            "the ontology. Check the ids, and the datasets that you named."
        )
    return score_matrix(rows[kept], meant.indices, scores.to_numpy()[kept], matrix.direct.shape)


def _table(source: File | pd.DataFrame | Proposal) -> tuple[pd.DataFrame, str]:
    if isinstance(source, str | os.PathLike):
        return _read(source), os.fspath(source)
    table = source if isinstance(source, pd.DataFrame) else source.table
    table = table if "gene" in table else table.rename(columns={"protein": "gene"})
    if missing := [column for column in _COLUMNS if column not in table]:
        raise InputError(f"The predictions have no column {missing[0]}. Give gene, term and score.")
    return table.assign(line=np.arange(len(table)) + 1), "The table"


def _read(path: File) -> pd.DataFrame:
    with open_bytes(path) as stream:
        is_submission = b"AUTHOR" in stream.read(16)
    if is_submission:
        rows = [(*[*cells, "", ""][:3], line) for line, cells in read_cells(path, spaces=True)]
        table = pd.DataFrame(rows, columns=[*_COLUMNS, "line"])
    else:
        table = read_table(path, _COLUMNS).frame()
    return table[~table.gene.astype(str).str.split(n=1).str[0].isin(_FRAME)]
