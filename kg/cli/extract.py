from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import (
    Relations,
    Replace,
    Save,
    TermFile,
    names_given,
    open_graph,
    output_option,
)


def command(
    context: typer.Context,
    terms: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TERM]...", help="Ids, a list of them, or an edit file."),
    ] = None,
    file: TermFile = None,
    ontology: Annotated[
        str | None, typer.Option(metavar="NAME|FILE|DIR", help="The ontology to take them from.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="mireot, or a locality module: bot, star or top.")
    ] = "mireot",
    upper: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="An ancestor to stop at.")
    ] = None,
    relations: Relations = "is_a",
    descendants: Annotated[
        bool, typer.Option("--descendants", help="Also take all below the terms.")
    ] = False,
    intermediates: Annotated[
        bool, typer.Option(help="Keep the ancestors between the terms and the top.")
    ] = True,
    iri: Annotated[
        str | None, typer.Option("--iri", metavar="IRI", help="The module's own IRI.")
    ] = None,
    output: Annotated[
        Path | None, output_option("Write the module as .owl or .obo, or its terms as a table.")
    ] = None,
    save: Save = None,
    replace: Replace = False,
) -> None:
    """Cut out some classes and relations, with their ancestors or with their logic."""
    from kg.cli.output import show

    graph = open_graph(context)
    module = kg.extract(
        graph,
        names_given(terms, file, "term"),
        ontology=ontology,
        method=method,
        upper=upper,
        relations=relations,
        descendants=descendants,
        intermediates=intermediates,
        iri=iri,
    )
    if output:
        module.write(output)
    if save:
        graph.save(module, save, replace=replace)
    if not output and not save:
        show(module.rows)
