"""`kg.annotate`: terms for protein sequences."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.sequences.files import Sequences
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import Hierarchy
from kg.graph.proposal import Provenance
from kg.learning.listing import LOWEST_SCORE, chosen_method
from kg.learning.metrics.scored_terms import check_listing
from kg.learning.prediction_output import Product
from kg.learning.prediction_table import finished, term_columns, texts_at
from kg.learning.study import Study
from kg.progress import counted, log
from kg.proteins import methods
from kg.proteins.go_engine.levels import level_name
from kg.proteins.methods import LIMIT, MIN_SCORE
from kg.proteins.queries import Files, given_taxon, listed, read_queries
from kg.proteins.results import ProteinAnnotations
from kg.proteins.search.batches import Search, choose_program
from kg.proteins.search.hits import read_hits
from kg.proteins.sources import Sources
from kg.proteins.taxa import placed
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph


def annotate(
    graph: "KnowledgeGraph",
    fasta: File | Sequences,
    reference: str | None = None,
    *,
    method: str = "default",
    hits: File | None = None,
    xrefs: Files = None,
    taxon: str | int | None = None,
    search: str | None = None,
    threads: int | None = None,
    all_terms: bool = False,
    min_score: float | None = None,
    limit: int = LIMIT,
    aspect: str | None = None,
    ontology: str | None = None,
    annotations: str | None = None,
    relations: Choice = DEFAULT_RELATIONS,
    evidence: Choice = None,
) -> ProteinAnnotations:
    """Predict scored and explained terms for protein sequences.

    The first call on a reference fits a model and caches it.

    Args:
        graph: The graph that holds the ontology, the reference sequences and their annotations.
        fasta: A FASTA or UniProt file, a dict of names to sequences, or Biopython records.
        reference: The name of the sequences to learn from, if several sets are loaded.
        method: `"default"`, or `"go-engine"` for the method of Xie et al. (2002).
        hits: A ready search of the proteins against the reference, in BLAST's tabular format.
        xrefs: Files of the proteins' InterProScan results or other cross-references.
        taxon: The NCBI taxon of the proteins whose definition line names none, or the name of an
            organism or a clade. By default, the proteins' homologs tell a broad clade if they can.
        search: `"diamond"`, `"mmseqs"`, `"blast"` or `"pyhmmer"`. By default, the fastest that
            is installed.
        threads: How many cores to use. By default, all.
        all_terms: List every scored term, in place of the short list.
        min_score: The lowest score to list. By default it is 0.15, and 0.01 with `all_terms` or
            for GO Engine.
        limit: The most terms for each protein and aspect in the short list.
        aspect: List only `"BP"`, `"MF"` or `"CC"`.
        ontology: The ontology's name, if several are loaded.
        annotations: The name of the annotations to learn from, if several are loaded.
        relations: The relations along which a term implies those above it.
        evidence: Learn only from these evidence codes or groups, as `"experimental"` or `"no-IEA"`.

    Returns:
        The predictions, which are not saved, and the alignments behind them.

    Raises:
        InputError: A file is of another format, or an option is out of range.
        ServiceError: The search program that was asked for is not installed.

    Examples:
        >>> _ = graph.load("sample-reference.fasta.gz", name="reference")
        >>> calls = kg.annotate(graph, "sample-queries.fasta", search="pyhmmer", aspect="MF")
        >>> labels = calls.table.label[calls.table.protein == "UniProtKB:P42125"]
        >>> sorted(label for label in labels if "CoA" in label)
        ['dodecenoyl-CoA delta-isomerase activity', 'enoyl-CoA hydratase activity']
    """
    method = chosen_method(method, methods.METHODS)
    if min_score is None:
        min_score = LOWEST_SCORE if all_terms or method == "go-engine" else MIN_SCORE
    check_listing(min_score, limit)
    view = graph.view()
    study = Study(
        view,
        ontology=ontology,
        annotations=annotations,
        relations=relations,
        aspect=aspect,
        evidence=evidence,
    )
    sources = Sources(study, reference)
    finder = Search(choose_program(search), view.cache.workspace("protein searches"), threads)
    stated = given_taxon(sources.taxonomy, taxon)
    proteins, subjects = read_queries(sources, fasta, xrefs, stated), sources.subjects
    found = None if hits is None else read_hits(hits, proteins, subjects)
    if shared := len({protein.id for protein in proteins} & {subject.id for subject in subjects}):
        log.warning(
            "The reference has %s of yours, whose own annotations count as evidence. To measure "
            "accuracy, use `kg evaluate proteins`.",
            counted(shared, "protein"),
        )

    def fit() -> methods.Model:
        log.info("Fitting the %s method on %s. This is done once.", method, sources.sequences.name)
        return methods.fit(method, sources.reference, finder)

    model: methods.Model = sources.fitted(methods.METHODS[method], finder.program, fit)
    if model.settings().get("calibrated_on") == 0:
        log.warning(
            "The reference is too small to learn from: scores rank terms, but are no probabilities."
        )
    if found is None:
        found = finder([p.sequence for p in proteins], [subject.sequence for subject in subjects])
    clades = placed(sources.taxonomy, proteins, subjects, found, stated, sources.organellar)
    listing = sources.listing(proteins, min_score, None if all_terms else limit, taxa=clades)
    given = proteins, subjects, found, finder, sources.vocabularies(proteins), listing
    calls = methods.apply(model, *given, may_search=hits is None)
    calls = calls[study.in_aspect[calls.term]]

    settings = {
        "proteins": Path(fasta).name if isinstance(fasta, str | os.PathLike) else None,
        "search": str(finder),
        "hits": hits and Path(hits).name,
        "xrefs": [Path(file).name for file in listed(xrefs)],
        "taxon": taxon and str(taxon),
        "clades": sorted(set(clades) - {p.taxon for p in proteins}),
        "relations": sorted(sources.hierarchy.edges),
        "evidence": sources.evidence,
        "min_score": min_score,
        "limit": listing.limit,
        "aspect": aspect,
        **model.settings(),
    }
    settings = {name: value for name, value in settings.items() if value not in (None, [])}
    provenance = Provenance(f"annotate {method}", sources.datasets, settings)
    table = _table(calls, proteins, sources.hierarchy)
    products = [Product(p.id, p.symbol, p.taxon, p.description, "protein") for p in proteins]
    return ProteinAnnotations(
        finished(table, products, provenance, all_terms),
        provenance,
        graph=graph,
        hierarchy=sources.hierarchy,
        subsets=sources.ontology.subsets(),
        products=products,
        hits=_supporting(found.loc[np.unique(calls.hit[calls.hit >= 0])], proteins, subjects),
    )


def _table(calls: pd.DataFrame, proteins: Sequence[Protein], hierarchy: Hierarchy) -> pd.DataFrame:
    """In the proteins' order, then by aspect, and best first."""
    query, term, score = (calls[name].to_numpy() for name in ("query", "term", "score"))
    aspects = np.unique(hierarchy.aspects, return_inverse=True)[1]
    order = np.lexsort((term, -score, aspects[term], query))
    table = {
        "protein": texts_at([protein.id for protein in proteins], query[order]),
        **term_columns(hierarchy, term[order]),
        "score": np.maximum(score[order].round(4), 1e-4),
        **{name: calls[name].array.take(order) for name in ("evidence", "with_from")},
    }
    if "level" in calls:
        table["level"] = [level_name(level) for level in calls.level.to_numpy()[order]]
    return pd.DataFrame(table)


def _supporting(
    hits: pd.DataFrame, proteins: Sequence[Protein], subjects: Sequence[Protein]
) -> pd.DataFrame:
    columns = {
        "protein": [proteins[place].id for place in hits["query"]],
        "homolog": [subjects[place].id for place in hits.subject],
        **{name: hits[name].to_numpy(float).round(1) for name in ("identity", "bits")},
        "evalue": hits.evalue.to_numpy(),
    }
    return pd.DataFrame(columns)
