"""New annotations from existing ones."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.listing import LOWEST_SCORE, Calls, chosen_method
from kg.learning.metrics.scored_terms import check_listing, too_general
from kg.learning.names import Names, examples, find_genes, listed
from kg.learning.prediction_output import WritablePredictions
from kg.learning.prediction_table import finished, term_columns, texts_at
from kg.learning.study import Study
from kg.prediction.default import MIN_SCORE, SURE_SCORE, default_calls
from kg.prediction.evidence.choosing import tell_of_unused
from kg.prediction.itss import Itss, itss_calls
from kg.prediction.stacking import UNCALIBRATED
from kg.prediction.training import Training
from kg.progress import log
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

METHODS = ("default", "itss")
LIMIT = 3
_REASONS = 3


def predict(
    graph: "KnowledgeGraph",
    genes: Names | None = None,
    *,
    method: str = "default",
    also: Choice = None,
    all_terms: bool = False,
    min_score: float | None = None,
    limit: int = LIMIT,
    skip_unknown: bool = False,
    aspect: str | None = None,
    ontology: str | None = None,
    annotations: str | None = None,
    relations: Choice = DEFAULT_RELATIONS,
    evidence: Choice = None,
    taxon: Choice = None,
    estimator: Any = None,
    k: int | None = None,
    threshold: float | None = None,
    cutoff: int | None = None,
) -> WritablePredictions:
    """Predict terms that genes probably have and are not annotated with.

    What is known, implied, negated by a NOT or impossible in the gene's taxon is never listed.
    The default method fits a model on the first call and caches it.

    Args:
        graph: The graph that holds the ontology and the annotations.
        genes: A list of ids or symbols, one of them, or a file of them. By default, all genes.
        method: `"default"`, or `"itss"` for the method of Tao et al. (2007).
        also: The names of datasets to take as further evidence: other organisms' annotations,
            orthologues, interactions, domains or sequences. None is taken unasked.
        all_terms: List every scored term with one reason, in place of the short list.
        min_score: The lowest score to list. By default it is 0.05 to 0.13, the less the more a
            term would tell, and 0.01 with `all_terms`. For ITSS it is what `cutoff` implies.
        limit: The most terms for each gene and aspect in the short list.
        skip_unknown: Leave out names that fit no gene, or several, where they would be an error.
        aspect: Predict only in `"BP"`, `"MF"` or `"CC"`. ITSS then compares only that aspect.
        ontology: The ontology's name, if several are loaded.
        annotations: The name of the annotations to learn from, if several are loaded.
        relations: The relations along which a term implies those above it.
        evidence: Learn only from these evidence codes or groups, as `"experimental"` or `"no-IEA"`.
        taxon: Use only the genes of these organisms or clades, given by NCBI's number or by name.
            For annotations that name no taxon, it says which organism they are of.
        estimator: A scikit-learn classifier to use in place of the default method's networks.
        k: For ITSS, how many similar genes vote. By default, 4.
        threshold: For ITSS, the similarity below which two terms do not match.
        cutoff: For ITSS, a term needs more votes than this. By default, three quarters of `k`.

    Returns:
        The predictions, which are not saved. Their `table` has each gene's best terms first, in
        the columns `gene term label aspect score evidence symbol`, and `run` in a short list.

    Raises:
        InputError: An option is out of range, or belongs to the other method, or a dataset of
            `also` is no evidence for these genes.

    Examples:
        >>> calls = kg.predict(graph, "TP53", method="itss", cutoff=1, limit=1)
        >>> calls.table[["symbol", "term", "aspect", "score"]]
          symbol        term aspect  score
        0   TP53  GO:0003713     MF    0.5
        1   TP53  GO:0007098     BP    0.5
    """
    method = chosen_method(method, METHODS)
    check_listing(min_score, limit)
    _check(method, estimator, {"k": k, "threshold": threshold, "cutoff": cutoff})
    if method == "itss" and also:
        raise InputError("ITSS takes no further evidence. Use the default method with --also.")
    itss = Itss.given(k, threshold)
    confident = itss.least_score(cutoff)
    study = Study(
        graph.view(),
        ontology=ontology,
        annotations=annotations,
        relations=relations,
        aspect=aspect,
        evidence=evidence,
        taxon=taxon,
    )
    training = Training(study, also=also)
    places = _places(training, genes, skip_unknown)
    wanted = study.in_aspect.copy()
    if not all_terms:
        wanted &= ~too_general(training.hierarchy, training.ontology.subsets())
    if method == "itss":
        usual = 1 / itss.k if all_terms and cutoff is None else confident
    else:
        usual = LOWEST_SCORE if all_terms else MIN_SCORE
    listing = training.listing(
        usual if min_score is None else min_score,
        None if all_terms else limit,
        sure_score=SURE_SCORE if min_score is None and method == "default" else None,
    ).within(wanted)
    settings = {"min_score": listing.min_score, "limit": listing.limit, "aspect": aspect}
    detail = 1 if all_terms else _REASONS
    if method == "itss":
        calls = itss_calls(
            itss, training.similarity, study.direct, places, listing, training.matrix, detail
        )
        settings |= {"k": itss.k, "threshold": itss.threshold}
    else:
        tell_of_unused(study, training.also)
        model = training.model(estimator)
        if model.calibrated_on == UNCALIBRATED:
            log.warning("Too few annotations to calibrate on: the scores only rank the terms.")
        calls = default_calls(model, places, listing, training.matrix, detail)
        settings["calibrated_on"] = model.calibrated_on
        if estimator is not None:
            settings["estimator"] = " ".join(repr(estimator).split())

    provenance = training.provenance(f"predict {method}", settings)
    products = training.products(places)
    table = finished(_table(calls, training.matrix, places), products, provenance, all_terms)
    if table.empty and len(places) and not all_terms:
        log.info("No term scores enough. Give a lower --min-score, or --all.")
    return WritablePredictions(
        table,
        provenance,
        graph=graph,
        hierarchy=training.hierarchy,
        subsets=training.ontology.subsets(),
        products=products,
    )


def _check(method: str, estimator: Any, of_itss: dict[str, Any]) -> None:
    if method == "itss" and estimator is not None:
        raise InputError("ITSS takes no estimator. Use the default method.")
    if method != "itss" and (given := [name for name, v in of_itss.items() if v is not None]):
        raise InputError(f"Only ITSS has a {given[0]}. Choose the method itss, or leave it out.")


def _places(training: Training, genes: Names | None, skip_unknown: bool) -> NDArray:
    matrix = training.matrix
    if genes is None:
        return np.arange(len(matrix.genes))
    places = find_genes(matrix.index, listed(genes), skip_unknown=skip_unknown).rows
    bare = [matrix.genes[gene] for gene in places[np.diff(matrix.direct.indptr)[places] == 0]]
    if bare and not training.also:
        log.warning("No annotation to predict from: %s.", examples(bare))
    return places


def _table(calls: Calls, matrix: AnnotationMatrix, asked: NDArray) -> pd.DataFrame:
    """Genes in the order in which they were asked for, each with its best terms first."""
    turn = np.zeros(len(matrix.genes), np.intp)
    turn[asked] = np.arange(len(asked))
    order = np.lexsort((calls.terms, -calls.scores, turn[calls.genes]))
    genes = calls.genes[order]
    return pd.DataFrame(
        {
            "gene": texts_at(matrix.genes, genes),
            **term_columns(matrix.hierarchy, calls.terms[order]),
            "score": calls.scores[order],
            "evidence": pd.array(np.array(calls.evidence, object)[order], "str"),
            "symbol": texts_at(matrix.symbols, genes),
        }
    )
