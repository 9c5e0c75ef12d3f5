"""`kg slim`: genes summed up under a few broad terms."""

from pathlib import Path
from typing import Annotated, Unpack

import typer

from kg.cli.options import (
    GeneFile,
    Plot,
    SkipUnknown,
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
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SLIM",
            help="A subset's name, a topic, a dataset, an OBO, OWL or list file, or terms.",
        ),
    ] = None,
    slim: Slim = None,
    genes: GeneFile = None,
    depth: Annotated[
        int | None, typer.Option(min=1, help="Without a slim, the levels below the roots to use.")
    ] = None,
    min_genes: Annotated[int, typer.Option(min=0, help="Leave out terms with fewer genes.")] = 0,
    by_gene: Annotated[
        bool, typer.Option("--by-gene", help="List each gene's slim terms.")
    ] = False,
    gaf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the mapped annotations here.")
    ] = None,
    skip_unknown: SkipUnknown = False,
    plot: Plot = None,
    output: TableOutput = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Count the genes under each term of a slim, or map each gene to it."""
    from kg.analysis import api

    if names and slim:
        raise typer.BadParameter("Name the slim once.")
    terms = names[0] if names and len(names) == 1 else names or slim
    table = api.slim(
        open_graph(context),
        terms,
        genes=genes,
        depth=depth,
        min_genes=min_genes,
        by_gene=by_gene,
        gaf=gaf,
        skip_unknown=skip_unknown,
        plot=plot,
        **study,
    )
    show(table, output)
