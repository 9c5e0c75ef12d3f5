from typing import Annotated

import typer

from kg.cli.options import TableOutput, open_graph
from kg.cli.output import show
from kg.graph.store_check import check_store
from kg.progress import log
from kg.store.opening import is_url

Repair = Annotated[
    bool, typer.Option("--repair", help="Go on from what is whole, and set the rest aside.")
]


def command(context: typer.Context, repair: Repair = False, output: TableOutput = None) -> None:
    """Verify the store. Exits with 1 if it is damaged, or if a repair lost a write."""
    report = check_store(open_graph(context), repair=repair)
    if report.findings or output:
        show(report.rows, output)
    may_repair = not (report.whole or repair or is_url(context.obj))
    log.info("%s%s", report.summary, " Run `kg check --repair`." if may_repair else "")
    if not report.whole:
        raise typer.Exit(1)
