"""`kg chromosomes`: terms whose genes cluster on a chromosome."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

import kg
from kg.cli.options import (
    Alpha,
    Plot,
    Slim,
    StudyOptions,
    TableOutput,
    open_graph,
    with_study_options,
)
from kg.cli.output import show


@with_study_options
def command(
    context: typer.Context,
    positions: Annotated[
        Path, typer.Argument(help="BED, GFF3, GTF, or a table with gene and chromosome.")
    ],
    runs: Annotated[
        bool, typer.Option("--runs", help="List runs of neighbours that share a term.")
    ] = False,
    min_genes: Annotated[
        int | None, typer.Option(min=2, help="The fewest genes of a term (50) or of a run (3).")
    ] = None,
    gap: Annotated[int, typer.Option(min=0, help="Other genes allowed between two of a run.")] = 0,
    alpha: Alpha = 0.05,
    slim: Slim = None,
    plot: Plot = None,
    output: TableOutput = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Test how evenly each term's genes spread over the chromosomes."""
    table = kg.chromosomes(
        open_graph(context),
        positions,
        runs=runs,
        min_genes=min_genes,
        gap=gap,
        alpha=alpha,
        slim=slim,
        plot=plot,
        **study,
    )
    brief = ["start", "length"] if runs else ["observed", "expected"]
    show(table, output, brief=["term", "label", "chromosome", *brief, "fdr"])
