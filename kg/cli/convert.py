from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import FormatName
from kg.formats.registry import convert


def command(
    source: Annotated[Path, typer.Argument(metavar="IN", help="The file to read.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write.")],
    format: FormatName = None,
    to: Annotated[
        str | None, typer.Option(metavar="NAME", help="The format to write, if OUT does not say.")
    ] = None,
) -> None:
    """Write a file in another format, without a store."""
    convert(source, target, format=format, to=to)
