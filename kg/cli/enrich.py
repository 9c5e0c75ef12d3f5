"""`kg enrich`: the terms that a gene list is enriched in."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kg.cli.options import (
    RELATIONS,
    Alpha,
    AnnotationsName,
    Aspect,
    Evidence,
    GeneFile,
    OntologyName,
    Plot,
    Relations,
    SkipUnknown,
    Slim,
    TableOutput,
    Taxon,
    names_given,
    open_graph,
)
from kg.cli.output import show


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
    aspect: Aspect = None,
    relations: Relations = RELATIONS,
    evidence: Evidence = None,
    taxon: Taxon = None,
    ontology: OntologyName = None,
    annotations: AnnotationsName = None,
    plot: Plot = None,
    output: TableOutput = None,
) -> None:
    """Find the terms that a gene list has more or less often than its background."""
    from kg.analysis.api import enrich

    if (genes := names_given(names, file, "gene")) is None:
        raise typer.BadParameter("Name genes, or a file of them.")
    table = enrich(
        open_graph(context),
        genes,
        background=background,
        slim=slim,
        alpha=alpha,
        alternative=alternative,
        fold=fold,
        all_terms=all_terms,
        skip_unknown=skip_unknown,
        aspect=aspect,
        relations=relations,
        evidence=evidence,
        taxon=taxon,
        ontology=ontology,
        annotations=annotations,
        plot=plot,
    )
    show(table, output, brief=["term", "label", "study", "fold", "fdr"])
