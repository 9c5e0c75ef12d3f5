from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import Evidence, FormatName, Replace, Taxon, open_graph
from kg.store.opening import is_url


def command(
    context: typer.Context,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Plain or gzipped; with --query, a URL.")
    ],
    name: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One dataset for all the files; by default one each."),
    ] = None,
    format: FormatName = None,
    replace: Replace = False,
    evidence: Evidence = None,
    taxon: Taxon = None,
    lean: Annotated[
        bool, typer.Option("--lean", help="Keep only gene, term, NOT and evidence code.")
    ] = False,
    catalog: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An XML catalog that locates an ontology's imports."),
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="FILE", help="A CONSTRUCT to import from an endpoint.")
    ] = None,
) -> None:
    """Read ontologies, annotations, sequences or mappings into datasets."""
    if query is not None:
        if len(files) > 1 or not is_url(files[0]):
            raise typer.BadParameter("--query goes with the URL of one SPARQL endpoint.")
        if format or evidence or taxon or lean or catalog:
            raise typer.BadParameter("--query takes no other options than --name and --replace.")
        from kg.graph.loading.plan import default_name

        name = name or ("imported" if "{" in query else default_name(query))
        open_graph(context).load_query(files[0], query, name=name, replace=replace)
    else:
        open_graph(context).load(
            *files,
            name=name,
            format=format,
            replace=replace,
            evidence=evidence,
            taxon=taxon,
            lean=lean,
            catalog=catalog,
        )
