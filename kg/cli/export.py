from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import FormatName, open_graph, output_option
from kg.progress import log


def command(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The dataset.")],
    output: Annotated[
        Path, output_option("The extension picks the format; a new .owl is RDF/XML.")
    ],
    format: FormatName = None,
) -> None:
    """Write a dataset to a file."""
    open_graph(context).export(name, output, format=format)
    log.info("Wrote %s.", output)
