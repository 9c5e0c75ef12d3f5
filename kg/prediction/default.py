"""Scoring genes with the fitted default predictor."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.blocks import even_blocks, run_blocks
from kg.learning.listing import Calls, Listing
from kg.learning.metrics.scored_terms import propagate, rows_of, score_matrix
from kg.prediction.features import candidate_blocks
from kg.prediction.reasons import Explainer
from kg.prediction.stacking import Model
from kg.vocab import PROTEIN_BINDING

# Unless a least score is given, a short list takes a doubtful term only if it would tell much.
MIN_SCORE, SURE_SCORE = 0.05, 0.15

_GENES_PER_JOB = 4096
_DECIMALS = 4
# A short list has no room for terms that so many genes have.
_COMMON_SHARE, _COMMON_GENES = 0.25, 50


def default_calls(
    model: Model, genes: NDArray, listing: Listing, matrix: AnnotationMatrix, reasons: int
) -> Calls:
    """The selected predictions, each with up to `reasons` reasons."""
    snapshot = model.snapshot
    wanted = np.array(matrix.hierarchy.terms, object) != PROTEIN_BINDING
    if listing.limit is not None:
        most = max(_COMMON_SHARE * snapshot.voters.sum(), _COMMON_GENES)
        wanted[snapshot.terms[np.diff(snapshot.holders.indptr) > most]] = False
    listing = listing.within(wanted)
    jobs = [genes[block] for block in even_blocks(len(genes), _GENES_PER_JOB)]
    return Calls.joined(
        run_blocks(partial(_job, model, listing, matrix, reasons), jobs, "Predicting")
    )


def _job(
    model: Model, listing: Listing, matrix: AnnotationMatrix, reasons: int, genes: NDArray
) -> Calls:
    with threadpool_limits(1):  # Idle BLAS threads would spin between the blocks.
        return Calls.joined(_blocks(model, listing, matrix, reasons, genes))


def _blocks(
    model: Model, listing: Listing, matrix: AnnotationMatrix, reasons: int, genes: NDArray
) -> Iterator[Calls]:
    snapshot, hierarchy = model.snapshot, matrix.hierarchy
    for block, cues, found in candidate_blocks(snapshot, genes):
        exact = model.scores(found.features, found.rough)
        scores = exact.round(_DECIMALS)
        terms = snapshot.terms[found.terms]
        kept = (scores >= listing.min_score) & (scores > 0)
        shape = len(block), len(hierarchy)
        # Bar terms first, so that one that is ruled out lends no score to those above it.
        scored = score_matrix(found.rows[kept], terms[kept], scores[kept], shape)
        allowed = listing.allowed(block, listing.discounted(block, scored))
        raised = propagate(allowed, hierarchy).multiply(allowed > 0).tocsr()
        chosen = listing.shortened(raised, block)
        rows = rows_of(chosen)
        evidence = []
        if reasons and len(rows):
            pairs = np.searchsorted(found.rows * shape[1] + terms, rows * shape[1] + chosen.indices)
            explainer = Explainer(model, matrix, block, found, exact, pairs, chosen.data)
            evidence = explainer.sentences(cues, reasons)
        yield Calls(block[rows], chosen.indices, chosen.data, evidence)
