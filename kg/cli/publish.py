import sys
from typing import Annotated

import typer

import kg
from kg.cli.options import DryRun, open_graph
from kg.progress import log


def command(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="DIR|FILE|NAME", help="A release folder, a file or a dataset.")
    ],
    registry: Annotated[
        str, typer.Option(envvar="KG_REGISTRY", help="bioportal, agroportal or an API's address.")
    ] = "bioportal",
    contacts: Annotated[
        list[str] | None,
        typer.Option("--contact", metavar="'NAME <EMAIL>'", help="Whom users may write to."),
    ] = None,
    acronym: Annotated[str | None, typer.Option(help="By default the ontology's id.")] = None,
    name: Annotated[str | None, typer.Option(help="By default its title.")] = None,
    description: Annotated[str | None, typer.Option(help="By default its own.")] = None,
    user: Annotated[
        str | None, typer.Option(help="Your account: it owns a new ontology and the mappings.")
    ] = None,
    status: Annotated[str, typer.Option(help="alpha, beta, production or retired.")] = "production",
    public: Annotated[
        bool, typer.Option("--public", help="Make a new ontology visible to everyone.")
    ] = False,
    mappings: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Mappings to upload afterwards.")
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="PREFIX=ACRONYM", help="The registry's name for a mapped ontology."),
    ] = None,
    dry_run: DryRun = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Submit to a public ontology without asking.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long to wait for parsing.")
    ] = 1800,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Send the key to a registry without TLS.")
    ] = False,
) -> None:
    """Send a release to BioPortal, AgroPortal or another OntoPortal.

    The key is read from BIOPORTAL_API_KEY, AGROPORTAL_API_KEY or, for any other registry,
    ONTOPORTAL_API_KEY.
    """
    if not all("=" in pair for pair in target or ()):
        raise typer.BadParameter("Write it as PREFIX=ACRONYM.", param_hint="--target")
    done = kg.publish(
        open_graph(context),
        source,
        contacts=contacts or (),
        targets=dict(pair.rsplit("=", 1) for pair in target or ()),
        confirm=yes or _ask,
        registry=registry,
        acronym=acronym,
        name=name,
        description=description,
        user=user,
        status=status,
        public=public,
        mappings=mappings,
        dry_run=dry_run,
        timeout=timeout,
        allow_http=allow_http,
    )
    for step in done.steps:
        log.info("%s %s.", "Would" if dry_run else "Done:", step)
    if not dry_run:
        print(f"{done.address}/submissions/{done.submission}")


def _ask(warning: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{warning} Go on?", err=True)
