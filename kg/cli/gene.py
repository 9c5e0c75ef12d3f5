from typing import Annotated

import typer

from kg.cli.options import AnnotationsName, Evidence, OntologyName, TableOutput, Taxon, open_graph
from kg.cli.output import show


def command(
    context: typer.Context,
    gene: Annotated[str, typer.Argument(metavar="GENE", help="An id, a symbol or a synonym.")],
    evidence: Evidence = None,
    taxon: Taxon = None,
    ontology: OntologyName = None,
    annotations: AnnotationsName = None,
    output: TableOutput = None,
) -> None:
    """List a gene's annotations, with a row for each piece of evidence."""
    annotated = open_graph(context).view().annotations(annotations)
    source = annotated.ontology(ontology, newest=True)
    show(annotated.terms_of(source, gene, evidence=evidence, taxon=taxon), output)
