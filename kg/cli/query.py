import re
import signal
from collections import defaultdict
from typing import Annotated

import typer

from kg.cli.options import Output, open_graph
from kg.cli.output import show
from kg.formats.files import extension
from kg.formats.tables.writer import TABLE_EXTENSIONS
from kg.graph import querying


def command(
    context: typer.Context,
    query: Annotated[
        str,
        typer.Argument(
            metavar="TEXT|FILE|NAME",
            help="`kg queries` lists the names, and - reads standard input.",
        ),
    ],
    graphs: Annotated[
        list[str] | None,
        typer.Option("--graph", metavar="NAME", help="Ask this dataset, not the default graph."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="VAR=VALUE", help="Bind a variable to an id or to text."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the plan, and do not run the query.")
    ] = False,
    output: Output = None,
) -> None:
    """Run SPARQL, with the usual prefixes declared. A CONSTRUCT can be written as RDF."""
    view = open_graph(context).view()
    if query == "-":
        query = typer.get_text_stream("stdin").read()
    if explain:
        if output:
            raise typer.BadParameter("--explain prints a plan, and writes no file. Leave out -o.")
        typer.echo(querying.explain(view, query, graphs or (), _values(settings or [])))
        return
    # Python cannot interrupt Oxigraph. A query writes nothing, so Ctrl-C may end the process.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        result = querying.run(view, query, graphs or (), _values(settings or []))
    finally:
        signal.signal(signal.SIGINT, handler)
    if isinstance(result, list) and output and extension(output) not in TABLE_EXTENSIONS:
        from kg.formats.registry import writer_for
        from kg.formats.report import Report

        report = Report(str(output))
        writer_for(output, "ontology").write(result, output, report)
        report.tell()
    else:
        show(querying.as_rows(result, view), output)


def _values(settings: list[str]) -> dict[str, querying.Value | list[querying.Value]]:
    values = defaultdict[str, list[querying.Value]](list)
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise typer.BadParameter(f"--set takes VAR=VALUE, not {setting!r}.")
        number = re.fullmatch(r"-?(?:0|[1-9]\d{0,17})(\.\d+)?", value)
        values[name].append((float if number[1] else int)(value) if number else value)
    return {name: given if given[1:] else given[0] for name, given in values.items()}
