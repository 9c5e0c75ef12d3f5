import typer

from kg.cli.options import TableOutput, open_graph
from kg.cli.output import show
from kg.progress import log


def command(context: typer.Context, output: TableOutput = None) -> None:
    """List the datasets. `default` says whether a query sees one without --graph."""
    listing = open_graph(context).view().listing()
    if not listing:
        log.info("%s holds nothing yet. Try `kg load FILE` or `kg demo`.", context.obj)
    show(listing, output, brief=listing.columns[:-2])
