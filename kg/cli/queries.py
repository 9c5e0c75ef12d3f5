from typing import Annotated

import typer

from kg.cli.options import Output
from kg.cli.output import show
from kg.formats.files import write_text
from kg.store.sparql.query_files import query_library, query_text


def command(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A query to print.")] = None,
    output: Output = None,
) -> None:
    """List the named queries that `kg query NAME` runs, or print one."""
    if name is None:
        show(query_library(), output)
    elif output:
        with write_text(output) as stream:
            stream.write(query_text(name))
    else:
        print(query_text(name), end="")
