from typing import Annotated

import typer

from kg.cli.options import open_graph
from kg.progress import log


def command(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="See `kg list`.")],
) -> None:
    """Remove datasets."""
    open_graph(context).drop(*names)
    log.info("Dropped %s. `kg undo` takes that back.", ", ".join(names))
