from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import Replace, Save, open_graph, output_option


def command(
    context: typer.Context,
    sheets: Annotated[
        list[Path], typer.Argument(metavar="SHEET...", help="Templates, as TSV, CSV or xlsx.")
    ],
    ontology: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="The ontology whose labels they use.")
    ] = None,
    prefix: Annotated[
        list[str] | None,
        typer.Option(metavar="'NAME: IRI'", help="A namespace for ids; may be repeated."),
    ] = None,
    iri: Annotated[
        str | None, typer.Option("--iri", metavar="IRI", help="The result's own IRI.")
    ] = None,
    output: Annotated[
        Path | None, output_option("Write the terms as .owl or .obo, or list them as a table.")
    ] = None,
    into: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add the terms to this stored ontology.")
    ] = None,
    save: Save = None,
    replace: Replace = False,
) -> None:
    """Make terms from spreadsheets in ROBOT's template format, and check them."""
    from kg.cli.output import show

    if into and save:
        raise typer.BadParameter("Choose one of --into and --save.")
    graph = open_graph(context)
    if into:
        graph.view().pick("ontology", into)
    prefixes = {
        name.strip(): base.strip() for name, _, base in (p.partition(":") for p in prefix or ())
    }
    terms = kg.template(graph, sheets, ontology=ontology or into, prefixes=prefixes, iri=iri)
    if name := into or save:
        graph.save(terms, name, replace=replace, merge=bool(into))
    if output:
        terms.write(output)
    elif not name:
        show(terms.rows)
