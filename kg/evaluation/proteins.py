"""How well proteins are annotated: on a withheld fifth of the reference, or on a curated set."""

from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.errors import InputError
from kg.evaluation import protein_measures as measures
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.sequences.files import Sequences
from kg.graph.ontology.hierarchy import ones
from kg.graph.proposal import ShownAsTable
from kg.learning.listing import LOWEST_SCORE, chosen_method
from kg.learning.metrics.scored_terms import score_matrix
from kg.learning.plots import draw_curves, new_figure, save_figure
from kg.learning.study import Study
from kg.progress import counted, log
from kg.proteins import methods
from kg.proteins.default.method import shortlist
from kg.proteins.go_engine.method import GoEngine, informative, input_annotations
from kg.proteins.go_engine.text import LOCALISATION
from kg.proteins.queries import Files, read_queries
from kg.proteins.search.batches import Search, choose_program
from kg.proteins.search.hits import hit_table
from kg.proteins.sources import Sources
from kg.vocab import DEFAULT_RELATIONS

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

WITHHELD_SHARE = 0.2


@dataclass(repr=False, eq=False)
class ProteinEvaluation(ShownAsTable):
    """How well proteins were annotated. It displays as its table.

    Attributes:
        table: Coverage and accuracy by aspect, as in Table 4C of Xie et al. (2002).
        comparison: How many curated terms, and how many best calls, have an exact match, a parent,
            a child or none on the other side.
        fmax: CAFA's Fmax and Smin, overall and by the identity of the best hit.
        levels: GO Engine's accuracy by level of homology (Table 4B). Other methods have None.
        lod: The accuracy of GO Engine's text models by LOD score (Figure 2). Other methods have
            None.
    """

    table: pd.DataFrame
    comparison: pd.DataFrame
    fmax: pd.DataFrame
    levels: pd.DataFrame | None = None
    lod: pd.DataFrame | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Gather the tables that the method has.

        Returns:
            The tables by name, with `table` as `accuracy`.

        Examples:
            >>> _ = graph.load("sample-reference.fasta.gz")
            >>> list(kg.evaluate_proteins(graph, method="go-engine", sample=10).tables())
            ['accuracy', 'comparison', 'fmax', 'levels', 'lod']
        """
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        parts = {"accuracy": parts.pop("table"), **parts}
        return {name: table for name, table in parts.items() if table is not None}

    def plot(self, path: File) -> None:
        """Draw Fmax by identity and, for GO Engine, accuracy against LOD in each aspect.

        Args:
            path: A PNG, SVG or PDF file.

        Examples:
            >>> _ = graph.load("sample-reference.fasta.gz")
            >>> kg.evaluate_proteins(graph, method="go-engine", sample=10).plot("engine.svg")
        """
        by_aspect = list(self.lod.groupby("aspect")) if self.lod is not None else []
        figure = new_figure(6.4 + 4 * len(by_aspect), 4.5)
        first, *others = figure.subplots(1, 1 + len(by_aspect), squeeze=False)[0]
        names = list(measures.IDENTITY_BANDS)
        bands = self.fmax[self.fmax.identity != "all"].groupby("aspect")
        lines = {str(name): (part.identity.map(names.index), part.fmax) for name, part in bands}
        draw_curves(first, lines, x="Identity of the best hit", y="Fmax", markers=True)
        first.set_xticks(range(len(names)), names, rotation=30)
        for panel, (aspect, table) in zip(others, by_aspect, strict=True):
            lines = {str(name): (part.lod, part.accuracy) for name, part in table.groupby("source")}
            draw_curves(panel, lines, x="LOD score", y="Accuracy", title=str(aspect), markers=True)
        for panel in (first, *others):
            panel.set(ylim=(0, 1.02))
        save_figure(figure, path)


def evaluate_proteins(
    graph: "KnowledgeGraph",
    reference: str | None = None,
    *,
    method: str = "default",
    targets: File | Sequences | None = None,
    truth: str | None = None,
    xrefs: Files = None,
    sample: int | None = None,
    seed: int = 0,
    search: str | None = None,
    threads: int | None = None,
    ontology: str | None = None,
    annotations: str | None = None,
    relations: Choice = DEFAULT_RELATIONS,
    evidence: Choice = None,
) -> ProteinEvaluation:
    """Annotate proteins whose terms are known but hidden, and count how well it went.

    They are the `targets`, or else a random fifth of the reference.

    Args:
        graph: The graph that holds the ontology, the reference and its annotations.
        reference: The dataset of sequences to learn from, where the graph has several.
        method: `default` or `go-engine`.
        targets: Other proteins to test on, given as for `kg.annotate`. Any that the reference has
            are withheld from it.
        truth: The annotations that hold the answers for `targets`.
        xrefs: Files with the targets' InterProScan results or other links.
        sample: The most proteins to test.
        seed: The seed of the random choices.
        search: The search program, as for `kg.annotate`.
        threads: How many threads the search uses.
        ontology: The ontology's dataset. By default it is the one that has the annotated terms.
        annotations: The reference's annotations, where the graph has several sets.
        relations: The edges along which a term implies others.
        evidence: The evidence codes to use, or a group of them such as `no-IEA`. By default all are
            used.

    Returns:
        A `ProteinEvaluation`.

    Raises:
        InputError: Too few annotated proteins are left to learn from and to test on.

    Examples:
        >>> _ = graph.load("sample-reference.fasta.gz")
        >>> result = kg.evaluate_proteins(graph, method="go-engine", sample=10)
        >>> result.table[["aspect", "total"]]
          aspect  total
        0     BP     10
        1     CC     10
        2     MF      9
    """
    method = chosen_method(method, methods.METHODS)
    if (targets is None) != (truth is None) or (xrefs and targets is None):
        raise InputError("Give --targets and --truth together. --xrefs are those of the targets.")
    if sample is not None and sample < 1:
        raise InputError(f"The sample is {sample}. Test at least one protein.")
    view = graph.view()
    study = Study(
        view, ontology=ontology, annotations=annotations, relations=relations, evidence=evidence
    )
    sources = Sources(study, reference)
    finder = Search(choose_program(search), view.cache.workspace("protein searches"), threads)
    hierarchy, whole = sources.hierarchy, sources.reference
    if targets is None:
        held, rest = whole.hold_out(sample or len(whole.proteins), WITHHELD_SHARE, seed)
        proteins = rest.pick(held)
        answers = input_annotations(whole)[held]
        trusted = whole.direct(whole.rows.kind <= whole.trusted_kind())[held]
        # Translations are among the withheld annotations, so they must not come back.
        vocabularies = replace(whole.vocabularies, translations={})
    else:
        proteins = read_queries(sources, targets, xrefs)
        chosen = np.random.default_rng(seed).permutation(len(proteins))[:sample]
        proteins = [proteins[place] for place in np.sort(chosen)]
        rows, ids = sources.annotation_rows(proteins, truth), {protein.id for protein in proteins}
        trusted = ones(rows.protein, rows.term, (len(proteins), len(hierarchy)))
        held = np.flatnonzero([subject.id in ids for subject in whole.proteins])
        rest, answers = whole.without(held), informative(trusted, hierarchy)
        vocabularies = sources.vocabularies(proteins)
    if not answers.nnz or rest.rows.empty:
        raise InputError("Too few annotated proteins are left to learn from and to test on.")
    log.info("Testing the %s method on %s.", method, counted(len(proteins), "protein"))

    def fit() -> methods.Model:
        return methods.fit(method, rest, finder)

    setting = [finder.program, held.tolist()] if len(held) else finder.program
    model: methods.Model = sources.fitted(methods.METHODS[method], setting, fit)
    hits = finder([protein.sequence for protein in proteins], whole.sequences)
    hits = hit_table(hits[~hits.subject.isin(held)])
    # The hidden proteins' NOT annotations are hidden too.
    listing = sources.listing(proteins, LOWEST_SCORE, negations=False)
    calls = methods.apply(model, proteins, whole.proteins, hits, finder, vocabularies, listing)
    listed = scores = score_matrix(calls["query"], calls.term, calls.score, answers.shape)
    if not isinstance(model, GoEngine):
        brief = sources.listing(proteins, methods.MIN_SCORE, methods.LIMIT, negations=False)
        short = shortlist(calls, brief)
        listed = score_matrix(short["query"], short.term, short.score, answers.shape)
    result = ProteinEvaluation(
        measures.accuracy(listed, answers, hierarchy),
        measures.comparison(listed, answers, hierarchy),
        measures.by_identity(scores, trusted, hits, hierarchy),
    )
    if isinstance(model, GoEngine):
        odds = model.text.scores(proteins, vocabularies.papers, hierarchy)
        odds.pop(LOCALISATION, None)
        result.levels = measures.by_level(calls, listed, answers, hierarchy)
        result.lod = measures.by_lod(odds, answers, hierarchy)
    return result
