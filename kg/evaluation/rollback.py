"""Judging predictions against later annotations: by historical rollback, and by CAFA's measures."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.evaluation.prediction_files import read_scores
from kg.evaluation.result import Evaluation, chosen_methods, labelled
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.annotations.record import iso_date
from kg.formats.files import File
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.graph.proposal import Proposal
from kg.learning.listing import LOWEST_SCORE
from kg.learning.metrics.cafa import best_points, cafa_curves, information_accretion
from kg.learning.metrics.foresight import TOP, Foresight
from kg.learning.study import Study
from kg.learning.term_sets import keep_terms, sizes
from kg.prediction.baselines import cooccurrence_scores, frequency_scores
from kg.prediction.cross_validation import random_neighbours, shuffled
from kg.prediction.default import default_calls
from kg.prediction.itss import Itss, itss_calls, vote_shares
from kg.prediction.training import Training
from kg.progress import counted, log
from kg.vocab import DEFAULT_RELATIONS, PROTEIN_BINDING

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

METHODS = ("default", "itss", "cooccurrence", "frequency", "random-similarity", "shuffled")


def rollback(
    graph: "KnowledgeGraph",
    old: str | None = None,
    new: str | None = None,
    *,
    before: str | None = None,
    methods: Iterable[str] | str | None = None,
    also: Choice = None,
    predictions: File | pd.DataFrame | Proposal | None = None,
    k: int | None = None,
    threshold: float | None = None,
    estimator: Any = None,
    top: int = TOP,
    ignore: Choice = PROTEIN_BINDING,
    seed: int = 0,
    ontology: str | None = None,
    relations: Choice = DEFAULT_RELATIONS,
    evidence: Choice = None,
    taxon: Choice = None,
) -> Evaluation:
    """Predict from old annotations, and see what later ones confirm for the genes in both.

    Args:
        graph: The graph that holds the ontology and the annotations.
        old: The annotations to predict from, where the graph has several.
        new: The later annotations, which hold the answers.
        before: A date, as YYYY-MM-DD, in place of `new`. The rows of `old` from that day on are
            then the answers.
        methods: Any of default, itss, cooccurrence, frequency, random-similarity and shuffled, or
            `all`. Without `predictions`, the first two are judged by default.
        also: Datasets of further evidence for the default method, as in `predict`. They should be
            no newer than `old`.
        predictions: Predictions made elsewhere, to judge in the same way: a file, a DataFrame or a
            job's result with genes, terms and scores.
        k: How many neighbours vote in ITSS.
        threshold: The least similarity of a pair of terms that counts in ITSS.
        estimator: A scikit-learn classifier for the default method.
        top: How many of the best specific predictions `top_precision` judges.
        ignore: Terms that are not judged. By default that is protein binding.
        seed: The seed of the random choices.
        ontology: The ontology's dataset, which should be of the old date.
        relations: The edges along which a term implies others.
        evidence: The evidence codes to use, or a group of them such as `no-IEA`. By default all are
            used.
        taxon: The NCBI taxa whose genes are used. By default all are.

    Returns:
        An `Evaluation`, whose table has the columns `method fmax aupr top_precision exact parent
        ancestor`.

    Raises:
        InputError: The later annotations share no gene with the old ones, or add nothing.

    Examples:
        >>> result = kg.rollback(graph, before="2016-01-01", methods="itss,frequency", top=200)
        >>> result.table[["method", "fmax", "top_precision"]].round(2)
              method  fmax  top_precision
        0       itss  0.14           0.19
        1  frequency  0.18           0.12
    """
    if (new is None) == (before is None):
        raise InputError("Name the newer annotations, or else give a date with --before.")
    if before is not None and not iso_date(before):
        raise InputError(f"{before} is not a date. Write it as YYYY-MM-DD.")
    if top < 1:
        raise InputError(f"Cannot judge the best {top} predictions. Ask for at least 1.")
    usual = METHODS[:2] if predictions is None else ()
    names, itss = chosen_methods(methods or usual, METHODS), Itss.given(k, threshold)
    study = Study(
        graph.view(),
        ontology=ontology,
        annotations=old,
        relations=relations,
        evidence=evidence,
        taxon=taxon,
    )
    training = Training(study, before and iso_date(before), also)
    if known := before or study.annotation_set.dataset.date:
        _warn_of_hindsight(training, known, dated_rows=before is not None)
    past, hierarchy = training.matrix, study.hierarchy
    answers = study.annotation_set if new is None else study.view.annotations(new)
    future = study.matrix_of(answers)
    genes, later = _shared_genes(past, future)
    judged = _judged_terms(hierarchy, ignore)
    foresight = Foresight(past.direct[genes], keep_terms(future.direct[later], judged), hierarchy)
    if not foresight.gained.nnz:
        raise InputError(
            f"{answers.dataset.name} adds nothing for the {len(genes):,} genes in both. Name the "
            "older annotations first, or give an earlier date."
        )
    gained = counted(foresight.gained.nnz, "term")
    log.info("%s in both gained %s.", counted(len(genes), "gene"), gained)

    def judge(scores: sparse.csr_array) -> tuple[dict[str, float], pd.DataFrame]:
        return foresight.judge(keep_terms(scores, judged)[genes], top)

    results = {} if predictions is None else {"given": judge(read_scores(predictions, past))}
    for name in names:
        results[name] = judge(_scores(name, training, genes, itss, estimator, seed))
    return Evaluation(
        pd.DataFrame([{"method": name, **figures} for name, (figures, _) in results.items()]),
        labelled({name: curve for name, (_, curve) in results.items()}, "method"),
    )


def score_predictions(
    graph: "KnowledgeGraph",
    predictions: File | pd.DataFrame | Proposal,
    *,
    truth: str | None = None,
    weights_from: str | None = None,
    count_roots: bool = False,
    ignore: Choice = None,
    ontology: str | None = None,
    relations: Choice = DEFAULT_RELATIONS,
    evidence: Choice = None,
    taxon: Choice = None,
) -> Evaluation:
    """Score any tool's predictions by CAFA's Fmax and Smin.

    Args:
        graph: The graph that holds the ontology and the annotations.
        predictions: A file, a DataFrame or a job's result with genes, terms and scores from 0 to 1.
        truth: The annotations that hold the answers, where the graph has several.
        weights_from: The annotations whose information accretion weighs the terms in Smin. By
            default they are the truth.
        count_roots: Whether the ontology's roots count as terms to predict.
        ignore: Terms that are not judged.
        ontology: The ontology's dataset. By default it is the one that has the annotated terms.
        relations: The edges along which a term implies others.
        evidence: The evidence codes to use, or a group of them such as `no-IEA`. By default all are
            used.
        taxon: The NCBI taxa whose genes are used. By default all are.

    Returns:
        An `Evaluation`, whose table has the columns `aspect genes fmax threshold precision recall
        coverage smin roots`.

    Examples:
        >>> calls = kg.predict(graph, method="itss", all_terms=True)
        >>> kg.score_predictions(graph, calls).table[["aspect", "genes", "fmax"]].round(2)
          aspect  genes  fmax
        0     BP    427  0.33
        1     CC    432  0.52
        2     MF    423  0.32
    """
    study = Study(
        graph.view(),
        ontology=ontology,
        annotations=truth,
        relations=relations,
        evidence=evidence,
        taxon=taxon,
    )
    hierarchy, answers = study.hierarchy, study.annotations
    judged, weights = _judged_terms(hierarchy, ignore), None
    if weights_from is not None:
        corpus = study.view.annotations(weights_from).matrix(hierarchy)
        weights = information_accretion(corpus.propagated, hierarchy)
    true = keep_terms(answers.direct, judged)
    made = keep_terms(read_scores(predictions, answers), judged)
    annotated, predicted = sizes(true) > 0, sizes(made) > 0
    if missed := int((annotated & ~predicted).sum()):
        log.warning(
            "%s of %s in the truth got no prediction, which lowers recall. To judge fewer genes, "
            "load a truth that has only them.",
            f"{missed:,}",
            counted(int(annotated.sum()), "gene"),
        )
    curves = cafa_curves(binary(true), made, hierarchy, weights=weights, count_roots=count_roots)
    table = best_points(curves).assign(roots="counted" if count_roots else "left out")
    reached = curves[curves.coverage > 0]
    return Evaluation(table, reached[["aspect", *reached.columns.drop("aspect")]])


def _warn_of_hindsight(training: Training, known: str, *, dated_rows: bool) -> None:
    """With `dated_rows`, other organisms' annotations were rolled back too."""
    for dataset in training.also:
        if dataset.date[:7] > known[:7] and not (dated_rows and dataset.kind == "annotations"):
            log.warning("%s is newer than %s, and may give answers away.", dataset.release, known)


def _shared_genes(past: AnnotationMatrix, future: AnnotationMatrix) -> tuple[NDArray, NDArray]:
    """The rows, in each matrix, of the genes that have annotations in both."""
    later = pd.Index(future.genes).get_indexer(pd.Index(past.genes))
    genes = np.flatnonzero((later >= 0) & (sizes(past.direct) > 0))
    genes = genes[sizes(future.direct)[later[genes]] > 0]
    if not len(genes):
        raise InputError(
            f"The two annotation sets share no gene: one has {past.genes[0]}, the other "
            f"{future.genes[0]}. Use releases with the same kind of gene id."
        )
    return genes, later[genes]


def _judged_terms(hierarchy: Hierarchy, ignore: Choice) -> NDArray[np.bool_]:
    ignored = [
        term for term in choices(ignore) if term != PROTEIN_BINDING or term in hierarchy.index
    ]
    return ~np.isin(np.arange(len(hierarchy)), hierarchy.locate(ignored))


def _scores(
    method: str, training: Training, genes: NDArray, itss: Itss, estimator: Any, seed: int
) -> sparse.csr_array:
    past = training.matrix
    if method == "default":
        listing = training.listing(LOWEST_SCORE, known=past)
        return default_calls(training.model(estimator), genes, listing, past, 0).matrix(
            past.direct.shape
        )
    if method == "frequency":
        return frequency_scores(past.propagated, genes)
    if method == "cooccurrence":
        return cooccurrence_scores(past.direct, past.propagated, genes)
    if method == "random-similarity":
        count = len(past.genes)
        return vote_shares(random_neighbours(count, count, itss.k, seed), past.direct)
    direct = shuffled(past.direct, seed) if method == "shuffled" else past.direct
    listing = training.listing(1 / itss.k, known=past)
    return itss_calls(itss, training.similarity, direct, genes, listing, past, 0).matrix(
        direct.shape
    )
