from typing import Annotated

import typer

import kg
from kg.cli.options import Evidence, Replace, open_graph
from kg.progress import log


def command(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="go, go-full, go-plus, goslim_generic; human, mouse or another organism; "
            "an OBO Foundry id; interpro2go or another mapping; NCBITaxon:N for a lineage; "
            "wordnet.",
        ),
    ],
    release: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="A past release, not the current.")
    ] = None,
    name: Annotated[str | None, typer.Option(metavar="NAME", help="The dataset's name.")] = None,
    ids: Annotated[
        str, typer.Option(metavar="uniprot|mod", help="UniProt's gene ids, or the organism's own.")
    ] = "uniprot",
    evidence: Evidence = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download from URL/HOST/PATH. Or KG_MIRROR.")
    ] = None,
    refresh: Annotated[bool, typer.Option("--refresh", help="Do not use the cache.")] = False,
    replace: Replace = False,
) -> None:
    """Download official files, through a cache, and load them."""
    if len(sources) > 1 and (name or evidence):
        raise typer.BadParameter("--name and --evidence go with one source at a time.")
    for source in sources:
        if source.lower() == "wordnet":
            log.info("WordNet is in %s.", kg.fetch_wordnet(mirror=mirror, refresh=refresh))
        else:
            kg.fetch(
                open_graph(context),
                source,
                release=release,
                name=name,
                ids=ids,
                evidence=evidence,
                mirror=mirror,
                refresh=refresh,
                replace=replace,
            )
