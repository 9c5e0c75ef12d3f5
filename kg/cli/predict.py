"""`kg predict`: new annotations from existing ones."""

from enum import StrEnum
from typing import Annotated

import typer

from kg.cli import options
from kg.cli.output import show
from kg.cli.selection import SkipUnknown


class Method(StrEnum):
    default = "default"
    itss = "itss"


Neighbours = Annotated[
    int | None, typer.Option("--k", "-k", help="ITSS: neighbours that vote (4).")
]
Threshold = Annotated[
    float | None,
    typer.Option("--threshold", "-t", help="ITSS: least similarity of two terms (0.7)."),
]
Cutoff = Annotated[
    int | None, typer.Option("--cutoff", help="ITSS: a term needs more votes than this (3 of 4).")
]
AllTerms = Annotated[bool, typer.Option("--all", help="List every scored term, for evaluation.")]

BRIEF = ("term", "label", "aspect", "score", "evidence")
_OWN = ("names", "genes", "output", "save", "replace", "jobs", "scheduler")


def command(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GENE]...", help="Genes, or a file of them. By default, all."),
    ] = None,
    genes: options.GeneFile = None,
    method: Annotated[
        Method,
        typer.Option(case_sensitive=False, help="A model of all evidence, or neighbours' votes."),
    ] = Method.default,
    all_terms: AllTerms = False,
    min_score: Annotated[
        float | None, typer.Option(help="The least score to list (0.1; ITSS: by the cutoff).")
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", help="Terms for each gene and aspect.")
    ] = 3,
    skip_unknown: SkipUnknown = False,
    aspect: options.Aspect = None,
    k: Neighbours = None,
    threshold: Threshold = None,
    cutoff: Cutoff = None,
    ontology: options.OntologyName = None,
    annotations: options.AnnotationsName = None,
    relations: options.Relations = options.RELATIONS,
    evidence: options.Evidence = None,
    taxon: options.Taxon = None,
    output: options.TableOutput = None,
    save: options.Save = None,
    replace: options.Replace = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Predict new annotations from existing ones, each with a score and its reasons."""
    from kg.prediction.predict import predict

    graph, asked = options.open_graph(context), options.names_given(names, genes, "gene")
    if save is not None:
        graph.view().check_new_name(save, replace=replace)
    with options.workers(jobs, scheduler):
        calls = predict(graph, asked, **options.chosen_options(locals(), _OWN))
    try:
        if save is not None:
            graph.save(calls, save, replace=replace)
    finally:
        show(calls.table, output, brief=("gene", "symbol", *BRIEF))
