from typing import Annotated

import typer

from kg.cli.options import open_graph
from kg.graph.copying import copy_datasets

PLACE = "DIR|URL|FILE.nq.gz"


def command(
    context: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Datasets; by default all.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar=PLACE, help="Another store, or a backup to write.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar=PLACE, help="Another store, or a backup.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite datasets of the same names, or the backup.")
    ] = False,
) -> None:
    """Copy datasets out of or into the store, with their provenance, all or nothing."""
    if not source and not target:
        raise typer.BadParameter("Say where with --to or --from.")
    own = open_graph(context)
    copy_datasets(source or own, target or own, names or (), replace=replace)
