"""`kg enrich`: the terms that a gene list is enriched in."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

import kg
from kg.cli.options import (
    Alpha,
    GeneFile,
    Plot,
    SkipUnknown,
    Slim,
    StudyOptions,
    TableOutput,
    names_given,
    open_graph,
    with_study_options,
)
from kg.cli.output import show


@with_study_options
def command(
    context: typer.Context,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="GENES", help="A file of genes, or ids or symbols."),
    ] = None,
    file: GeneFile = None,
    background: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The genes that could have been listed.  [default: all]"),
    ] = None,
    slim: Slim = None,
    alpha: Alpha = 0.05,
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], typer.Option(help="greater tests only for excess.")
    ] = "two-sided",
    fold: Annotated[bool, typer.Option(help="Fold redundant terms into the best.")] = True,
    all_terms: Annotated[bool, typer.Option("--all", help="List every term tested.")] = False,
    skip_unknown: SkipUnknown = False,
    plot: Plot = None,
    output: TableOutput = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Find the terms that a gene list has more or less often than its background."""
    if (genes := names_given(names, file, "gene")) is None:
        raise typer.BadParameter("Name genes, or a file of them.")
    table = kg.enrich(
        open_graph(context),
        genes,
        background=background,
        slim=slim,
        alpha=alpha,
        alternative=alternative,
        fold=fold,
        all_terms=all_terms,
        skip_unknown=skip_unknown,
        plot=plot,
        **study,
    )
    show(table, output, brief=["term", "label", "study", "fold", "fdr"])
