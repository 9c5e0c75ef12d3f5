"""Scoring genes with the fitted default predictor."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kg.learning.blocks import even_blocks, run_blocks
from kg.learning.metrics.scored_terms import propagate, rows_of, score_matrix
from kg.prediction.calls import Calls, Selection
from kg.prediction.features import candidate_blocks
from kg.prediction.reasons import Explainer
from kg.prediction.stacking import Model
from kg.vocab import PROTEIN_BINDING

LEAST_LISTED, LEAST_SCORED = 0.1, 0.01

_GENES_PER_JOB = 4096
_DECIMALS = 4
# A short list has no room for terms that so many genes have.
_COMMON_SHARE, _COMMON_GENES = 0.25, 50


def default_calls(model: Model, genes: NDArray, select: Selection, reasons: int) -> Calls:
    """The selected predictions, each with up to `reasons` reasons."""
    known = model.knowledge
    wanted = np.array(select.matrix.hierarchy.terms, object) != PROTEIN_BINDING
    if select.limit is not None:
        most = max(_COMMON_SHARE * known.voters.sum(), _COMMON_GENES)
        wanted[known.terms[np.diff(known.holders.indptr) > most]] = False
    select = select.within(wanted)
    jobs = [genes[block] for block in even_blocks(len(genes), _GENES_PER_JOB)]
    return Calls.joined(run_blocks(partial(_job, model, select, reasons), jobs, "Predicting"))


def _job(model: Model, select: Selection, reasons: int, genes: NDArray) -> Calls:
    with threadpool_limits(1):  # Idle BLAS threads would spin between the blocks.
        return Calls.joined(_blocks(model, select, reasons, genes))


def _blocks(model: Model, select: Selection, reasons: int, genes: NDArray) -> Iterator[Calls]:
    known, hierarchy = model.knowledge, select.matrix.hierarchy
    for block, cues, found in candidate_blocks(known, genes):
        scores = model.scores(found.features).round(_DECIMALS)
        terms = known.terms[found.terms]
        kept = (scores >= select.least) & (scores > 0)
        shape = len(block), len(hierarchy)
        # Bar terms first, so that one that is ruled out lends no score to those above it.
        allowed = select.allowed(
            block, score_matrix(found.rows[kept], terms[kept], scores[kept], shape)
        )
        chosen = select.shortened(propagate(allowed, hierarchy).multiply(allowed > 0).tocsr())
        rows = rows_of(chosen)
        evidence = []
        if reasons and len(rows):
            pairs = np.searchsorted(found.rows * shape[1] + terms, rows * shape[1] + chosen.indices)
            evidence = Explainer(model, select.matrix, block, found, pairs).sentences(cues, reasons)
        yield Calls(block[rows], chosen.indices, chosen.data, evidence)
