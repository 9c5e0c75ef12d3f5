"""The cross-validation and tuning of Tao et al. (2007), with their controls and baselines."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from kg.errors import InputError
from kg.evaluation.result import LOW_FALSE_POSITIVE_RATE, Evaluation, chosen_methods, labelled
from kg.learning.metrics.roc import Ranking, area_correlation, hanley_mcneil
from kg.learning.study import Selection, Study
from kg.learning.term_sets import keep_terms
from kg.prediction.baselines import classifier_scores, decision_tree, naive_bayes
from kg.prediction.cross_validation import Scorer, Trial, itss_scores, random_scores
from kg.prediction.itss import Itss, K
from kg.prediction.training import Training
from kg.progress import counted, log

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

METHODS = ("itss", "random-similarity", "shuffled", "tree", "bayes")
_SIZES = (1, 3, 5, 10, 30, 100)


def cross_validate(
    graph: "KnowledgeGraph",
    *,
    methods: Iterable[str] | str = METHODS[:3],
    k: int = K,
    threshold: float = 1.0,
    folds: int = 10,
    min_genes: int = 3,
    hide_relatives: bool = False,
    sample_genes: int | None = None,
    sample_terms: int | None = None,
    seed: int = 0,
    **selection: Unpack[Selection],
) -> Evaluation:
    """Ask of every gene and term whether they are linked, with that link hidden.

    This is the protocol of Tao et al. (2007). Each method's areas under the ROC curve are tested
    against those of the first.

    Args:
        graph: The graph that holds the ontology and the annotations.
        methods: Any of itss, random-similarity, shuffled, tree and bayes, or `all`.
        k: How many neighbours vote.
        threshold: The least similarity of a pair of terms that counts.
        folds: How many parts the genes are split into.
        min_genes: The fewest genes that a term needs to take part.
        hide_relatives: Whether to hide also the gene's terms above and below the one that is asked
            about.
        sample_genes: How many genes to test, drawn at random. None tests all.
        sample_terms: How many terms to test, drawn at random. None tests all.
        seed: The seed of the random choices.
        **selection: `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        An `Evaluation`. Its table has a row for each method, with the point of highest F and the
        whole and partial areas.

    Examples:
        >>> result = kg.cross_validate(graph, methods="itss,shuffled", sample_genes=20, aspect="MF")
        >>> result.table[["method", "f", "auc"]].round(2)
             method     f   auc
        0      itss  0.44  0.72
        1  shuffled  0.27  0.60
    """
    if not (names := chosen_methods(methods, METHODS)):
        raise InputError(f"Name at least one method: {', '.join(METHODS)}.")
    Itss(k, threshold)
    study = Study(graph.view(), **selection)
    trial = Trial.plan(
        study.direct,
        study.hierarchy,
        folds=folds,
        min_genes=min_genes,
        hide_relatives=hide_relatives,
        sample_genes=sample_genes,
        sample_terms=sample_terms,
        seed=seed,
    )
    genes, terms = int(trial.genes.sum()), int(trial.terms.sum())
    counts = counted(genes, "gene"), counted(terms, "term"), counted(trial.truth.nnz, "link")
    log.info("Testing %s on %s, with %s among them.", *counts)
    itss = partial(itss_scores, Training(study).similarity, threshold, [k])
    scorers: dict[str, Scorer] = {
        "itss": itss,
        "shuffled": itss,
        "random-similarity": partial(random_scores, k, seed),
        "tree": partial(classifier_scores, decision_tree),
        "bayes": partial(classifier_scores, naive_bayes),
    }
    trials = {name: trial.shuffled(seed) if name == "shuffled" else trial for name in names}
    scores = {name: trials[name].run(scorers[name], name)[0] for name in names}
    rankings = {name: Ranking.of(scores[name], trials[name].truth, genes * terms) for name in names}

    def areas(name: str, up_to: float, prefix: str) -> dict[str, float]:
        found = {"auc": rankings[name].area(up_to), "se": rankings[name].error(up_to)}
        found["z"] = found["p"] = np.nan
        if name != (first := names[0]):
            pair = scores[first], scores[name], trial.truth, genes * terms, up_to
            found["z"], found["p"] = hanley_mcneil(
                (rankings[first].area(up_to), found["auc"]),
                (rankings[first].error(up_to), found["se"]),
                area_correlation(*pair) if trials[name] is trials[first] else 0.0,
            )
        return {prefix + column: value for column, value in found.items()}

    rows = [
        {"method": name, **_best(rankings[name])}
        | areas(name, 1.0, "")
        | areas(name, LOW_FALSE_POSITIVE_RATE, "partial_")
        for name in names
    ]
    return Evaluation(
        pd.DataFrame(rows),
        labelled({name: rankings[name].points() for name in names}, "method"),
        labelled({name: _by_size(trials[name], scores[name]) for name in names}, "method"),
    )


def tune_itss(
    graph: "KnowledgeGraph",
    *,
    k: Sequence[int] | int = (1, 2, 3, 4, 6, 8, 12, 20),
    threshold: Sequence[float] | float = (0.6, 0.7, 0.8, 0.9, 1.0),
    folds: int = 10,
    min_genes: int = 3,
    hide_relatives: bool = False,
    sample_genes: int | None = 500,
    seed: int = 0,
    **selection: Unpack[Selection],
) -> pd.DataFrame:
    """Cross-validate ITSS with each combination of its settings.

    Args:
        graph: The graph that holds the ontology and the annotations.
        k: The numbers of voting neighbours to try.
        threshold: The least similarities of a pair of terms to try.
        folds: How many parts the genes are split into.
        min_genes: The fewest genes that a term needs to take part.
        hide_relatives: Whether to hide also the gene's terms above and below the one that is asked
            about.
        sample_genes: How many genes to test, drawn at random. None tests all.
        seed: The seed of the random choices.
        **selection: `ontology` and `annotations` name datasets, where the graph has several.
            `relations` are the edges to follow (is_a and part_of). `aspect` keeps the terms of BP,
            MF or CC, and `evidence` and `taxon` filter the annotations.

    Returns:
        The columns `k threshold cutoff f precision recall`, by falling F. `cutoff` is the best one
        for that `k` and threshold.

    Examples:
        >>> kg.tune_itss(graph, k=[2, 4], threshold=1.0, sample_genes=20, aspect="MF").round(2)
           k  threshold  cutoff     f  precision  recall
        0  4        1.0       1  0.44       0.77    0.30
        1  2        1.0       0  0.41       0.43    0.38
    """
    ks, thresholds = np.ravel(k).tolist(), np.ravel(threshold).tolist()
    if not [Itss(*settings) for settings in product(ks, thresholds)]:
        raise InputError("Give at least one k and one threshold to try.")
    study = Study(graph.view(), **selection)
    trial = Trial.plan(
        study.direct,
        study.hierarchy,
        folds=folds,
        min_genes=min_genes,
        hide_relatives=hide_relatives,
        sample_genes=sample_genes,
        seed=seed,
    )
    cases, rows = int(trial.genes.sum()) * int(trial.terms.sum()), []
    for least in thresholds:
        scorer = partial(itss_scores, Training(study).similarity, least, ks)
        for voters, scores in zip(ks, trial.run(scorer, f"t = {least}"), strict=True):
            best = _best(Ranking.of(scores, trial.truth, cases))
            cutoff = max(round(best.pop("score") * voters) - 1, 0)
            rows.append({"k": voters, "threshold": least, "cutoff": cutoff, **best})
    return pd.DataFrame(rows).sort_values("f", ascending=False, kind="stable", ignore_index=True)


def _best(ranking: Ranking) -> dict[str, Any]:
    """The point of highest F."""
    points = ranking.points()[["f", "score", "precision", "recall"]]
    return dict(points.loc[points.f.idxmax()]) if len(points) else dict.fromkeys(points, 0.0)


def _by_size(trial: Trial, scores: sparse.csr_array) -> pd.DataFrame:
    sizes = np.bincount(trial.direct.indices, minlength=len(trial.terms))
    rows = []
    for least, beyond in zip(_SIZES, (*_SIZES[1:], None), strict=True):
        terms = trial.terms & (sizes >= least) & (sizes < (beyond or np.inf))
        if terms.any():
            made, truth = keep_terms(scores, terms), keep_terms(trial.truth, terms)
            ranking = Ranking.of(made, truth, int(trial.genes.sum()) * int(terms.sum()))
            name = f"{least}-{beyond - 1}" if beyond else f"{least}+"
            counts = {"genes_per_term": name, "terms": int(terms.sum()), "links": truth.nnz}
            rows.append(counts | _best(ranking) | {"auc": ranking.area()})
    return pd.DataFrame(rows)
