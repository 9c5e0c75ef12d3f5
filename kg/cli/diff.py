from pathlib import Path
from typing import Annotated

import typer

import kg
from kg.cli.options import open_graph, output_option
from kg.progress import log


def command(
    context: typer.Context,
    old: Annotated[str, typer.Argument(metavar="OLD", help="A dataset, file or release.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A dataset, file or release.")],
    all_changes: Annotated[
        bool, typer.Option("--all", help="Also list synonyms, comments and cross-references.")
    ] = False,
    output: Annotated[Path | None, output_option("Write a table, or as .md release notes.")] = None,
) -> None:
    """List the terms that were added, obsoleted, merged, renamed, redefined or moved."""
    from kg.cli.output import show
    from kg.formats.tables.writer import check_table_path

    if output:
        check_table_path(output)
    found = kg.diff(open_graph(context), old, new, all_changes=all_changes)
    if output:
        found.write(output)
    else:
        show(found.rows)
    log.info("From %s to %s: %s.", found.old, found.new, found.summary)
