from typing import Annotated

import typer

from kg.cli.options import open_graph


def command(
    context: typer.Context,
    update: Annotated[str, typer.Argument(metavar="TEXT|FILE", help="- reads standard input.")],
) -> None:
    """Run a SPARQL Update as one checked write. `GRAPH graph:NAME` names a dataset."""
    open_graph(context).update(typer.get_text_stream("stdin").read() if update == "-" else update)
