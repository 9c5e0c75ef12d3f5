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
        typer.Argument(
            metavar="GENES", help="A list, a table of results or a .rnk file; or ids or symbols."
        ),
    ] = None,
    file: GeneFile = None,
    background: Annotated[
        str | None,
        typer.Option(
            metavar="FILE|all",
            help="The genes that could have been listed.  [default: those tested]",
        ),
    ] = None,
    sets: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A GMT file to test in place of an ontology."),
    ] = None,
    slim: Slim = None,
    ranked: Annotated[
        bool | None, typer.Option(help="Test the ranking of all genes.  [default: for .rnk]")
    ] = None,
    cutoff: Annotated[
        float, typer.Option(help="List a table's genes under this adjusted p.")
    ] = 0.05,
    min_change: Annotated[
        float, typer.Option(help="The least log fold change of a listed gene.")
    ] = 0,
    direction: Annotated[
        Literal["both", "up", "down", "either"] | None,
        typer.Option(help="both gives two lists, either one.  [default: both; for clusters up]"),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME", help="The column of the gene, padj, p, change, score or list."
        ),
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="A workbook's sheet, by name or number.")
    ] = None,
    min_size: Annotated[
        int | None, typer.Option(help="The fewest genes of a term.  [default: 5; ranked 10]")
    ] = None,
    max_size: Annotated[
        int | None, typer.Option(help="The most, or 0 for no limit.  [default: 500]")
    ] = None,
    unannotated: Annotated[
        bool | None, typer.Option(help="Count genes without annotations too.")
    ] = None,
    alpha: Alpha = 0.05,
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], typer.Option(help="greater tests only for excess.")
    ] = "two-sided",
    fold: Annotated[bool, typer.Option(help="Fold redundant terms into the best.")] = True,
    all_terms: Annotated[bool, typer.Option("--all", help="List every term tested.")] = False,
    skip_unknown: SkipUnknown = False,
    plot: Plot = None,
    plot_kind: Annotated[
        Literal["dots", "running-sum", "graph"], typer.Option(help="The figure to draw.")
    ] = "dots",
    plot_terms: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TERMS", help="Ids or labels to draw, or a file of them.  [default: the best]"
        ),
    ] = None,
    output: TableOutput = None,
    **study: Unpack[StudyOptions],
) -> None:
    """Find the terms that stand out in a gene list, a table of results or a ranking."""
    if (genes := names_given(names, file, "gene")) is None:
        raise typer.BadParameter("Name genes, or a file of them.")
    if any("=" not in pair for pair in column or ()):
        raise typer.BadParameter("Give --column as ROLE=NAME, such as gene=symbol.")
    table = kg.enrich(
        open_graph(context),
        genes,
        background=background if background in (None, "all") else Path(background),
        sets=sets,
        ranked=ranked,
        cutoff=cutoff,
        min_change=min_change,
        direction=direction,
        sheet=sheet,
        min_size=min_size,
        max_size=max_size,
        unannotated=unannotated,
        columns=dict(pair.split("=", 1) for pair in column or ()),
        slim=slim,
        alpha=alpha,
        alternative=alternative,
        fold=fold,
        all_terms=all_terms,
        skip_unknown=skip_unknown,
        plot=plot,
        plot_kind=plot_kind,
        plot_terms=plot_terms[0] if plot_terms and len(plot_terms) == 1 else plot_terms or None,
        **study,
    )
    brief = ["list", "term", "label", "direction", "study", "fold", "size", "nes", "fdr"]
    if "aspect" in table and table.aspect.nunique() > 1:
        brief.insert(3, "aspect")
    show(table, output, brief=[name for name in brief if name in table])
