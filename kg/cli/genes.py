from typing import Annotated

import typer

from kg.cli.options import AnnotationsName, TableOutput, Taxon, names_given, open_graph
from kg.cli.output import show
from kg.learning.gene_report import gene_rows


def command(
    context: typer.Context,
    genes: Annotated[
        list[str], typer.Argument(metavar="FILE|NAME...", help="A gene list or table, or names.")
    ],
    taxon: Taxon = None,
    annotations: AnnotationsName = None,
    output: TableOutput = None,
) -> None:
    """Show which gene each name stands for, and why."""
    names = names_given(genes, None, "gene") or genes
    show(gene_rows(open_graph(context), names, annotations, taxon), output)
