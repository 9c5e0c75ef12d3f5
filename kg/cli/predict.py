"""`kg predict`: new annotations from existing ones."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

import kg
from kg.cli import options
from kg.cli.options import SkipUnknown
from kg.cli.output import show
from kg.progress import log

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.learning.prediction_output import WritablePredictions


class Method(StrEnum):
    default = "default"
    itss = "itss"


class Format(StrEnum):
    table = "table"
    gaf = "gaf"
    cafa = "cafa"
    owl = "owl"


Output = Annotated[
    Path | None, options.output_option("Write a table, or a .gaf, .cafa or .owl file.")
]
OutputFormat = Annotated[
    Format | None,
    typer.Option(case_sensitive=False, help="The format of -o, if its extension does not tell."),
]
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
Also = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="A dataset to take as evidence: another organism's annotations, orthologues, "
        "interactions, domains or sequences. Repeat it for more.",
    ),
]
AllTerms = Annotated[bool, typer.Option("--all", help="List every scored term, for evaluation.")]

_BRIEF = ("gene", "symbol", "protein", "term", "label", "aspect", "score", "evidence")


@options.with_study_options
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
    also: Also = None,
    all_terms: AllTerms = False,
    min_score: Annotated[
        float | None, typer.Option(help="The least score to list (0.05 to 0.13; ITSS: by cutoff).")
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", help="Terms for each gene and aspect.")
    ] = 3,
    skip_unknown: SkipUnknown = False,
    k: Neighbours = None,
    threshold: Threshold = None,
    cutoff: Cutoff = None,
    output: Output = None,
    format: OutputFormat = None,
    save: options.Save = None,
    replace: options.Replace = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **study: Unpack[options.StudyOptions],
) -> None:
    """Predict new annotations from existing ones, each with a score and its reasons."""
    written_as = chosen_format(output, format)
    graph, asked = options.open_graph(context), options.names_given(names, genes, "gene")
    if save is not None:
        graph.view().check_new_name(save, replace=replace)
    with options.workers(jobs, scheduler):
        calls = kg.predict(
            graph,
            asked,
            all_terms=all_terms or written_as == "cafa",
            method=method,
            also=also,
            min_score=min_score,
            limit=limit,
            skip_unknown=skip_unknown,
            k=k,
            threshold=threshold,
            cutoff=cutoff,
            **study,
        )
    deliver(graph, calls, output, written_as, save, replace)


def chosen_format(output: Path | None, format: Format | None) -> str:
    """A fit or a search can take hours, so what would fail after it is refused before."""
    from kg.learning.prediction_output import output_format

    if output is None and format not in (None, Format.table):
        raise typer.BadParameter(f"--format {format} writes a file. Name it with -o.")
    return output_format(output, format) if output else "table"


def deliver(
    graph: "KnowledgeGraph",
    calls: "WritablePredictions",
    output: Path | None,
    format: str,
    save: str | None,
    replace: bool,
) -> None:
    """Save the predictions if asked to, and show or write them even if that fails."""
    try:
        if save is not None:
            graph.save(calls, save, replace=replace)
    finally:
        if output is None or format == "table":
            show(calls.table, output, brief=[name for name in _BRIEF if name in calls.table])
        else:
            calls.write(output, format)
            log.info("Wrote %s.", output)
